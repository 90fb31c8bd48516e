// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call pushes its return address, and a return pops to the frame that it has gone back to. A
 * return that fits no frame is taken for a jump: trampolines and return probes make those.
 */
#include "trace/tracker/call_stack.h"

/* A call beyond this depth is taken for a jump. Only code that never returns gets there. */
#define DEPTH_MAX 512

/* A program's call of its fentry trampoline ends within so many bytes, and no other call does. */
#define TRAMPOLINE_CALL_END 12

static struct activation *push(struct call_stack *stack)
{
	struct activation frame = { .run = NOT_IN_RUN, .node = CALL_TREE_NONE };
	const struct activation *top = call_stack__top(stack);

	if (top) {
		frame.left_out = top->left_out;
		frame.run = top->run;
		frame.innermost = top->innermost;
	}
	*vec__push(&stack->frames) = frame;
	return call_stack__top(stack);
}

static bool began_run(const struct call_stack *stack, const struct activation *frame)
{
	return frame->run == frame - stack->frames.items;
}

static void pop(struct call_stack *stack, struct run_listener *listener)
{
	struct activation *top = call_stack__top(stack);

	if (top->begun.is_resumed)
		costs__add(&top->begun.costs, &top->begun.account->before_trampoline);
	if (began_run(stack, top))
		listener->end(listener, &top->begun);
	stack->frames.nr--;
}

/* Returns the node for a call from the running leaf, if the run has a call tree. */
static u32 enter(const struct call_stack *stack, const struct departure *from,
		 const struct arrival *to, bool is_tail_call)
{
	const struct run *run = call_stack__run(stack);
	const struct call_node call = { to->site, from->leaf, from->from, is_tail_call, 0 };

	if (!run || from->leaf == CALL_TREE_NONE || call_stack__top(stack)->node == CALL_TREE_NONE)
		return CALL_TREE_NONE;
	return call_tree__enter(&run->account->measured.tree, &call);
}

static bool is_func_start(const struct arrival *to)
{
	return to->site.block->address == to->site.func->start;
}

static bool is_in_prog(const struct call_stack *stack, const struct prog_account *account)
{
	return call_stack__run(stack) && call_stack__top(stack)->innermost == account;
}

static bool begins_run(const struct call_stack *stack, const struct arrival *to)
{
	if (to->site.func != to->account->entry)
		return false;
	if (to->site.block->address == to->account->after_trampoline)
		return !is_in_prog(stack, to->account);
	return is_func_start(to);
}

/* A helper such as bpf_loop() calls back too, but within the run. */
static bool begins_callback(const struct call_stack *stack, const struct arrival *to)
{
	return is_func_start(to) && to->account->entry && jit_func__is_main(to->account->entry) &&
	       !is_in_prog(stack, to->account);
}

static void begin_run(struct call_stack *stack, const struct departure *from,
		      const struct arrival *to, bool is_callback, struct run_listener *listener)
{
	bool by_jump = from->ending == ENDS_WITH_JUMP && from->func && call_stack__run(stack);
	struct activation *frame = push(stack);
	struct run *run = &frame->begun;

	frame->run = (int)stack->frames.nr - 1;
	frame->innermost = to->account;
	frame->return_address = from->ending == ENDS_WITH_CALL ? from->end : 0;
	*run = (struct run){ .account = to->account,
			     .is_callback = is_callback,
			     .by_jump = by_jump };
	run->is_resumed = to->site.block->address == to->account->after_trampoline;
	listener->begin(listener, run);
	if (run->measured)
		frame->node = call_tree__enter(
			&to->account->measured.tree,
			&(struct call_node){ .entry = to->site, .caller = CALL_TREE_NONE });
}

static bool calls_trampoline(const struct call_stack *stack, const struct departure *from)
{
	return began_run(stack, call_stack__top(stack)) && from->func &&
	       from->func == call_stack__run(stack)->account->entry &&
	       from->end - from->func->start <= TRAMPOLINE_CALL_END;
}

/* The trampoline is a cost of those who trace the program. The run goes on after it. */
static void postpone_run(struct call_stack *stack, const struct departure *from)
{
	const struct activation *top = call_stack__top(stack);
	struct run *run = call_stack__run(stack);

	run->account->after_trampoline = from->end;
	run->account->before_trampoline = run->costs;
	if (top->node != CALL_TREE_NONE)
		run->account->measured.tree.nodes.items[top->node].calls--;
	stack->frames.nr--;
}

static void call(struct call_stack *stack, const struct departure *from, const struct arrival *to)
{
	u32 node;
	struct activation *frame;

	if (!call_stack__run(stack) || stack->frames.nr >= DEPTH_MAX)
		return;
	node = enter(stack, from, to, false);
	frame = push(stack);
	frame->node = node;
	frame->return_address = from->end;
	if (to->account)
		frame->innermost = to->account;
}

/* Returns how many frames stay after a return to @address. */
static size_t depth_after_return(const struct call_stack *stack, u64 address)
{
	for (size_t depth = stack->frames.nr; depth--;) {
		const struct activation *frame = &stack->frames.items[depth];

		if (frame->is_exception)
			break;
		if (frame->return_address == address)
			return depth;
	}
	/* Where a run returns to is not known if the kernel has jumped to it. */
	return stack->frames.nr - began_run(stack, call_stack__top(stack));
}

static void return_to(struct call_stack *stack, u64 address, struct run_listener *listener)
{
	size_t depth = depth_after_return(stack, address);

	while (stack->frames.nr > depth) {
		const struct activation *top = call_stack__top(stack);

		if (stack->frames.nr == depth + 1 && began_run(stack, top) && top->begun.by_jump)
			depth--;
		pop(stack, listener);
	}
}

/* A tail call skips the start of its target. One that comes back to its own program looks like a loop. */
static bool is_tail_call(const struct departure *from, const struct arrival *to)
{
	const struct jit_func *func = to->site.func;
	u64 address = to->site.block->address;
	const struct jit_line *line;

	if (!from->func || !func || !jit_func__is_main(func))
		return false;
	if (from->func != func)
		return true;
	if (!func->lines.nr || address >= func->lines.items[0].end)
		return false;
	line = jit_func__line(func, from->from);
	return line && line->tail_call && address < line->start;
}

static void tail_call(struct call_stack *stack, const struct departure *from,
		      const struct arrival *to)
{
	struct activation *top = call_stack__top(stack);

	top->node = enter(stack, from, to, true);
	top->innermost = to->account;
}

void call_stack__move(struct call_stack *stack, const struct departure *from,
		      const struct arrival *to, struct run_listener *listener)
{
	bool in_run = call_stack__run(stack);

	if (in_run && from->ending == ENDS_WITH_RETURN)
		return_to(stack, to->site.block->address, listener);
	else if (in_run && from->ending == ENDS_WITH_CALL && calls_trampoline(stack, from))
		postpone_run(stack, from);

	if (to->account && begins_run(stack, to))
		begin_run(stack, from, to, false, listener);
	else if (to->account && begins_callback(stack, to))
		begin_run(stack, from, to, true, listener);
	else if (from->ending == ENDS_WITH_CALL)
		call(stack, from, to);
	else if (in_run && from->ending == ENDS_WITH_JUMP && is_tail_call(from, to))
		tail_call(stack, from, to);
}

static struct activation *push_exception(struct call_stack *stack, const struct departure *from)
{
	struct activation *frame = push(stack);

	frame->is_exception = true;
	frame->interrupted = *from;
	return frame;
}

void call_stack__interrupt(struct call_stack *stack, const struct departure *from, bool left_out)
{
	struct activation *frame = push_exception(stack, from);

	frame->run = NOT_IN_RUN;
	frame->left_out |= left_out;
}

void call_stack__fault(struct call_stack *stack, const struct departure *from,
		       const struct arrival *to)
{
	u32 node = enter(stack, from, to, false);

	push_exception(stack, from)->node = node;
}

bool call_stack__end_exception(struct call_stack *stack, struct departure *resumed,
			       struct run_listener *listener)
{
	while (stack->frames.nr && !call_stack__top(stack)->is_exception)
		pop(stack, listener);
	if (!stack->frames.nr)
		return false;
	*resumed = call_stack__top(stack)->interrupted;
	stack->frames.nr--;
	return true;
}
