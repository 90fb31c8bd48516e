// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each node of the call tree gets the stack of its function: that of the calling line, and then the
 * frames for the call. A BPF function's instructions are charged to their lines below that stack, and
 * a kernel function's to the stack itself. A kernel function may also jump to another in place of a
 * call. The tree has no node for that, so it shows when a leaf is not in its node's function.
 */
#include "trace/attribute.h"

#include "base/text.h"

_Static_assert(NR_EMULATED_EVENTS <= STACK_EVENTS_MAX, "a profile has to hold all emulated events");

struct attribution {
	const struct profiles *profiles;
	struct stack_builder builder;
	const struct call_tree *tree;
	struct guest_code *code;
	struct profile *profile;
	u32 *stacks; /* by node of the tree */
	u64 inserted;
	VEC(const struct jit_line *) sharing; /* these touch cache lines that move between CPUs */
};

void profiles__init_emulated(struct profiles *profiles, u32 events)
{
	*profiles = (struct profiles){ .exact = true };
	/* With the model running, these two come for nothing, and the table of maps needs them. */
	if (events >> EMULATED_CYCLES)
		events |= 1U << EMULATED_CACHE_MISSES | 1U << EMULATED_CACHE_LINES;
	if (events & 1U << EMULATED_CACHE_TRANSFERS)
		events |= 1U << EMULATED_FALSE_SHARING;
	for (int event = 0; event < NR_EMULATED_EVENTS; event++) {
		if (events & 1U << event)
			profiles__add_event(profiles, emulated_events[event].name,
					    emulated_events[event].unit);
	}
}

void profiles__add_costs(const struct profiles *profiles, u64 *values, const struct costs *costs)
{
	for (int event = 0; event < NR_EMULATED_EVENTS; event++) {
		int position = profiles__find_event(profiles, emulated_events[event].name);

		if (position >= 0)
			values[position] += costs->of[event];
	}
}

static struct stack_node *stack_at(const struct attribution *attribution, u32 stack)
{
	return &attribution->builder.stacks->nodes.items[stack];
}

static const struct kernel_func *kernel_func(const struct attribution *attribution,
					     const struct site *site)
{
	return guest_code__kernel_func_or_unknown(attribution->code, site->block->address);
}

static bool is_same_func(const struct attribution *attribution, const struct site *a,
			 const struct site *b)
{
	if (a->func || b->func)
		return a->func == b->func;
	return kernel_func(attribution, a) == kernel_func(attribution, b);
}

static void add_notes(struct profile *profile, const struct jit_prog *prog)
{
	if (!jit_func__has_lines(prog->funcs.items))
		notes__add(&profile->notes, NOTE_NO_LINES, prog->name);
	if (prog->has_hidden_lookups)
		notes__add(&profile->notes, NOTE_HIDDEN_LOOKUPS);
}

/* The stack of the function of @site, as it is entered from @place. */
static u32 enter(const struct attribution *attribution, u32 place, const struct site *site)
{
	const struct stack_builder *builder = &attribution->builder;
	const struct jit_func *func = site->func;

	if (!func)
		return stack_builder__named(builder, place, FRAME_KERNEL,
					    kernel_func(attribution, site)->name);
	if (place == STACK_NONE || jit_func__is_main(func)) {
		place = stack_builder__named(builder, place, FRAME_PROG, func->prog->name);
		add_notes(attribution->profile, func->prog);
	}
	return stack_builder__func(builder, place, func);
}

static bool has_jumped(const struct attribution *attribution, const struct call_leaf *leaf)
{
	return !is_same_func(attribution, &leaf->site,
			     &attribution->tree->nodes.items[leaf->node].entry);
}

static u32 stack_of_leaf(const struct attribution *attribution, const struct call_leaf *leaf)
{
	u32 stack = attribution->stacks[leaf->node];

	return has_jumped(attribution, leaf) ? enter(attribution, stack, &leaf->site) : stack;
}

/* The stack that @node is called from. A tail call takes the place of the function that makes it. */
static u32 place_of_call(const struct attribution *attribution, const struct call_node *node,
			 const struct call_leaf *caller)
{
	u32 stack = stack_of_leaf(attribution, caller);

	if (node->is_tail_call)
		return stack_at(attribution, stack)->parent;
	if (!caller->site.func)
		return stack;
	return stack_builder__line(&attribution->builder, stack, caller->site.func,
				   node->call_address);
}

static u32 add_node(const struct attribution *attribution, const struct call_node *node)
{
	const struct call_leaf *caller = NULL;
	u32 place = STACK_NONE, stack;

	if (node->caller != CALL_TREE_NONE) {
		caller = &attribution->tree->leaves.items[node->caller];
		place = place_of_call(attribution, node, caller);
	}
	if (caller && caller->site.func && !node->entry.func)
		stack = stack_builder__call(&attribution->builder, place, caller->site.func,
					    node->call_address,
					    kernel_func(attribution, &node->entry)->name);
	else
		stack = enter(attribution, place, &node->entry);

	for (u32 at = stack; at != place; at = stack_at(attribution, at)->parent)
		stack_at(attribution, at)->calls += node->calls;
	return stack;
}

static void charge(const struct attribution *attribution, u32 stack, const struct costs *costs)
{
	profiles__add_costs(attribution->profiles, stack_at(attribution, stack)->values, costs);
}

/* The instruction is the line's own work, but what it waits for is the map's. */
static void charge_access(const struct attribution *attribution, u32 stack, const char *map,
			  struct costs costs)
{
	const struct costs own = { .of[EMULATED_INSTRUCTIONS] = costs.of[EMULATED_INSTRUCTIONS] };

	charge(attribution, stack, &own);
	costs.of[EMULATED_INSTRUCTIONS] = 0;
	charge(attribution, stack_builder__named(&attribution->builder, stack, FRAME_MAP, map),
	       &costs);
}

static void add_bpf_insn(struct attribution *attribution, u32 stack, const struct jit_func *func,
			 u64 address, const struct costs *costs)
{
	const struct jit_line *line = jit_func__line(func, address);
	u64 executions = costs->of[EMULATED_INSTRUCTIONS];

	if (!executions)
		return;
	if (line && line->insn == INSN_INSERTED) {
		attribution->inserted += executions;
		return;
	}
	stack = stack_builder__own_code(&attribution->builder, stack, func, address);
	if (line && line->accessed_map && !line->inlined_map && costs->of[EMULATED_CACHE_LINES])
		charge_access(attribution, stack, line->accessed_map, *costs);
	else
		charge(attribution, stack, costs);
	if (!line)
		return;
	if (line->members && costs->shared_accesses)
		*vec__push(&attribution->sharing) = line;
	if (line->inlined_map && address == line->start)
		stack_at(attribution, stack)->calls += executions;
	guest_code__mark(attribution->code, func, line);
}

static void add_leaf(struct attribution *attribution, const struct call_leaf *leaf)
{
	const struct block *block = leaf->site.block;
	const struct jit_func *func = leaf->site.func;
	u32 stack = stack_of_leaf(attribution, leaf);

	for (u32 i = 0; i < block->nr_insns; i++) {
		if (func)
			add_bpf_insn(attribution, stack, func, block__insn_address(block, i),
				     &leaf->costs[i]);
		else
			charge(attribution, stack, &leaf->costs[i]);
	}
	if (!func && has_jumped(attribution, leaf) &&
	    block->address == kernel_func(attribution, &leaf->site)->start)
		stack_at(attribution, stack)->calls += leaf->costs[0].of[EMULATED_INSTRUCTIONS];
}

static void add_map_usages(const struct profiles *profiles, struct profile *profile,
			   const map_usages_t *sizes)
{
	vec__for_each(&profile->stacks.nodes, node) {
		const struct frame *frame = profiles__frame(profiles, node->frame);
		const struct map_usage *size = NULL;

		if (frame->kind == FRAME_MAP)
			size = map_usages__find(sizes, frame->name);
		if (size && !map_usages__find(&profile->maps, size->name))
			map_usages__set(&profile->maps, size);
	}
}

u64 attribute_runs(struct profiles *profiles, struct profile *profile,
		   const struct prog_account *account, struct guest_code *code)
{
	const struct call_tree *tree = &account->measured.tree;
	__free u32 *stacks = xcalloc(tree->nodes.nr + 1, sizeof(*stacks));
	struct attribution attribution = {
		.profiles = profiles,
		.builder = { &profiles->frames, &profile->stacks },
		.tree = tree,
		.code = code,
		.profile = profile,
		.stacks = stacks,
	};

	for (size_t i = 0; i < tree->nodes.nr; i++)
		stacks[i] = add_node(&attribution, &tree->nodes.items[i]);
	vec__for_each(&tree->leaves, leaf)
		add_leaf(&attribution, leaf);
	vec__for_each(&tree->nodes, node) {
		if (node->entry.func)
			guest_code__mark_removed_jumps(code, node->entry.func);
	}
	if (profiles__find_event(profiles, emulated_events[EMULATED_CACHE_LINES].name) >= 0)
		add_map_usages(profiles, profile, &code->maps);
	vec__for_each(&attribution.sharing, line) {
		for_each_word(member, (*line)->members, ",")
			map_usages__share(&profile->maps, (*line)->accessed_map,
					  text__trim(member));
	}
	vec__free(&attribution.sharing);
	profile->runs += account->measured.runs;
	return attribution.inserted;
}
