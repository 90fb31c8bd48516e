/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A shadow of one task's kernel stack, which tells whose run an instruction belongs to. It holds
 * interrupts, runs, and the calls and faults inside runs. Most of the time it is empty.
 */
#ifndef TRACE_TRACKER_CALL_STACK_H
#define TRACE_TRACKER_CALL_STACK_H

#include "trace/accounts.h"
#include "trace/tracker/landmarks.h"
#include "trace/tracker/footprint.h"

#define NOT_IN_RUN (-1)

/* How the last block has ended. Where that leads shows only with the next one. */
struct departure {
	enum ending ending;
	u64 from;		     /* its last instruction */
	u64 end;		     /* the address after that */
	const struct jit_func *func; /* NULL in the kernel's own code */
	u32 leaf;		     /* in the call tree of its run */
	u32 insn;		     /* the position of that instruction in the block */
};

/* Where the next block is. */
struct arrival {
	struct site site;
	struct prog_account *account; /* of the program that it is in, or NULL */
};

struct run {
	struct prog_account *account;
	struct costs costs;
	struct footprint footprint;
	bool is_callback; /* of a timer or a work queue: a cost of the program, but no run of it */
	bool is_resumed;  /* after a trampoline */
	bool by_jump;	  /* it stands in for the function below it, and returns for both */
	bool ignored;	  /* perf-bpf itself has set it off */
	bool measured;
	bool follows_the_clock;
};

struct activation {
	bool is_exception; /* an interrupt or a fault, and no call */
	bool left_out;	   /* it is, or is inside, an interrupt that no task has asked for */
	int run;	   /* the position of the activation that began its run, or NOT_IN_RUN */
	u32 node;	   /* in that run's call tree; CALL_TREE_NONE if none is kept */
	u64 return_address;
	const struct prog_account *innermost; /* the last program that the run has come through */
	union {
		struct run begun;	      /* if it began its run */
		struct departure interrupted; /* if it is an exception */
	};
};

/* Whoever follows the tasks decides what a run counts for. */
struct run_listener {
	void (*begin)(struct run_listener *listener, struct run *run);
	void (*end)(struct run_listener *listener, const struct run *run);
};

struct call_stack {
	VEC(struct activation) frames;
};

static inline struct activation *call_stack__top(const struct call_stack *stack)
{
	return stack->frames.nr ? &stack->frames.items[stack->frames.nr - 1] : NULL;
}

/* The run that the task is in, or NULL. An interrupt is not in the run that it has interrupted. */
static inline struct run *call_stack__run(const struct call_stack *stack)
{
	const struct activation *top = call_stack__top(stack);

	return top && top->run != NOT_IN_RUN ? &stack->frames.items[top->run].begun : NULL;
}

static inline bool call_stack__is_left_out(const struct call_stack *stack)
{
	return stack->frames.nr && call_stack__top(stack)->left_out;
}

/* Follows a call, a return or a jump. */
void call_stack__move(struct call_stack *stack, const struct departure *from,
		      const struct arrival *to, struct run_listener *listener);

void call_stack__interrupt(struct call_stack *stack, const struct departure *from, bool left_out);
void call_stack__fault(struct call_stack *stack, const struct departure *from,
		       const struct arrival *to);

/* Ends the innermost exception, and sets @resumed to what it broke into. False if there is none. */
bool call_stack__end_exception(struct call_stack *stack, struct departure *resumed,
			       struct run_listener *listener);

#endif
