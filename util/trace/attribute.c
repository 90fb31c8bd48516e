// SPDX-License-Identifier: GPL-2.0-only
#include "trace/attribute.h"

#include "base/text.h"

#define CALL_LEN_MAX 8

/* Where arm64's table of vectors has the faults of the kernel itself. */
#define ARM64_FAULT_VECTOR 0x200

static bool same_func(const struct site *a, const struct site *b)
{
	return a->bpf == b->bpf && a->kernel == b->kernel;
}

static bool is_start(const struct site *site)
{
	return site->address == (site->bpf ? site->bpf->start : site->kernel->start);
}

static bool is_inserted(const struct site *site)
{
	return site->line && site->line->insn == INSN_INSERTED;
}

static bool is_fault_entry(const struct site *site)
{
	if (site->kernel && streq(site->kernel->name, "vectors"))
		return site->address == site->kernel->start + ARM64_FAULT_VECTOR;
	return site->kernel && text__after(site->kernel->name, "asm_exc_") && is_start(site);
}

static struct stack_node *node_at(const struct attribution *attribution, u32 node)
{
	return &attribution->builder.stacks->nodes.items[node];
}

static void count_calls(const struct attribution *attribution, u32 node, u32 caller)
{
	for (; node != caller; node = node_at(attribution, node)->parent)
		node_at(attribution, node)->calls++;
}

static u32 enter_bpf(const struct attribution *attribution, u32 node, const struct jit_func *func)
{
	if (jit_func__is_main(func))
		node = stack_builder__named(&attribution->builder, node, FRAME_PROG,
					    func->prog->name);
	return stack_builder__func(&attribution->builder, node, func);
}

static bool call(struct attribution *attribution, const struct site *site)
{
	const struct stack_builder *builder = &attribution->builder;
	const struct activation *caller = attribution->depth ?
						  &attribution->stack[attribution->depth - 1] :
						  NULL;
	const struct site *from = caller ? caller->site : NULL;
	struct activation callee = { site, STACK_NONE, false };
	u32 place = caller ? caller->node : STACK_NONE;

	if (attribution->depth == CALL_DEPTH_MAX || (!caller && !site->bpf))
		return false;
	callee.left_out = caller &&
			  (caller->left_out ||
			   (attribution->drop_interrupts && site->kernel &&
			    is_exception_entry(site->kernel->name) && !is_fault_entry(site)));
	if (!callee.left_out) {
		if (from && from->bpf)
			place = stack_builder__line(builder, place, from->bpf, from->address);
		if (site->bpf)
			callee.node = enter_bpf(attribution, place, site->bpf);
		else if (from && from->bpf)
			callee.node = stack_builder__call(builder, place, from->bpf, from->address,
							  site->kernel->name);
		else
			callee.node = stack_builder__named(builder, place, FRAME_KERNEL,
							   site->kernel->name);
		count_calls(attribution, callee.node, place);
	}
	attribution->stack[attribution->depth++] = callee;
	return true;
}

/* The program takes the place of the function that has called it. */
static void tail_call(struct attribution *attribution, const struct site *site)
{
	struct activation *top = &attribution->stack[attribution->depth - 1];
	u32 place;

	if (top->left_out)
		return;
	place = node_at(attribution, top->node)->parent;
	top->node = enter_bpf(attribution, place, site->bpf);
	count_calls(attribution, top->node, place);
}

/* Returns the depth after a return to @site, or 0. With @anywhere, it need not follow a call. */
static int find_caller(const struct attribution *attribution, const struct site *site,
		       bool anywhere)
{
	for (int depth = attribution->depth - 1; depth > 0; depth--) {
		const struct site *call = attribution->stack[depth - 1].site;

		if (same_func(call, site) &&
		    (anywhere || site->address - call->address <= CALL_LEN_MAX))
			return depth;
	}
	return 0;
}

/*
 * A function that jumps to another, and does not call it, stays on the stack until they both
 * return. An interrupt returns to wherever the code was going, and a fault to its fix-up.
 */
static bool move_to(struct attribution *attribution, const struct site *site)
{
	const struct site *last = attribution->stack[attribution->depth - 1].site;
	int depth;

	if (same_func(last, site)) {
		if (site->line && last->line->tail_call && site->address < last->line->start &&
		    site->line == site->bpf->lines.items)
			tail_call(attribution, site);
		return true;
	}
	if (is_start(site))
		return call(attribution, site);
	depth = find_caller(attribution, site, false);
	if (!depth && site->bpf && last->bpf) {
		tail_call(attribution, site);
		return jit_func__is_main(site->bpf);
	}
	depth = depth ?: find_caller(attribution, site, true);
	if (!depth)
		return call(attribution, site);
	attribution->depth = depth;
	return true;
}

static u32 place_of(struct attribution *attribution, u32 func_node, const struct site *site, u32 id)
{
	u64 key = (u64)func_node << 32 | id;
	u32 node = hashmap__find(&attribution->nodes, key);

	if (node == HASHMAP_NONE)
		node = hashmap__add(&attribution->nodes, key,
				    stack_builder__own_code(&attribution->builder, func_node,
							    site->bpf, site->address));
	if (site->line && site->line->inlined_map && site->address == site->line->start)
		node_at(attribution, node)->calls++;
	return node;
}

bool attribution__add(struct attribution *attribution, const struct site *site, u32 id)
{
	struct activation *top;

	/* An instruction that faults is logged, but is not counted as executed. */
	if (attribution->depth && attribution->charged != STACK_NONE &&
	    !same_func(site, attribution->stack[attribution->depth - 1].site) &&
	    is_fault_entry(site))
		node_at(attribution, attribution->charged)->self--;
	if (!(attribution->depth ? move_to : call)(attribution, site))
		return false;
	top = &attribution->stack[attribution->depth - 1];
	top->site = site;
	attribution->charged = STACK_NONE;
	attribution->inserted += is_inserted(site);
	if (top->left_out || is_inserted(site))
		return true;
	attribution->charged = site->bpf ? place_of(attribution, top->node, site, id) : top->node;
	node_at(attribution, attribution->charged)->self++;
	return true;
}
