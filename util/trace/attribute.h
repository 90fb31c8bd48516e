/* SPDX-License-Identifier: GPL-2.0-only */
/* Charges each executed instruction to its stack, which follows from the order of the addresses. */
#ifndef TRACE_ATTRIBUTE_H
#define TRACE_ATTRIBUTE_H

#include "profile/profile.h"

#define CALL_DEPTH_MAX 256

/* The ->insn of code that bench has inserted, which is no part of the program. */
#define INSN_INSERTED (~0U)

struct kernel_func {
	u64 start, end;
	char *name;
};

/* An address that was executed. One of the two functions is set. */
struct site {
	u64 address;
	const struct jit_func *bpf;
	const struct kernel_func *kernel;
	const struct jit_line *line; /* may be NULL */
	bool ran;		     /* in a run that was kept */
};

struct activation {
	const struct site *site; /* the last that it executed */
	u32 node;
	bool left_out;
};

/* To start, set the first two and zero the rest. */
struct attribution {
	struct stack_builder builder;
	bool drop_interrupts;
	struct hashmap
		nodes; /* from a function's node and an address to the node that is charged */
	u32 charged;   /* for the last instruction */
	u64 inserted;  /* how many instructions were left out as that */
	int depth;
	struct activation stack[CALL_DEPTH_MAX];
};

static inline void attribution__begin_run(struct attribution *attribution)
{
	attribution->depth = 0;
}

/* Returns false if the instruction does not fit what came before. @id stands for its site. */
bool attribution__add(struct attribution *attribution, const struct site *site, u32 id);

static inline void attribution__exit(struct attribution *attribution)
{
	hashmap__exit(&attribution->nodes);
}

#endif
