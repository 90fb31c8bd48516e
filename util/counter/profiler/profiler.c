// SPDX-License-Identifier: GPL-2.0-only
/*
 * The backend that counts any event for BPF programs. Each program gets an fentry probe that reads
 * the counters, and an fexit probe that reads them again and adds the difference to its CPU's sums.
 *
 * This file drives the parts. schedule.c splits the events into batches that fit on the PMU, and the
 * batches take turns. probed_prog.c gathers one program's sums, and calibration.c finds what the
 * probes themselves have added to them. A program that cannot be probed is left to the run
 * statistics, with a note that says why.
 */
#include "counter/profiler/profiler.h"

#include "base/clock.h"
#include "base/log.h"
#include "counter/profiler/support.h"
#include "os/loop.h"

/* A turn costs a few system calls on each CPU, so it is longer where there are many. */
#define TURN_LEAST   (4 * NSEC_PER_MSEC)
#define TURN_PER_CPU (500 * NSEC_PER_USEC)

static bool subtracts(const struct profiler *profiler)
{
	return !profiler->set.config->raw;
}

static int profiler__load(struct bpf_counter *counter)
{
	struct profiler *profiler = to_profiler(counter->set);
	const struct evsel *evsel = counter->evsel;
	int index;

	profiler->schedule.cpus = &counter->set->target->cpus;
	if (evsel->class == EVSEL_TOOL) {
		profiler->timed |= evsel->info.id == TOOL_EVENT(RUN_TIME) && !evsel->info.implicit;
		return 0;
	}
	/* The kernel's clock tells the same as these events, for a third of the cost. */
	if (event_info__is_clock(&evsel->info)) {
		profiler->timed = true;
		return 0;
	}
	index = schedule__add(&profiler->schedule, evsel);
	if (index >= 0)
		counter->priv = &profiler->schedule.events[index];
	return MIN(index, 0);
}

static int check_func(const struct progs *progs, const char *name)
{
	__free char *names = NULL;
	struct prog_func func;

	vec__for_each(&progs->all, prog) {
		if (!prog__find_func(*prog, name, &func))
			return 0;
		names = names ?: prog__list_funcs(*prog);
	}
	/* The command has yet to load them. One that lacks the function is then not counted. */
	if (!progs->all.nr && progs->has_command)
		return 0;
	if (!names)
		return pr_err(-ENOENT, "--func needs a program with BTF" HINT "compile it with -g");
	return pr_err(-ENOENT,
		      "no chosen program has a function '%s'" HINT
		      "there are %s; one that the compiler has inlined is not among them",
		      name, names);
}

static bool is_one_prog(const struct selectors *selectors)
{
	return selectors->all.nr == 1 && selectors__have(selectors, SELECT_ID);
}

static int profiler__prepare(struct counter_set *set)
{
	struct profiler *profiler = to_profiler(set);
	struct probe_template *template = &profiler->template;
	const struct target *target = set->target;
	struct schedule *schedule = &profiler->schedule;
	int err = target->config->func ? check_func(&target->progs, target->config->func) : 0;

	if (err)
		return err;
	schedule__make(schedule);
	/* With no event to show, the table shows the time. */
	profiler->timed |= !schedule->nr_slots;
	template->config = (struct probe_config){
		.nr_events = schedule->nr_slots,
		.timed = profiler->timed,
		.sampled = set->config->sample > 1,
		.hist = set->config->hist,
		.nests = subtracts(profiler) && !is_one_prog(target->progs.selectors),
	};
	template->nr_cpus = target->cpus.nr;
	template->nr_indices = (int)schedule__base(schedule, target->cpus.nr, 0);
	err = probe_template__load(template);
	if (err) {
		probe_support__note_machine(err);
		probe_template__unload(template);
		return 0;
	}

	calibration__init(&profiler->calibration, template, schedule, set->config->emulated);
	profiler->reopened = xcalloc(target->cpus.nr, sizeof(*profiler->reopened));
	set->scope = OPEN_ON_CPUS;
	if (schedule->nr_batches > 1) {
		set->refresh_period = MAX(TURN_LEAST, TURN_PER_CPU * target->cpus.nr);
		pr_note("there are too few free hardware counters, so the events take turns in %d "
			"batches; each is scaled, and shows the fraction of runs that it measured",
			schedule->nr_batches);
	}
	return 0;
}

static int profiler__install_pe(struct bpf_counter *counter, const struct opened_event *opened)
{
	struct schedule_event *event = counter->priv;

	if (!event) {
		close(opened->fd);
		return 0;
	}
	close_fd(&event->fds[opened->cpu]);
	event->fds[opened->cpu] = opened->fd;
	to_profiler(counter->set)->reopened[opened->cpu] = true;
	return 0;
}

static int install_reopened(struct profiler *profiler)
{
	const struct schedule *schedule = &profiler->schedule;

	for (int cpu = 0; cpu < schedule->cpus->nr; cpu++) {
		int err;

		if (!profiler->reopened[cpu])
			continue;
		profiler->reopened[cpu] = false;
		err = schedule__install(schedule, &profiler->template, cpu);
		if (err)
			return err;
		if (profiler->counting)
			schedule__switch(schedule, schedule->current, cpu, event_fd__enable);
	}
	return 0;
}

static void switch_batch(const struct schedule *schedule, int batch, int (*flip)(int fd))
{
	for_each_cpu(schedule->cpus, cpu)
		schedule__switch(schedule, batch, cpu, flip);
}

static void explain_unprobed(const struct profiler *profiler, const struct prog *prog, int err)
{
	const char *func = profiler->set.target->config->func;

	if (err == -ELOOP)
		pr_note("%s() of " PROG_FMT
			" is not counted: it makes tail calls, and on this kernel a "
			"probe there can hang the CPU" HINT
			"leave out --func, or use Linux 6.1.72, 6.6.11 or later",
			func, PROG_ARGS(prog));
	else
		probe_support__note_prog(prog, func, err);
}

static void explain_late(const struct progs *progs, const struct prog *prog)
{
	if (prog__state(prog)->from_load)
		return;
	if (progs__is_all(progs))
		pr_note("new programs get their probes up to 0.1 s after they are loaded, and their runs "
			"until then are missing" HINT
			"run_cnt and run_time alone need no probes, and miss none");
	else
		pr_note(PROG_FMT " is new, and is counted from now on", PROG_ARGS(prog));
}

static void attach(struct profiler *profiler, struct prog *prog)
{
	const char *func = profiler->set.target->config->func;
	__cleanup(probed_prog__exit) struct probed_prog probed = {};
	int err;

	prog__state(prog)->method = PROG_UNPROBED;
	if (!profiler->template.loaded)
		return;
	err = probed_prog__init(&probed, prog, func, &profiler->template,
				profiler->set.config->sample);
	if (!err) {
		probed_prog__pause(&probed);
		err = probe__attach(&probed.probe);
	}
	if (err) {
		explain_unprobed(profiler, prog, err);
		return;
	}
	if (prog__state(prog)->late)
		explain_late(&profiler->set.target->progs, prog);
	prog__state(prog)->method = PROG_PROBED;
	*vec__push(&profiler->probed_progs) = take(probed, (struct probed_prog){});
}

/* Returns whether there were any new programs. Each takes milliseconds, so a signal cuts it short. */
static bool attach_new(struct profiler *profiler)
{
	size_t before = profiler->probed_progs.nr;

	vec__for_each(&profiler->set.target->progs.all, prog) {
		if (prog__state(*prog)->method != PROG_UNCLAIMED)
			continue;
		profiler->interrupted |= profiler->template.loaded && signals__pending();
		if (profiler->interrupted)
			prog__state(*prog)->method = PROG_UNPROBED;
		else
			attach(profiler, *prog);
	}
	return profiler->probed_progs.nr > before;
}

static void select_batch(struct profiler *profiler)
{
	vec__for_each(&profiler->probed_progs, probed)
		probed_prog__select_batch(probed, &profiler->calibration, subtracts(profiler),
					  profiler->stats_on);
}

static void gather_all(struct profiler *profiler)
{
	vec__for_each(&profiler->probed_progs, probed)
		probed_prog__gather(probed, &profiler->calibration, subtracts(profiler));
}

/*
 * An overhead can be measured when it is first needed. But the one without run statistics cannot,
 * once someone has switched them on. So we measure beforehand one from which the others follow.
 */
static int profiler__start(struct counter_set *set)
{
	struct profiler *profiler = to_profiler(set);
	const struct schedule *schedule = &profiler->schedule;
	int err = profiler->template.loaded ? install_reopened(profiler) : 0;
	bool any = !err && attach_new(profiler);

	if (profiler->interrupted)
		return -EINTR;
	if (!any || !subtracts(profiler))
		return err;
	profiler->stats_on = probe_template__stats_on(&profiler->template);
	for (int batch = 0; batch < schedule->nr_batches; batch++) {
		switch_batch(schedule, batch, event_fd__enable);
		vec__for_each(&profiler->probed_progs, probed)
			probed_prog__calibrate(probed, &profiler->calibration, batch,
					       profiler->stats_on);
		switch_batch(schedule, batch, event_fd__disable);
	}
	return 0;
}

static int switch_counter(struct bpf_counter *counter, int (*flip)(int fd))
{
	const struct schedule *schedule = &to_profiler(counter->set)->schedule;
	const struct schedule_event *event = counter->priv;

	if (!event || !schedule__in_batch(event, schedule->current))
		return 0;
	for_each_cpu(schedule->cpus, cpu) {
		if (event->fds[cpu] >= 0 && flip(event->fds[cpu]))
			return pr_errno("cannot switch %s on CPU %d", counter->evsel->info.name,
					cpu);
	}
	return 0;
}

static int profiler__enable(struct bpf_counter *counter)
{
	return switch_counter(counter, event_fd__enable);
}

static int profiler__disable(struct bpf_counter *counter)
{
	return switch_counter(counter, event_fd__disable);
}

static void rotate(struct profiler *profiler)
{
	struct schedule *schedule = &profiler->schedule;

	vec__for_each(&profiler->probed_progs, probed)
		probed_prog__pause(probed);
	gather_all(profiler);
	switch_batch(schedule, schedule->current, event_fd__disable);
	schedule->current = (schedule->current + 1) % schedule->nr_batches;
	switch_batch(schedule, schedule->current, event_fd__enable);
	select_batch(profiler);
	profiler->rotated_at = clock__now();
}

/* Sums are corrected afterwards, but a histogram has the overhead taken off as it is filled. */
static bool hist_bias_changed(struct profiler *profiler)
{
	bool before = profiler->stats_on;

	if (!profiler->template.config.hist || !subtracts(profiler))
		return false;
	profiler->stats_on = probe_template__stats_on(&profiler->template);
	if (profiler->stats_on != before && profiler->counting)
		pr_warn("the kernel's run statistics were switched %s, which changes what a probe "
			"costs: up to 0.1 s of runs is misplaced in the histograms",
			before ? "off" : "on");
	return profiler->stats_on != before;
}

static int profiler__refresh(struct counter_set *set)
{
	struct profiler *profiler = to_profiler(set);
	bool changed = attach_new(profiler);
	int err;

	if (!profiler->template.loaded)
		return 0;
	err = install_reopened(profiler);
	if (hist_bias_changed(profiler) || changed)
		select_batch(profiler);

	/* Often, so that a change of the run statistics is pinned down to a few runs. */
	if (set->refresh_period && clock__now() - profiler->rotated_at >= set->refresh_period / 2)
		rotate(profiler);
	else
		gather_all(profiler);
	if (set->config->open_ended)
		profiler__release_orphans(profiler);
	return err;
}

static int profiler__snapshot(struct counter_set *set)
{
	struct profiler *profiler = to_profiler(set);

	if (!profiler->template.loaded)
		return 0;
	if (!profiler->counting) {
		hist_bias_changed(profiler);
		select_batch(profiler);
	}
	gather_all(profiler);
	vec__for_each(&profiler->probed_progs, probed) {
		probed_prog__count_skipped(probed);
		if (!profiler->counting)
			probed->losses = (struct probed_losses){};
	}
	profiler->counting = true;
	return 0;
}

static void profiler__forget(struct counter_set *set)
{
	struct profiler *profiler = to_profiler(set);

	vec__remove_if(&profiler->probed_progs, probed, prog__state(probed->prog)->gone,
		       profiler__explain_losses(profiler, probed), probed_prog__exit(probed));
}

static void profiler__finish(struct counter_set *set)
{
	struct profiler *profiler = to_profiler(set);

	vec__for_each(&profiler->probed_progs, probed)
		profiler__explain_losses(profiler, probed);
}

static void profiler__free(struct counter_set *set)
{
	struct profiler *profiler = to_profiler(set);

	vec__exit_all(&profiler->probed_progs, probed_prog__exit);
	calibration__exit(&profiler->calibration);
	probe_template__unload(&profiler->template);
	schedule__exit(&profiler->schedule);
	free(profiler->reopened);
	if (profiler->iterator_fd > 0)
		close(profiler->iterator_fd);
}

const struct counter_backend profiler_backend = {
	.name = "profiler",
	.ops = {
		.load = profiler__load,
		.enable = profiler__enable,
		.disable = profiler__disable,
		.read = profiler__read,
		.install_pe = profiler__install_pe,
	},
	.set_size = sizeof(struct profiler),
	.prepare = profiler__prepare,
	.start = profiler__start,
	.refresh = profiler__refresh,
	.snapshot = profiler__snapshot,
	.forget = profiler__forget,
	.finish = profiler__finish,
	.free = profiler__free,
};
