// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/calls.h"

#define DEPTH_MAX   1024 /* far more than the kernel's stack of return addresses holds */
#define DEPTH_FULL  49	 /* the least depth at which that stack can be full */
#define CALLEES_MAX 128	 /* the most callees of one call that are kept unsummed */
#define SWEEP_MIN   128

/* A call that has returned, and whose caller has not. */
struct finished {
	u64 rettime;
	u64 duration;
	int depth;
	int cpu;
};

struct call_task {
	u64 key;
	u64 last_time;
	u32 overrun;
	bool rootless;
	VEC(struct open_call) frames; /* by rising depth, which may skip values */
	VEC(struct finished) finished;
};

/* vec__push() without the call and the zeroing, which would be a third of all our work. */
#define push(vec) ((vec)->nr < (vec)->cap ? &(vec)->items[(vec)->nr++] : vec__push(vec))

static void task__exit(struct call_task *task)
{
	vec__free(&task->frames);
	vec__free(&task->finished);
}

static int most_needed_first(const void *left, const void *right)
{
	const struct call_task *a = left, *b = right;

	return compare(!a->frames.nr, !b->frames.nr) ?: compare(b->last_time, a->last_time);
}

/* No event says that a task is gone, and one that dies stays inside do_exit() for ever. */
static void sweep(struct calls *calls)
{
	size_t kept = 0;

	vec__sort(&calls->tasks, most_needed_first);
	hashmap__exit(&calls->by_key);
	vec__for_each(&calls->tasks, task) {
		if (task->frames.nr && kept < CALLS_TASKS_MAX / 2) {
			hashmap__add(&calls->by_key, task->key, kept++);
		} else {
			calls->evicted |= task->frames.nr > 0;
			task__exit(task);
		}
	}
	calls->tasks.nr = kept;
	calls->sweep_at = MAX(2 * kept, SWEEP_MIN);
}

static struct call_task *find_task(struct calls *calls, const struct graph_event *event)
{
	/* Each CPU has an idle task of its own, and all of them are pid 0. */
	u64 key = event->pid ?: (event->cpu + 1ULL) << 32;
	u32 at = hashmap__find(&calls->by_key, key);

	if (at == HASHMAP_NONE) {
		if (calls->tasks.nr >= calls->sweep_at)
			sweep(calls);
		at = hashmap__add(&calls->by_key, key, calls->tasks.nr);
		*vec__push(&calls->tasks) = (struct call_task){ .key = key,
								.rootless = calls->evicted };
	}
	return &calls->tasks.items[at];
}

static struct open_call *top_frame(const struct call_task *task)
{
	return task->frames.nr ? &task->frames.items[task->frames.nr - 1] : NULL;
}

/* Gives up the frames from @depth on. Their callees pass to the frame below. */
static void unwind(struct calls *calls, struct call_task *task, int depth)
{
	while (task->frames.nr && top_frame(task)->depth >= depth) {
		u64 callee_time = top_frame(task)->callee_time;

		calls->stats.unfinished += top_frame(task)->scope == SCOPE_INSIDE;
		if (--task->frames.nr)
			top_frame(task)->callee_time += callee_time;
	}
}

/* Only the latest callees can turn out to be somebody else's, so the older ones are summed. */
static void compact(struct call_task *task)
{
	struct open_call *frame = top_frame(task);
	size_t first = frame ? frame->first_callee : 0, nr = task->finished.nr - first;
	struct finished *callees;

	if (nr <= CALLEES_MAX)
		return;
	callees = &task->finished.items[first];
	for (size_t i = 0; frame && i < nr - CALLEES_MAX / 2; i++)
		frame->callee_time += callees[i].duration;
	memmove(callees, &callees[nr - CALLEES_MAX / 2], CALLEES_MAX / 2 * sizeof(*callees));
	task->finished.nr = first + CALLEES_MAX / 2;
}

/*
 * The kernel reads its clock first and writes the record after that, with interrupts on. An
 * interrupt between the two is thus recorded before the entry of the call that it is part of, or
 * before the exit of a call that is over. Both are put right here.
 */
static void adjust_callees(const struct call_task *task, const struct open_call *frame,
			   const struct graph_event *exit, size_t *first, size_t *end)
{
	const struct finished *finished = task->finished.items;
	size_t floor = task->frames.nr ? top_frame(task)->first_callee : 0;

	while (*end > *first && finished[*end - 1].cpu == exit->cpu &&
	       finished[*end - 1].rettime > exit->rettime)
		--*end;
	while (frame->cpu == exit->cpu && *first > floor &&
	       finished[*first - 1].depth > frame->depth && finished[*first - 1].cpu == exit->cpu &&
	       finished[*first - 1].rettime > exit->calltime)
		--*first;
}

/* Puts @call in the place of its callees, which are the finished calls from @first to @end. */
static void replace_callees(struct call_task *task, size_t first, size_t end, struct finished call)
{
	size_t nr_later = task->finished.nr - end;

	push(&task->finished);
	if (nr_later)
		memmove(&task->finished.items[first + 1], &task->finished.items[end],
			nr_later * sizeof(call));
	task->finished.items[first] = call;
	task->finished.nr = first + 1 + nr_later;
}

static void emit(struct calls *calls, const struct call *call)
{
	calls->stats.calls++;
	calls->stats.without_self += !call->has_self;
	calls->config.visit(call, calls->config.ctx);
}

static void finish(struct calls *calls, struct call_task *task, const struct graph_event *exit)
{
	const struct open_call *frame = &task->frames.items[--task->frames.nr];
	size_t first = frame->first_callee, end = task->finished.nr, outside = 0;
	u64 callee_time = frame->callee_time, duration;

	if (frame->scope != SCOPE_INSIDE) {
		calls->stats.unscoped += frame->scope == SCOPE_UNKNOWN;
		return;
	}
	while (task->frames.items[outside].scope == SCOPE_OUTSIDE)
		outside++;

	/*
	 * The clocks of two CPUs need not agree. When the kernel takes a sleep out it uses both of
	 * them too, and the difference cancels.
	 */
	if (frame->cpu != exit->cpu && !calls->config.no_sleep) {
		duration = exit->time - frame->time;
	} else {
		duration = exit->rettime - exit->calltime;
		adjust_callees(task, frame, exit, &first, &end);
	}

	if ((s64)duration < 0 || duration < calls->config.threshold) {
		calls->stats.backwards += (s64)duration < 0;
		return;
	}
	for (size_t i = first; i < end; i++)
		callee_time += task->finished.items[i].duration;
	replace_callees(task, first, end,
			(struct finished){ exit->rettime, duration, exit->depth, exit->cpu });
	emit(calls, &(struct call){ .func = exit->func,
				    .duration = duration,
				    .self = duration - MIN(callee_time, duration),
				    .has_self = true,
				    .rootless = task->rootless,
				    .callers = task->frames.items + outside,
				    .nr_callers = task->frames.nr - outside });
}

/*
 * A task that went to sleep under an earlier tracer still reports its returns to us, whatever
 * our filters say. Those calls began before we did.
 */
static void finish_unpaired(struct calls *calls, const struct graph_event *exit)
{
	u64 duration = exit->rettime - exit->calltime;

	if (exit->in_hardirq && calls->config.no_irqs)
		return;
	if ((s64)duration < 0)
		calls->stats.backwards++;
	else if (duration < calls->config.threshold || exit->time < calls->config.start + duration)
		return;
	else if (calls->config.excluded)
		calls->stats.unscoped++;
	else
		emit(calls, &(struct call){ .func = exit->func, .duration = duration });
}

/*
 * The kernel applies the roots too, but marks a task on entering one and clears the mark at a
 * recorded return. If the root goes unrecorded, because tracing is not on yet or not on that CPU,
 * the task's next call is traced, whatever it is.
 */
static enum scope scope_of(const struct calls *calls, const struct call_task *task, u64 func)
{
	struct func_set *roots = calls->config.roots, *excluded = calls->config.excluded;
	enum scope scope;

	if (task->frames.nr)
		scope = top_frame(task)->scope;
	else if (task->rootless)
		scope = excluded ? SCOPE_UNKNOWN : SCOPE_INSIDE;
	else
		scope = roots ? SCOPE_OUTSIDE : SCOPE_INSIDE;

	if (excluded && scope != SCOPE_EXCLUDED && func_set__has(excluded, func))
		return SCOPE_EXCLUDED;
	return scope == SCOPE_OUTSIDE && func_set__has(roots, func) ? SCOPE_INSIDE : scope;
}

static void add_entry(struct calls *calls, struct call_task *task, const struct graph_event *entry)
{
	enum scope scope;

	unwind(calls, task, entry->depth);
	task->rootless &= entry->depth > 0;
	scope = scope_of(calls, task, entry->func);
	*push(&task->frames) = (struct open_call){ .func = entry->func,
						   .time = entry->time,
						   .depth = entry->depth,
						   .cpu = entry->cpu,
						   .scope = scope,
						   .first_callee = task->finished.nr };
}

static void add_exit(struct calls *calls, struct call_task *task, const struct graph_event *exit)
{
	const struct open_call *frame;

	unwind(calls, task, exit->depth + 1);
	frame = top_frame(task);
	if (frame && frame->depth == exit->depth && frame->func == exit->func) {
		finish(calls, task, exit);
	} else {
		unwind(calls, task, exit->depth);
		if (calls->whole_since || calls->evicted)
			finish_unpaired(calls, exit);
	}
	compact(task);
}

/*
 * A task's count of overruns includes earlier sessions. The calls that this one missed show up in
 * the next exit, which is that of the call that filled the stack.
 */
static void count_too_deep(struct calls *calls, struct call_task *task,
			   const struct graph_event *exit)
{
	if (exit->depth >= DEPTH_FULL && exit->overrun > task->overrun &&
	    (!task->frames.nr || top_frame(task)->scope == SCOPE_INSIDE))
		calls->stats.too_deep += exit->overrun - task->overrun;
	task->overrun = exit->overrun;
}

void calls__add(struct calls *calls, const struct graph_event *event)
{
	struct call_task *task;

	if (event->depth < 0 || event->depth >= DEPTH_MAX)
		return;
	task = find_task(calls, event);
	if (event->exit)
		count_too_deep(calls, task, event);
	if (calls->config.exits_only) {
		if (event->exit)
			finish_unpaired(calls, event);
		return;
	}

	/* Whichever CPU lost events since this task was last seen, the task may have been there. */
	if (task->last_time < calls->whole_since) {
		task->frames.nr = task->finished.nr = 0;
		task->rootless = true;
	}
	task->last_time = event->time;
	if (event->exit)
		add_exit(calls, task, event);
	else if (!event->in_hardirq || !calls->config.no_irqs)
		add_entry(calls, task, event);
}

void calls__lose(struct calls *calls, u64 until)
{
	/* On a coarse clock, an event can be missing from the very time of the next one. */
	calls->whole_since = MAX(calls->whole_since, until + 1);
}

void calls__exit(struct calls *calls)
{
	vec__exit_all(&calls->tasks, task__exit);
	hashmap__exit(&calls->by_key);
}
