// SPDX-License-Identifier: GPL-2.0-only
/* From the tallies of the probed programs to readings. */
#include "counter/profiler/profiler.h"
#include "report/hist.h"

/* Where an evsel is in the tallies and in the probes' slots. */
struct position {
	const struct evsel *evsel;
	const struct plan_event *event; /* NULL for run_cnt and run_time */
	int tally;
	int slot;
};

static struct position position_of(const struct profiler *profiler,
				   const struct bpf_counter *counter)
{
	const struct plan_event *event = counter->priv;

	if (!event)
		return (struct position){ counter->evsel, NULL, PROBE_CLOCK,
					  profiler->plan.nr_slots };
	return (struct position){ counter->evsel, event, (int)(event - profiler->plan.events),
				  event->slot };
}

static bool counts_runs(const struct position *position)
{
	return position->evsel->info.id == TOOL_EVENT(RUN_CNT);
}

static bool is_measured(const struct profiler *profiler, const struct position *position)
{
	return position->event ? !position->event->starved :
				 counts_runs(position) || profiler->timed;
}

static struct reading *add_reading(struct readings *readings, const struct position *position,
				   const struct prog *prog, int cpu)
{
	struct reading *reading = readings__add(readings, prog->subject, cpu,
						position->evsel->info.index);

	reading->source = prog->method == PROG_PROBED ? SOURCE_PROBE : SOURCE_RUN_STATS;
	return reading;
}

static void set_runs(struct reading *reading, const struct position *position, u64 runs)
{
	reading->counts.enabled = runs;
	if (counts_runs(position))
		reading->counts.value = reading->counts.running = runs;
}

static void read_hists(const struct plan *plan, const struct watch *watch,
		       const struct position *position, struct reading *reading)
{
	for (int batch = 0; batch < plan->nr_batches; batch++) {
		u32 index = plan__base(plan, reading->cpu, batch) + position->slot;

		if (!position->event || plan__in_batch(position->event, batch))
			hist__add_delta(&reading->hist, &watch->probe.hists[index], NULL);
	}
}

static void read_watch(const struct profiler *profiler, const struct watch *watch,
		       const struct position *position, struct readings *readings)
{
	const struct target *target = profiler->set.target;
	u64 unseen = target__needs_cpus(target) ? 0 : watch->exit_stats.skipped;
	struct reading *reading;

	for (int cpu = 0; cpu < target->cpus.nr; cpu++) {
		const struct watch_cpu *on = &watch->cpus[cpu];
		bool in_use = target->cpus.at[cpu].seen || on->gathered.runs;

		if (!target->cpus.at[cpu].wanted || !in_use ||
		    (position->evsel->info.core_pmu && evsel__part_on(position->evsel, cpu) < 0))
			continue;
		reading = add_reading(readings, position, watch->prog, cpu);
		reading->blind = !is_measured(profiler, position);
		if (!counts_runs(position))
			reading->counts = on->tallies[position->tally];
		set_runs(reading, position, on->gathered.runs);
		if (watch->probe.hists && !counts_runs(position) && reading->counts.running)
			read_hists(&profiler->plan, watch, position, reading);
	}

	/* A run that interrupts the exit probe passes it unseen, and only the kernel counts it. */
	if (unseen || (watch->skipped && counts_runs(position))) {
		reading = add_reading(readings, position, watch->prog, -1);
		set_runs(reading, position, unseen);
		reading->counts.skipped = counts_runs(position) ? watch->skipped : 0;
	}
}

int profiler__read(struct bpf_counter *counter, struct readings *readings)
{
	const struct profiler *profiler = to_profiler(counter->set);
	const struct position position = position_of(profiler, counter);

	vec__for_each(&profiler->watches, watch)
		read_watch(profiler, watch, &position, readings);

	/* The run statistics have the other programs, and know nothing of this event. */
	vec__for_each(&counter->set->target->progs.all, prog) {
		if (position.event && (*prog)->method != PROG_PROBED)
			add_reading(readings, &position, *prog, -1)->blind = true;
	}
	return 0;
}
