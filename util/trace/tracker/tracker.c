// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace has only blocks and the addresses that they touch. Interrupts, forks and task switches
 * are recognized by the kernel's functions for them (landmarks.h), and each task gets a shadow of
 * its stack (call_stack.h). An instruction then belongs to the run on top of that stack, and to the
 * group of its task unless it is in an interrupt that the task has not asked for.
 */
#include "trace/tracker/tracker.h"

/* What is worked out once for a block, and again after programs have come or gone. */
struct block_info {
	struct arrival arrival;
	u32 generation; /* that of the programs, plus 1 */
	enum ending ending;
	enum landmark landmark;
};

static const struct departure nowhere = { .leaf = CALL_TREE_NONE };

static void classify(struct tracker *tracker, const struct block *block, struct block_info *info)
{
	const struct func_range *range = prog_accounts__at(&tracker->progs, block->address);
	const struct jit_func *func = range ? range->func : NULL;

	if (!info->generation) {
		info->ending = block__ending(block, tracker->arch);
		info->landmark = landmarks__find(&tracker->landmarks, block->address);
	}
	if (!info->generation || info->arrival.site.func != func) {
		info->arrival.site = (struct site){ block, func, tracker->nr_sites++ };
		info->arrival.account = range ? range->account : NULL;
	}
	info->generation = tracker->progs.generation + 1;
}

static const struct block_info *info_of(struct tracker *tracker, const struct block *block)
{
	struct block_info *info = vec__extend_to(&tracker->blocks, block->index);

	if (info->generation != tracker->progs.generation + 1)
		classify(tracker, block, info);
	return info;
}

static struct task *new_task(struct tracker *tracker)
{
	return *vec__push(&tracker->tasks) = xcalloc(1, sizeof(struct task));
}

static struct task *task_at(struct tracker *tracker, u64 key)
{
	u32 at = hashmap__find(&tracker->tasks_by_key, key);

	if (at != HASHMAP_NONE)
		return tracker->tasks.items[at];
	hashmap__add(&tracker->tasks_by_key, key, tracker->tasks.nr);
	return new_task(tracker);
}

/* Until its first switch, we do not know which task a CPU runs. */
static struct tracked_cpu *cpu_at(struct tracker *tracker, u32 number)
{
	while (tracker->cpus.nr <= number)
		*vec__push(&tracker->cpus) = (struct tracked_cpu){ .task = new_task(tracker),
								   .last = nowhere };
	return &tracker->cpus.items[number];
}

static bool is_of_command(const struct tracker *tracker, const struct task *task)
{
	return task->group && task->group != &tracker->ours;
}

static void begin_run(struct run_listener *listener, struct run *run)
{
	const struct tracker *tracker = container_of(listener, struct tracker, listener);
	const struct task *task = tracker->cpu->task;
	bool in_tick = call_stack__is_left_out(&task->stack);

	run->follows_the_clock = in_tick || !task->group;
	run->ignored = !in_tick && task->group == &tracker->ours && !tracker->tracks_own_runs;
	run->measured = tracker->measuring && !run->ignored;
}

static void measure_run(const struct tracker *tracker, const struct run *run)
{
	struct measured_runs *measured = &run->account->measured;
	bool is_first = !measured->most.of[EMULATED_INSTRUCTIONS];

	measured->runs += !run->is_callback;
	costs__add(&measured->costs, &run->costs);
	for (int event = 0; event < NR_EMULATED_EVENTS; event++) {
		u64 cost = run->costs.of[event];

		if (is_first || cost < measured->least.of[event])
			measured->least.of[event] = cost;
		measured->most.of[event] = MAX(measured->most.of[event], cost);
	}
	/* Of tasks that take turns, one usually polls with a timeout. */
	measured->follows_the_clock |= run->follows_the_clock ||
				       (!is_first && measured->last_task != tracker->cpu->task);
	measured->last_task = tracker->cpu->task;
	if (tracker->cpu->contested && measured->contested_period != tracker->period) {
		measured->contested_period = tracker->period;
		measured->contested_runs++;
	}
}

static void add_to_hists(struct hist *hists, const struct costs *costs, const struct costs *bias)
{
	for (int event = 0; event < NR_EMULATED_EVENTS; event++)
		hist__record(&hists[event],
			     MAX(costs->of[event], bias->of[event]) - bias->of[event]);
}

static void end_run(struct run_listener *listener, const struct run *run)
{
	struct tracker *tracker = container_of(listener, struct tracker, listener);
	struct prog_account *account = run->account;

	if (run->ignored)
		return;
	account->all.runs += !run->is_callback;
	costs__add(&account->all.costs, &run->costs);
	if (account->all.hists && !run->is_callback)
		add_to_hists(account->all.hists, &run->costs, &tracker->hist_bias);
	if (run->follows_the_clock)
		costs__add(&tracker->between_tasks, &run->costs);
	if (run->measured)
		measure_run(tracker, run);
}

/* The only processes that are older than the trace are ours. */
static void return_to_user(struct tracker *tracker, struct tracked_cpu *cpu)
{
	cpu->task->stack.frames.nr = 0;
	cpu->last = nowhere;
	if (!cpu->task->group)
		cpu->task->group = &tracker->ours;
}

static void leave_kernel_entry(struct tracker *tracker, struct tracked_cpu *cpu, u64 address)
{
	bool is_exception = cpu->last.ending == ENDS_EXCEPTION;

	/* x86 uses an iret to the next instruction as a barrier. */
	if (is_exception && address == cpu->last.end && tracker->arch == ARCH_X86_64)
		cpu->last.ending = ENDS_WITH_JUMP;
	else if (!is_exception ||
		 !call_stack__end_exception(&cpu->task->stack, &cpu->last, &tracker->listener))
		return_to_user(tracker, cpu);
}

static void take_interrupt(struct tracker *tracker, struct tracked_cpu *cpu)
{
	bool left_out = !take(cpu->raised_irq_work, false);

	call_stack__interrupt(&cpu->task->stack, &cpu->last, left_out);
	if (!left_out)
		return;
	tracker->period++;
	cpu->contested = false;
}

/* The instruction that has faulted was begun, but the CPU does not count it as executed. */
static void take_fault(struct tracked_cpu *cpu, const struct arrival *arrival)
{
	struct call_stack *stack = &cpu->task->stack;
	struct run *run = call_stack__run(stack);

	if (run && run->costs.of[EMULATED_INSTRUCTIONS])
		run->costs.of[EMULATED_INSTRUCTIONS]--;
	if (run && cpu->last.leaf != CALL_TREE_NONE) {
		struct call_leaf *leaf = &run->account->measured.tree.leaves.items[cpu->last.leaf];

		leaf->costs[cpu->last.insn].of[EMULATED_INSTRUCTIONS]--;
	}
	call_stack__fault(stack, &cpu->last, arrival);
}

/* We cannot tell which of the words that a fork writes is the key, so each may become a task. */
static void take_fork(struct tracker *tracker, const struct task *parent, const struct step *step)
{
	struct task_group *group = parent->group;

	if (is_of_command(tracker, parent) && !group->inherited)
		group = &tracker->others;
	for (size_t i = 0; i < step->nr_accesses; i++) {
		const struct access *access = &step->accesses[i];

		for (u64 at = 0; access->is_store && at < access->size; at += sizeof(u64)) {
			struct task *child = task_at(tracker, access->address + at);

			child->group = group;
			child->stack.frames.nr = 0;
		}
	}
}

static void take_exec(struct tracker *tracker, struct task *task)
{
	if (task->group == &tracker->ours)
		task->group = take_ptr(tracker->claim) ?: &tracker->others;
}

static void switch_task(struct tracker *tracker, struct tracked_cpu *cpu, const struct step *step)
{
	for (size_t i = 0; i < step->nr_accesses && cpu->switching; i++) {
		if (step->accesses[i].is_store)
			continue;
		cpu->task = task_at(tracker, task_key(tracker->arch, step->accesses[i].address));
		cpu->switching = false;
		if (cpu->preempted && is_of_command(tracker, cpu->task)) {
			cpu->contested |= cpu->task != cpu->preempted;
			cpu->preempted = NULL;
		}
	}
}

/* Where in its work a tick finds a task is a matter of chance, and so is what overtakes it then. */
static void note_preemption(const struct tracker *tracker, struct tracked_cpu *cpu)
{
	if (call_stack__is_left_out(&cpu->task->stack) && is_of_command(tracker, cpu->task))
		cpu->preempted = cpu->task;
}

static void pass_landmark(struct tracker *tracker, struct tracked_cpu *cpu, enum landmark landmark,
			  const struct step *step)
{
	if (landmark == AT_IRQ_WORK)
		cpu->raised_irq_work = true;
	else if (landmark == AT_TASK_SWITCH)
		cpu->switching = true;
	else if (landmark == AT_PREEMPTION)
		note_preemption(tracker, cpu);
	else if (landmark == IN_FORK)
		take_fork(tracker, cpu->task, step);
	else if (landmark == AT_EXEC)
		take_exec(tracker, cpu->task);
}

/* Brings the CPU's task and its stack to where they are while the block runs. */
static void arrive(struct tracker *tracker, struct tracked_cpu *cpu, const struct block_info *info,
		   const struct step *step)
{
	enum landmark landmark = info->landmark;

	if (cpu->last.ending == ENDS_EXCEPTION || cpu->last.ending == ENDS_SYSTEM_CALL)
		leave_kernel_entry(tracker, cpu, step->block->address);

	if (landmark == AT_INTERRUPT ||
	    (landmark == IN_INTERRUPT_STUB && cpu->last_landmark != IN_INTERRUPT_STUB))
		take_interrupt(tracker, cpu);
	else if (landmark == AT_FAULT)
		take_fault(cpu, &info->arrival);
	else if (cpu->task->stack.frames.nr || info->arrival.account)
		call_stack__move(&cpu->task->stack, &cpu->last, &info->arrival, &tracker->listener);

	if (landmark)
		pass_landmark(tracker, cpu, landmark, step);
	if (cpu->switching)
		switch_task(tracker, cpu, step);
	cpu->last_landmark = landmark;
}

static void charge_group(struct task_group *group, const struct block *block, bool in_run,
			 const struct costs *costs)
{
	if (in_run) {
		costs__add(&group->programs, costs);
	} else if (!is_kernel_address(block->address)) {
		costs__add(&group->user, costs);
	} else {
		costs__add(&group->kernel, costs);
		if (group->by_block)
			costs__add(vec__extend_to(&group->kernel_by_block, block->index), costs);
	}
}

static void charge_task(const struct task *task, const struct block *block,
			const struct costs *costs)
{
	struct run *run = call_stack__run(&task->stack);

	if (task->group && !call_stack__is_left_out(&task->stack))
		charge_group(task->group, block, run, costs);
	if (run)
		costs__add(&run->costs, costs);
}

/* The model sees runs and commands. Our own work and the timer's leave its caches alone. */
static bool is_modelled(const struct tracker *tracker, const struct task *task)
{
	const struct run *run = call_stack__run(&task->stack);

	if (tracker->only_instructions)
		return false;
	if (run)
		return !run->ignored;
	return !tracker->tracks_own_runs && is_of_command(tracker, task) &&
	       !call_stack__is_left_out(&task->stack);
}

/* What a jump has cost shows only where it leads. */
static void charge_jump(struct tracker *tracker, const struct tracked_cpu *cpu,
			const struct step *step)
{
	struct costs costs = core__go_to(timing__core(&tracker->timing, step->cpu),
					 step->block->address);
	const struct run *run = call_stack__run(&cpu->task->stack);

	charge_task(cpu->task, cpu->modelled, &costs);
	if (run && cpu->last.leaf != CALL_TREE_NONE) {
		struct call_leaf *leaf = &run->account->measured.tree.leaves.items[cpu->last.leaf];

		costs__add(&leaf->costs[cpu->last.insn], &costs);
	}
}

static void estimate(struct tracker *tracker, const struct site *site, const struct step *step,
		     struct costs *by_insn, struct costs *sum)
{
	struct run *run = call_stack__run(&tracker->cpu->task->stack);

	/* A run does not hide in the stalls of the code before it. */
	if (run && !run->costs.of[EMULATED_INSTRUCTIONS])
		core__drain(timing__core(&tracker->timing, step->cpu));
	if (run && run->measured)
		sum->of[EMULATED_CACHE_LINES] = footprint__add(&run->footprint, &tracker->lines,
							       step, by_insn);
	if (timing__run(&tracker->timing, site, step, by_insn, sum) && run)
		run->account->all.cold_cycles += sum->of[EMULATED_CYCLES];
}

/* Returns the leaf that it has charged, if any. */
static u32 charge(struct tracker *tracker, const struct site *site, const struct step *step)
{
	struct costs sum = { .of[EMULATED_INSTRUCTIONS] = step->nr_insns };
	struct costs *by_insn = tracker->unkept_costs;
	struct tracked_cpu *cpu = tracker->cpu;
	const struct call_stack *stack = &cpu->task->stack;
	const struct run *run = call_stack__run(stack);
	u32 leaf = CALL_TREE_NONE;

	if (run && call_stack__top(stack)->node != CALL_TREE_NONE) {
		struct call_tree *tree = &run->account->measured.tree;

		leaf = call_tree__leaf(tree, call_stack__top(stack)->node, site);
		by_insn = tree->leaves.items[leaf].costs;
		for (u32 i = 0; i < step->nr_insns; i++)
			by_insn[i].of[EMULATED_INSTRUCTIONS]++;
	}
	cpu->modelled = is_modelled(tracker, cpu->task) ? step->block : NULL;
	if (cpu->modelled)
		estimate(tracker, site, step, by_insn, &sum);
	charge_task(cpu->task, step->block, &sum);
	return leaf;
}

void tracker__step(struct tracker *tracker, const struct step *step)
{
	const struct block *block = step->block;
	const struct block_info *info = info_of(tracker, block);
	struct tracked_cpu *cpu = cpu_at(tracker, step->cpu);
	bool is_whole = step->nr_insns == block->nr_insns;

	tracker->cpu = cpu;
	if (cpu->modelled)
		charge_jump(tracker, cpu, step);
	arrive(tracker, cpu, info, step);
	cpu->last = (struct departure){
		.ending = is_whole ? info->ending : ENDS_WITH_JUMP,
		.from = block__insn_address(block, step->nr_insns - 1),
		.end = block__insn_address(block, step->nr_insns),
		.func = info->arrival.site.func,
		.leaf = charge(tracker, &info->arrival.site, step),
		.insn = step->nr_insns - 1,
	};
}

void tracker__restart(struct tracker *tracker)
{
	tracker->listener = (struct run_listener){ begin_run, end_run };
	tracker->others.inherited = true;
	timing__restart(&tracker->timing);
	tracker->cpus.nr = 0;
	vec__for_each(&tracker->tasks, task) {
		vec__free(&(*task)->stack.frames);
		free(*task);
	}
	tracker->tasks.nr = 0;
	hashmap__exit(&tracker->tasks_by_key);
}

void tracker__exit(struct tracker *tracker)
{
	tracker__restart(tracker);
	timing__exit(&tracker->timing);
	prog_accounts__exit(&tracker->progs);
	vec__free(&tracker->landmarks);
	vec__free(&tracker->blocks);
	vec__free(&tracker->tasks);
	vec__free(&tracker->cpus);
}
