// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting inside the guest of --emulate. The host sees every instruction and keeps the accounts, so
 * nothing is attached or opened here: we tell it of new programs, and ask for the counts.
 */
#include "base/log.h"
#include "base/text.h"
#include "counter/counters.h"
#include "kernel/readers.h"
#include "trace/client.h"

/* The share of a program's cycles from which cold caches are worth a note. */
#define COLD_TO_NOTE 0.1

struct emulator {
	struct counter_set set;
	struct prog_tracing tracing;
	struct readers readers;
	struct costs of_command;
	struct costs of_empty_prog;
	bool shows_estimates;
	VEC(struct traced_runs) of_progs; /* in the order of the target's programs */
};

static struct emulator *to_emulator(struct counter_set *set)
{
	return container_of(set, struct emulator, set);
}

bool emulator__counts(const struct evsel *evsel, bool of_progs)
{
	const struct event_info *event = &evsel->info;

	if (event_info__is_run_stat(event) || event_info__is_clock(event))
		return of_progs;
	return emulated_event__find(event) >= 0;
}

static int emulator__load(struct bpf_counter *counter)
{
	to_emulator(counter->set)->shows_estimates |= counter->evsel->info.estimated;
	if (emulated_event__find(&counter->evsel->info) > EMULATED_INSTRUCTIONS)
		trace__start_model();
	return 0;
}

static bool has_run(u32 id)
{
	struct traced_runs traced;

	trace__read_progs(&id, 1, &traced);
	free(traced.hists);
	return traced.runs;
}

static int emulator__prepare(struct counter_set *set)
{
	const struct counter_config *config = set->config;
	struct target *target = set->target;

	if (target->kind != TARGET_PROGS) {
		target->traced_group = trace__new_group(!target->config->no_inherit,
							config->profiled);
		return 0;
	}
	to_emulator(set)->tracing = (struct prog_tracing){
		.detail = config->profiled ? DETAIL_SOURCE : DETAIL_ADDRESSES,
		.func = target->config->func,
		.hists = config->hist,
	};
	target->progs.has_run = has_run;
	trace__update_progs(&to_emulator(set)->tracing);
	to_emulator(set)->of_empty_prog = trace__empty_cost();
	if (config->hist && !config->raw)
		trace__set_hist_bias(&to_emulator(set)->of_empty_prog);
	return 0;
}

static bool lacks_func(const struct prog *prog, const char *name)
{
	struct prog_func func;

	return name && prog__find_func(prog, name, &func);
}

static void check_new_progs(struct emulator *emulator)
{
	const struct target *target = emulator->set.target;

	vec__for_each(&target->progs.all, at) {
		const struct prog *prog = *at;
		const struct subject *loader = prog->subject->details.owner;

		if (prog__state(prog)->traced)
			continue;
		prog__state(prog)->traced = true;
		prog__state(prog)->lacks_func = lacks_func(prog, target->config->func);
		if (prog__state(prog)->lacks_func)
			pr_note(PROG_FMT " has no function %s, and is not counted", PROG_ARGS(prog),
				target->config->func);
		if (loader && prog__sends_events(prog))
			readers__add(&emulator->readers, (int)loader->id);
	}
}

static int emulator__refresh(struct counter_set *set)
{
	struct emulator *emulator = to_emulator(set);

	if (set->target->kind != TARGET_PROGS)
		return 0;
	trace__update_progs(&emulator->tracing);
	check_new_progs(emulator);
	readers__refresh(&emulator->readers);
	return 0;
}

static int emulator__start(struct counter_set *set)
{
	trace__measure(set->target->kind == TARGET_PROGS && set->config->profiled);
	return emulator__refresh(set);
}

static void forget_counts(struct emulator *emulator)
{
	vec__for_each(&emulator->of_progs, traced)
		free(traced->hists);
	emulator->of_progs.nr = 0;
}

static void read_progs(struct emulator *emulator)
{
	const struct progs *progs = &emulator->set.target->progs;
	__free u32 *ids = xcalloc(progs->all.nr + 1, sizeof(*ids));

	forget_counts(emulator);
	for (size_t i = 0; i < progs->all.nr; i++) {
		const struct prog *prog = progs->all.items[i];

		ids[i] = prog->subject->id;
		prog__state(prog)->gone |= !trace__is_loaded(ids[i]);
		vec__push(&emulator->of_progs);
	}
	trace__read_progs(ids, progs->all.nr, emulator->of_progs.items);
}

static int emulator__snapshot(struct counter_set *set)
{
	struct emulator *emulator = to_emulator(set);
	struct group_costs group;

	if (set->target->kind == TARGET_PROGS) {
		read_progs(emulator);
		return 0;
	}
	group = trace__read_group(set->target->traced_group);
	emulator->of_command = group.user;
	costs__add(&emulator->of_command, &group.kernel);
	costs__add(&emulator->of_command, &group.programs);
	return 0;
}

/* In the guest, a nanosecond is an instruction. */
static int column_of(const struct event_info *event)
{
	int column = emulated_event__find(event);

	return column < 0 ? EMULATED_INSTRUCTIONS : column;
}

static void read_prog(const struct bpf_counter *counter, const struct prog *prog,
		      const struct traced_runs *traced, struct readings *readings)
{
	const struct event_info *event = &counter->evsel->info;
	const struct costs *empty = &to_emulator(counter->set)->of_empty_prog;
	int cpu = target__needs_cpus(counter->set->target) ? 0 : -1;
	struct reading *reading = readings__add(readings, prog->subject, cpu, event->index);

	reading->source = SOURCE_EMULATED;
	reading->unmeasurable = prog__state(prog)->lacks_func;
	reading->counts.enabled = traced->runs;
	reading->counts.running = traced->runs;
	if (event->id == TOOL_EVENT(RUN_CNT)) {
		reading->counts.value = traced->runs;
		return;
	}
	reading->counts.value = traced->costs.of[column_of(event)];
	reading->counts.overhead = (double)(traced->runs * empty->of[column_of(event)]);
	if (traced->hists && traced->runs)
		hist__add_delta(&reading->hist, &traced->hists[column_of(event)], NULL);
}

static void read_command(const struct emulator *emulator, const struct event_info *event,
			 struct readings *readings)
{
	struct subject *whole = emulator->set.target->whole;
	struct counts *counts = &readings__add(readings, whole, -1, event->index)->counts;

	counts->value = emulator->of_command.of[column_of(event)];
	counts->enabled = emulator->of_command.of[EMULATED_INSTRUCTIONS];
	counts->running = counts->enabled;
}

static int emulator__read(struct bpf_counter *counter, struct readings *readings)
{
	const struct emulator *emulator = to_emulator(counter->set);
	const struct target *target = counter->set->target;

	if (target->kind != TARGET_PROGS)
		read_command(emulator, &counter->evsel->info, readings);
	for (size_t i = 0; i < emulator->of_progs.nr; i++)
		read_prog(counter, target->progs.all.items[i], &emulator->of_progs.items[i],
			  readings);
	return 0;
}

/* A command cannot be run again and again until the caches are warm. */
static void note_cold_caches(const struct emulator *emulator)
{
	__free char *names = NULL;

	for (size_t i = 0; i < emulator->of_progs.nr; i++) {
		const struct traced_runs *traced = &emulator->of_progs.items[i];

		if ((double)traced->cold_cycles >
		    COLD_TO_NOTE * (double)traced->costs.of[EMULATED_CYCLES])
			text__append(&names, ", ", "%s",
				     emulator->set.target->progs.all.items[i]->subject->name);
	}
	if (names && emulator->shows_estimates)
		pr_note("the misses of %s have not settled, so the estimates include the filling of empty caches" HINT
			"a workload with more runs comes closer to the steady state",
			names);
}

static void emulator__finish(struct counter_set *set)
{
	note_cold_caches(to_emulator(set));
	if (set->target->kind != TARGET_PROGS || !set->config->profiled)
		return;
	trace__measure(false);
	trace__name_functions();
}

static void emulator__free(struct counter_set *set)
{
	struct emulator *emulator = to_emulator(set);

	forget_counts(emulator);
	vec__free(&emulator->of_progs);
	readers__exit(&emulator->readers);
}

const struct counter_backend emulator_backend = {
	.name = "emulator",
	.ops = {
		.load = emulator__load,
		.read = emulator__read,
	},
	.set_size = sizeof(struct emulator),
	.prepare = emulator__prepare,
	.start = emulator__start,
	.refresh = emulator__refresh,
	.snapshot = emulator__snapshot,
	.finish = emulator__finish,
	.free = emulator__free,
};
