// SPDX-License-Identifier: GPL-2.0-only
#include "trace/call_tree.h"

u32 call_tree__enter(struct call_tree *tree, const struct call_node *call)
{
	u64 key = (u64)call->caller << 32 | call->entry.id;
	u32 node = hashmap__find(&tree->nodes_by_call, key);

	if (node == HASHMAP_NONE) {
		node = hashmap__add(&tree->nodes_by_call, key, tree->nodes.nr);
		*vec__push(&tree->nodes) = *call;
		tree->nodes.items[node].calls = 0;
	}
	tree->nodes.items[node].calls++;
	return node;
}

u32 call_tree__leaf(struct call_tree *tree, u32 node, const struct site *site)
{
	u64 key = (u64)node << 32 | site->id;
	u32 leaf = hashmap__find(&tree->leaves_by_site, key);

	if (leaf != HASHMAP_NONE)
		return leaf;
	*vec__push(&tree->leaves) = (struct call_leaf){
		.site = *site,
		.node = node,
		.costs = xcalloc(site->block->nr_insns, sizeof(struct costs)),
	};
	return hashmap__add(&tree->leaves_by_site, key, tree->leaves.nr - 1);
}

void call_tree__exit(struct call_tree *tree)
{
	vec__for_each(&tree->leaves, leaf)
		free(leaf->costs);
	vec__free(&tree->nodes);
	vec__free(&tree->leaves);
	hashmap__exit(&tree->nodes_by_call);
	hashmap__exit(&tree->leaves_by_site);
}
