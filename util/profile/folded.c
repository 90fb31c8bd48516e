// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "profile/stacks.h"

static void print_stack(FILE *out, const struct stacks *stacks, const struct stack_node *node,
			char *(*name)(u32 frame, const void *ctx), const void *ctx)
{
	__free char *raw = name(node->frame, ctx);
	__free char *text = text__printable(raw);

	if (node->parent != STACK_NONE) {
		print_stack(out, stacks, &stacks->nodes.items[node->parent], name, ctx);
		fputc(';', out);
	}
	for (char *c = text; (c = strpbrk(c, "; "));)
		*c = '_';
	fputs(text, out);
}

void stacks__print_folded(FILE *out, const struct stacks *stacks,
			  char *(*name)(u32 frame, const void *ctx), const void *ctx)
{
	vec__for_each(&stacks->nodes, node) {
		if (!node->self)
			continue;
		print_stack(out, stacks, node, name, ctx);
		fprintf(out, " %llu\n", node->self);
	}
}
