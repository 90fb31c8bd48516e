/* SPDX-License-Identifier: GPL-2.0-only */
/* The model of one CPU. It is given the instructions that have run, and says what each has cost. */
#ifndef ESTIMATE_CORE_H
#define ESTIMATE_CORE_H

#include "estimate/decoder.h"
#include "estimate/memory.h"
#include "estimate/predictor.h"
#include "model/emulated_event.h"

#define CORE_WINDOW 256

/* All times are in units of CYCLE. */
struct core {
	struct memory memory;
	struct predictor predictor;
	u64 front;	/* when the next instruction can enter the window */
	u64 retired;	/* when all so far have left it */
	u64 charged;	/* the cycles that have been given out */
	u64 last_taken; /* ->front after the last taken branch */
	u64 ready[NR_REGISTERS];
	u64 divider;		 /* when it is free */
	u64 window[CORE_WINDOW]; /* when the last instructions have retired, in a ring */
	u64 nr_insns;

	/* The last instruction, if it may have jumped. */
	struct open_branch {
		struct op op; /* OP_PLAIN if there is none */
		u64 address, end, done;
	} branch;
};

struct core *core__new(struct chip *chip);
void core__free(struct core *core);

/* Adds the estimates for each instruction of @step to its item of @costs, and to @sum. @ops are its block's. */
void core__run(struct core *core, const struct step *step, const struct op *ops,
	       struct costs *costs, struct costs *sum);

/* The next block is at @address. Returns what the last instruction has cost more for going there. */
struct costs core__go_to(struct core *core, u64 address);

/* Lets all instructions finish, at nobody's cost, so that the next ones start on their own. */
void core__drain(struct core *core);

#endif
