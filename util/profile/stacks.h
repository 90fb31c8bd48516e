/* SPDX-License-Identifier: GPL-2.0-only */
/* Costs by call stack, as a tree. Frames are numbers, to which the owner gives a meaning. */
#ifndef PROFILE_STACKS_H
#define PROFILE_STACKS_H

#include "base/hashmap.h"
#include "base/vec.h"

#define STACK_NONE HASHMAP_NONE

/* The most events that a profile can hold. */
#define STACK_EVENTS_MAX 8

/* A stack: its innermost frame, below the stack of its callers. A parent precedes its children. */
struct stack_node {
	u32 parent; /* STACK_NONE for an outermost frame */
	u32 frame;
	union {
		u64 values[STACK_EVENTS_MAX]; /* by event: the cost without that of the children */
		u64 self; /* that of the first event, which is the one that is shown */
	};
	union {
		u64 calls;	 /* if costs are exact: how often it was entered */
		double variance; /* if they are sampled: that of ->self */
	};
};

struct stacks {
	VEC(struct stack_node) nodes;
	struct hashmap by_path;
};

/* The position of the node for @frame below @parent, or STACK_NONE. */
static inline u32 stacks__find(const struct stacks *stacks, u32 parent, u32 frame)
{
	return hashmap__find(&stacks->by_path, (u64)parent << 32 | frame);
}

/* Adds a node that is not there yet, and returns its position. */
static inline u32 stacks__add(struct stacks *stacks, u32 parent, u32 frame)
{
	*vec__push(&stacks->nodes) = (struct stack_node){ .parent = parent, .frame = frame };
	return hashmap__add(&stacks->by_path, (u64)parent << 32 | frame, stacks->nodes.nr - 1);
}

static inline u32 stacks__find_or_add(struct stacks *stacks, u32 parent, u32 frame)
{
	u32 at = stacks__find(stacks, parent, frame);

	return at != STACK_NONE ? at : stacks__add(stacks, parent, frame);
}

static inline void stacks__exit(struct stacks *stacks)
{
	vec__free(&stacks->nodes);
	hashmap__exit(&stacks->by_path);
}

/* Prints "outer;inner COST" for flame graph tools. @name allocates. */
void stacks__print_folded(FILE *out, const struct stacks *stacks,
			  char *(*name)(u32 frame, const void *ctx), const void *ctx);

#endif
