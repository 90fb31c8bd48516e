/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the blocks of the trace through the model of the machine, which has a core for each CPU. */
#ifndef TRACE_TRACKER_TIMING_H
#define TRACE_TRACKER_TIMING_H

#include "estimate/core.h"
#include "trace/call_tree.h"

/* To start, set ->hardware and zero the rest. */
struct timing {
	struct hardware hardware;
	struct decoder *decoder;
	struct chip chip;
	VEC(struct core *) cores; /* by CPU; NULL until it is needed */
	VEC(struct op *) ops;	  /* by a site's id; likewise */
};

/* Returns false if there is no decoder, and does not log that. Nothing else may be called then. */
bool timing__start(struct timing *timing, enum guest_arch arch);

/* Empties all caches and predictors. */
void timing__restart(struct timing *timing);
void timing__exit(struct timing *timing);

struct core *timing__core(struct timing *timing, u32 cpu);

/*
 * Adds the estimates for each instruction to its item of @costs and to @sum, but none for those that
 * bench has inserted. Returns whether the block has missed a line that warmer caches might have had.
 */
bool timing__run(struct timing *timing, const struct site *site, const struct step *step,
		 struct costs *costs, struct costs *sum);

#endif
