/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cost of each instruction of a program's runs, by the calls that led to it. It holds addresses
 * and no names, which are known only later. It grows with the paths taken, and not with the runs.
 */
#ifndef TRACE_CALL_TREE_H
#define TRACE_CALL_TREE_H

#include "base/hashmap.h"
#include "model/block.h"
#include "model/emulated_event.h"
#include "model/jit.h"

#define CALL_TREE_NONE HASHMAP_NONE

/* A block, and the BPF function that it is in. A later program at its address makes a new site. */
struct site {
	const struct block *block;
	const struct jit_func *func; /* NULL in the kernel's own code */
	u32 id;
};

/* A function as it is called from one place. It comes after the node of its caller. */
struct call_node {
	struct site entry;
	u32 caller; /* a leaf, or CALL_TREE_NONE */
	u64 call_address;
	bool is_tail_call; /* of BPF: it has taken the place of its caller */
	u64 calls;
};

/* A block as it runs below one node. It is in the node's function, or one that this has jumped to. */
struct call_leaf {
	struct site site;
	u32 node;
	struct costs *costs; /* by instruction */
};

/* A zeroed tree is empty. */
struct call_tree {
	VEC(struct call_node) nodes;
	VEC(struct call_leaf) leaves;
	struct hashmap nodes_by_call, leaves_by_site;
};

/* Counts a call, and returns the position of its node. The ->calls of @call is not used. */
u32 call_tree__enter(struct call_tree *tree, const struct call_node *call);

/* Returns the position of the leaf for @site below @node. */
u32 call_tree__leaf(struct call_tree *tree, u32 node, const struct site *site);

void call_tree__exit(struct call_tree *tree);

#endif
