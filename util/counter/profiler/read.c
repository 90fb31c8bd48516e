// SPDX-License-Identifier: GPL-2.0-only
/* Turns the tallies of the probed programs into readings, and says which runs they lack. */
#include "base/log.h"
#include "counter/profiler/profiler.h"
#include "model/doubts.h"
#include "model/hist.h"

/*
 * More lost runs than these are a doubt. Runs that sleep or are preempted may be just the expensive
 * ones, as when they wake a task, so a few are enough. The counters fail whatever a run costs.
 */
#define DISTURBED_ONE_IN 10000
#define UNREAD_ONE_IN	 100

/* Where an evsel is in the tallies and in the probes' slots. */
struct position {
	const struct evsel *evsel;
	const struct schedule_event *event; /* NULL for run_cnt and the clocks */
	int tally;
	int slot;
};

static struct position position_of(const struct profiler *profiler,
				   const struct bpf_counter *counter)
{
	const struct schedule_event *event = counter->priv;

	if (!event)
		return (struct position){ counter->evsel, NULL, PROBE_CLOCK,
					  profiler->schedule.nr_slots };
	return (struct position){ counter->evsel, event, (int)(event - profiler->schedule.events),
				  event->slot };
}

static bool counts_runs(const struct position *position)
{
	return position->evsel->info.id == TOOL_EVENT(RUN_CNT);
}

static bool is_measured(const struct profiler *profiler, const struct position *position)
{
	if (position->event)
		return !position->event->starved;
	return counts_runs(position) || profiler->timed;
}

static struct reading *add_reading(struct readings *readings, const struct position *position,
				   const struct prog *prog, int cpu)
{
	struct reading *reading = readings__add(readings, prog->subject, cpu,
						position->evsel->info.index);
	bool probed = prog__state(prog)->method == PROG_PROBED;

	reading->source = probed ? SOURCE_PROBE : SOURCE_RUN_STATS;
	return reading;
}

static void set_runs(struct reading *reading, const struct position *position, u64 runs)
{
	reading->counts.enabled = runs;
	if (counts_runs(position))
		reading->counts.value = reading->counts.running = runs;
}

static void read_hists(const struct schedule *schedule, const struct probed_prog *probed,
		       const struct position *position, struct reading *reading)
{
	for (int batch = 0; batch < schedule->nr_batches; batch++) {
		u32 index = schedule__base(schedule, reading->cpu, batch) + position->slot;

		if (!position->event || schedule__in_batch(position->event, batch))
			hist__add_delta(&reading->hist, &probed->probe.hists[index], NULL);
	}
}

static void read_probed(const struct profiler *profiler, const struct probed_prog *probed,
			const struct position *position, struct readings *readings)
{
	const struct target *target = profiler->set.target;
	u64 unseen = target__needs_cpus(target) ? 0 : probed->exit_stats.skipped;
	struct reading *reading;

	for (int cpu = 0; cpu < target->cpus.nr; cpu++) {
		const struct probed_cpu *on = &probed->cpus[cpu];
		u64 runs = probe_totals__runs(&on->gathered);
		bool in_use = target->cpus.at[cpu].seen || runs;

		if (!target->cpus.at[cpu].wanted || !in_use ||
		    (position->evsel->info.core_pmu && evsel__part_on(position->evsel, cpu) < 0))
			continue;
		reading = add_reading(readings, position, probed->prog, cpu);
		reading->unmeasurable = !is_measured(profiler, position);
		if (!counts_runs(position))
			reading->counts = on->tallies[position->tally];
		set_runs(reading, position, runs);
		if (probed->probe.hists && !counts_runs(position) && reading->counts.running)
			read_hists(&profiler->schedule, probed, position, reading);
	}

	/* A run that interrupts the exit probe passes it unseen, and only the kernel counts it. */
	if (unseen || (probed->skipped && counts_runs(position))) {
		reading = add_reading(readings, position, probed->prog, -1);
		set_runs(reading, position, unseen);
		reading->counts.skipped = counts_runs(position) ? probed->skipped : 0;
	}
}

int profiler__read(struct bpf_counter *counter, struct readings *readings)
{
	const struct profiler *profiler = to_profiler(counter->set);
	const struct position position = position_of(profiler, counter);

	vec__for_each(&profiler->probed_progs, probed)
		read_probed(profiler, probed, &position, readings);

	/* The run statistics have the other programs, and know nothing of this event. */
	vec__for_each(&counter->set->target->progs.all, prog) {
		if (!event_info__is_run_stat(&counter->evsel->info) &&
		    prog__state(*prog)->method != PROG_PROBED)
			add_reading(readings, &position, *prog, -1)->unmeasurable = true;
	}
	return 0;
}

static void explain_lost(const struct probed_prog *probed, u64 lost, u64 one_in, const char *why)
{
	const struct prog *prog = probed->prog;

	if (lost * one_in > probed->losses.runs)
		pr_doubt(prog->subject->name, DOUBT_OTHER, "%llu runs of " PROG_FMT " %s", lost,
			 PROG_ARGS(prog), why);
	else if (lost)
		pr_note("%llu runs of " PROG_FMT " %s", lost, PROG_ARGS(prog), why);
}

static void explain_nested(const struct probed_prog *probed)
{
	const struct prog *prog = probed->prog;

	if (probed->losses.holds_probes)
		pr_doubt(prog->subject->name, DOUBT_OTHER,
			 "the figures of " PROG_FMT " hold the probes of other programs that ran "
			 "inside it, whose cost could not be measured" HINT "measure it alone",
			 PROG_ARGS(prog));
	else if (probed->losses.nested)
		pr_note("other measured programs ran inside " PROG_FMT
			": their cost is in its figures too, and that of their probes is %s",
			PROG_ARGS(prog), probed->probe.hists ? "only in its histograms" : "not");
}

void profiler__explain_losses(const struct profiler *profiler, const struct probed_prog *probed)
{
	const struct probed_losses *losses = &probed->losses;
	const struct prog *prog = probed->prog;

	explain_nested(probed);
	explain_lost(probed, losses->disturbed, DISTURBED_ONE_IN,
		     "were preempted, slept or overlapped another, and were discarded: they are in "
		     "run_cnt, and the other figures are too low if they cost more than the rest");
	/* Between two batches no counter is on, which the measured fraction shows. */
	if (profiler->schedule.nr_batches == 1)
		explain_lost(
			probed, losses->unread, UNREAD_ONE_IN,
			"were not measured: their CPU had just come online, or pinned events of "
			"another tool held its counters");
	if (losses->pmu_stopped)
		pr_note("hardware events are not counted for " PROG_FMT
			": the kernel stops the PMU while a program runs that a hardware event drives" HINT
			"run_time can be counted; or drive the program by cpu-clock",
			PROG_ARGS(prog));
	if (losses->uncalibrated)
		pr_doubt(prog->subject->name, DOUBT_OTHER,
			 "%llu runs of " PROG_FMT " were discarded because the probes' overhead "
			 "could not be measured" HINT
			 "allow perf-bpf to run on one of the measured CPUs, or use --raw",
			 losses->uncalibrated, PROG_ARGS(prog));
	if (target__needs_cpus(profiler->set.target) && probed->exit_stats.skipped)
		pr_doubt(prog->subject->name, DOUBT_OTHER,
			 "%llu runs of " PROG_FMT
			 " interrupted a probe, and are missing because their "
			 "CPU is unknown" HINT "they are counted without -C, -A and the like",
			 probed->exit_stats.skipped, PROG_ARGS(prog));
}
