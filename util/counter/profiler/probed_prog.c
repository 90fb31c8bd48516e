// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probes only ever add to their sums. To gather is to take, for each CPU, what the sums have
 * gained since the last time, and to add that to a tally for each event. Beside the count, a tally
 * keeps how much of it is not the program's: our own probes, those of programs that ran inside it,
 * and timer ticks. Nothing is subtracted here, so readings stay raw.
 */
#include "counter/profiler/probed_prog.h"

#include <math.h>

#include "counter/profiler/tail_calls.h"
#include "event/pmu.h"

/* Past the end of the map of events, so that reads fail. */
#define PAUSED_BASE 0x40000000

/*
 * The most that a tick and its softirqs cost: in instructions, cycles or nanoseconds, and for any
 * event as a multiple of the probes' overhead, so that nothing comes off one such as page-faults.
 */
#define TICK_COST_MAX	25000
#define TICK_PROBES_MAX 150

/* A program on system calls can run this often for those that we make to read its statistics. */
#define OWN_CALLS 4

static void init_state(struct probe_state *state, int nr_args, long sample)
{
	state->kind = PROBE_KIND(nr_args, 0);
	state->span = 2 * MAX(sample, 1) - 1;
	/* A first run is often unlike the others, and must not be surer to be chosen than they are. */
	state->countdown = 1 + MIN(random() % state->span, random() % state->span);
}

int probed_prog__init(struct probed_prog *probed, struct prog *prog, const char *func_name,
		      const struct probe_template *template, long sample)
{
	__close int fd = prog__open(prog->subject->id);
	struct prog_stats stats;
	struct prog_func func;
	int err;

	*probed = (struct probed_prog){ .prog = prog };
	if (fd < 0)
		return fd == -ENOENT ? -ESRCH : fd;
	err = first_of(prog__find_func(prog, func_name, &func), prog__stats(fd, &stats),
		       tail_calls__check(probed->prog, &func),
		       probe__load(&probed->probe, template, fd, func.type_id, PROBE_WITH_HISTS));
	if (err)
		return err;

	probed->key.nr_args = probe__nr_trampoline_args(fd, &func);
	probed->key.is_main = func.is_main;
	probed->skipped_at_start = stats.skipped;
	probed->cpus = xcalloc(template->nr_cpus, sizeof(*probed->cpus));
	for (int cpu = 0; cpu < template->nr_cpus; cpu++)
		init_state(&probed->probe.states[cpu], probed->key.nr_args, sample);
	for (int i = 0; i < PROBE_PAIR; i++)
		prog__state(prog)->probe_ids[i] = bpf_fd__id(probed->probe.prog_fds[i]);
	return 0;
}

void probed_prog__exit(struct probed_prog *probed)
{
	probe__close(&probed->probe);
	free(take_ptr(probed->cpus));
}

static bool measures_anything(const struct probed_prog *probed)
{
	const struct probe_config *config = &probed->probe.template->config;

	return config->nr_events || config->timed;
}

static const struct probe_overhead *overhead_of(const struct probed_prog *probed,
						struct calibration *calibration, int cpu, int batch,
						enum probe_context context, bool stats_on)
{
	struct overhead_key key = probed->key;

	key.core_kind = pmu__core_kind(cpu);
	key.batch = batch;
	key.context = context;
	key.stats_on = stats_on;
	return calibration__get(calibration, key);
}

void probed_prog__calibrate(const struct probed_prog *probed, struct calibration *calibration,
			    int batch, bool stats_on)
{
	bool done[EVSEL_MAX_PARTS] = {};

	for_each_cpu(calibration->schedule->cpus, cpu) {
		if (!measures_anything(probed) || done[pmu__core_kind(cpu)])
			continue;
		done[pmu__core_kind(cpu)] = true;
		for (int context = 0; context < PROBE_CONTEXTS; context++) {
			/* Our test runs could set off a tracing program, and must not count as its runs. */
			if (context == FIRST_CONTEXT ||
			    (probed->prog->subject->tracing &&
			     calibration__has_context(calibration, context)))
				overhead_of(probed, calibration, cpu, batch, context, stats_on);
		}
	}
}

static void set_bias(struct probed_prog *probed, struct calibration *calibration, int cpu,
		     bool stats_on)
{
	for (int context = 0; context < PROBE_CONTEXTS; context++) {
		const struct probe_overhead *overhead = NULL;

		if (calibration__has_context(calibration, context))
			overhead = overhead_of(probed, calibration, cpu,
					       calibration->schedule->current, context, stats_on);
		for (int slot = 0; overhead && slot < PROBE_SLOTS; slot++)
			probed->probe.states[cpu].bias[context][slot] =
				lround(overhead->slots[slot].cost);
	}
}

void probed_prog__select_batch(struct probed_prog *probed, struct calibration *calibration,
			       bool subtract, bool stats_on)
{
	const struct schedule *schedule = calibration->schedule;

	for (int cpu = 0; cpu < schedule->cpus->nr; cpu++) {
		struct probe_state *state = &probed->probe.states[cpu];

		if (probed->probe.hists && subtract && cpus__active(schedule->cpus, cpu))
			set_bias(probed, calibration, cpu, stats_on);
		/* A run that has lasted since before the pause has read other events. */
		if (state->base == PAUSED_BASE)
			state->owner = 0;
		__atomic_store_n(&state->base, schedule__base(schedule, cpu, schedule->current),
				 __ATOMIC_RELEASE);
	}
}

void probed_prog__pause(struct probed_prog *probed)
{
	for (int cpu = 0; cpu < probed->probe.template->nr_cpus; cpu++)
		__atomic_store_n(&probed->probe.states[cpu].base, PAUSED_BASE, __ATOMIC_SEQ_CST);
}

/* The runs of one CPU since they were last gathered. */
struct new_runs {
	int cpu;
	struct probe_totals totals;
	double with_stats; /* the part of them that ran while run statistics were on */
	struct run_cost overhead[PROBE_SLOTS]; /* of all of them */
};

/* Adds the overhead of @nr pairs of probes. Returns false if it is not known. */
static bool add_overhead(struct calibration *calibration, struct new_runs *new,
			 struct overhead_key key, u64 nr)
{
	key.core_kind = pmu__core_kind(new->cpu);
	key.batch = calibration->schedule->current;
	for (int stats_on = 0; stats_on < 2; stats_on++) {
		double pairs = (double)nr * (stats_on ? new->with_stats : 1 - new->with_stats);
		const struct probe_overhead *overhead;

		if (!pairs)
			continue;
		key.stats_on = stats_on;
		overhead = calibration__get(calibration, key);
		if (!overhead)
			return false;
		for (int slot = 0; slot < PROBE_SLOTS; slot++) {
			new->overhead[slot].cost += pairs * overhead->slots[slot].cost;
			new->overhead[slot].noise += pairs * overhead->slots[slot].noise;
		}
	}
	return true;
}

static bool add_own_probes(const struct probed_prog *probed, struct calibration *calibration,
			   struct new_runs *new)
{
	struct overhead_key key = probed->key;

	for (key.context = 0; key.context < PROBE_CONTEXTS; key.context++) {
		if (!add_overhead(calibration, new, key, new->totals.measured[key.context]))
			return false;
	}
	return true;
}

static void add_nested_probes(struct probed_prog *probed, struct calibration *calibration,
			      struct new_runs *new)
{
	struct overhead_key key = { .is_main = probed->key.is_main, .whole = true };

	for (key.nr_args = 0; key.nr_args <= PROBE_MAX_ARGS; key.nr_args++) {
		for (key.context = 0; key.context <= PROBE_PASSED_OVER; key.context++) {
			u64 nr = new->totals.nested[PROBE_KIND(key.nr_args, key.context)];

			if (!nr)
				continue;
			probed->losses.nested = true;
			probed->losses.holds_probes |= !add_overhead(calibration, new, key, nr);
		}
	}
}

/*
 * A timer tick that lands between two reads is counted too, and one is enough to spoil a short
 * measurement. What it has cost cannot be seen apart from the run, and is estimated. Ticks come by
 * the clock, so they hit a run in proportion to its cost: the run that one hits costs, on average,
 * the sum of the squares of all costs over their sum, whatever the mix. The rest is the tick's, up to
 * what a tick can cost. So no run loses more than that, and none loses anything without a tick.
 */
static struct run_cost cost_of_ticks(const struct new_runs *new, int slot, u64 runs)
{
	const struct probe_totals *totals = &new->totals;
	double ticked = (double)totals->ticked, calm = (double)runs - ticked;
	double calm_sum = (double)(totals->sum[slot] - totals->ticked_sum[slot]);
	double hit, excess, spread, most;

	if (!ticked || calm < ticked || !calm_sum)
		return (struct run_cost){};
	hit = (double)totals->squares[slot] / calm_sum;
	excess = MAX((double)totals->ticked_sum[slot] / ticked - hit, 0);
	spread = MAX(hit - calm_sum / calm, 0);
	most = MIN(TICK_PROBES_MAX * new->overhead[slot].cost / (double)runs, TICK_COST_MAX);
	return (struct run_cost){ ticked * MIN(excess, most), ticked * MIN(spread, most) };
}

static void add_to_tally(struct counts *tally, const struct new_runs *new, int slot, u64 runs)
{
	struct run_cost ticks = cost_of_ticks(new, slot, runs);

	tally->value += new->totals.sum[slot];
	tally->running += runs;
	tally->overhead += new->overhead[slot].cost + ticks.cost;
	tally->noise += new->overhead[slot].noise + ticks.noise;
}

/*
 * The kernel stops the PMU while it handles an overflow, and so while a program runs that a hardware
 * event drives. Otherwise the probes themselves would move the counters.
 */
static bool pmu_was_stopped(const struct probed_prog *probed, const struct schedule *schedule,
			    const struct new_runs *new)
{
	if (probed->prog->type != BPF_PROG_TYPE_PERF_EVENT)
		return false;
	for (int i = 0; i < schedule->nr_events; i++) {
		const struct schedule_event *event = &schedule->events[i];

		if (event->evsel->class == EVSEL_CORE &&
		    schedule__in_batch(event, schedule->current) && new->totals.sum[event->slot])
			return false;
	}
	return true;
}

static void gather_cpu(struct probed_prog *probed, struct calibration *calibration,
		       struct new_runs *new, bool subtract)
{
	struct counts *tallies = probed->cpus[new->cpu].tallies;
	const struct schedule *schedule = calibration->schedule;
	u64 measured = probe_totals__measured(&new->totals);
	bool stopped;

	probed->losses.runs += measured + new->totals.unread + new->totals.disturbed;
	probed->losses.unread += new->totals.unread;
	probed->losses.disturbed += new->totals.disturbed;
	if (subtract && !add_own_probes(probed, calibration, new)) {
		probed->losses.uncalibrated += measured;
		return;
	}
	if (subtract)
		add_nested_probes(probed, calibration, new);

	stopped = measured && pmu_was_stopped(probed, schedule, new);
	for (int i = 0; i < schedule->nr_events; i++) {
		const struct schedule_event *event = &schedule->events[i];

		/* Where it could not be opened, its slot has read another event. */
		if (!schedule__in_batch(event, schedule->current) || event->fds[new->cpu] < 0)
			continue;
		if (stopped && event->evsel->class == EVSEL_CORE)
			probed->losses.pmu_stopped = true;
		else
			add_to_tally(&tallies[i], new, event->slot, measured);
	}
	add_to_tally(&tallies[PROBE_CLOCK], new, PROBE_CLOCK, measured);
}

/* The kernel counts the runs of our exit probe only while the statistics are on. */
static double part_with_stats(struct probed_prog *probed)
{
	u64 runs = 0, counted = probed->exit_stats.runs;

	for (int cpu = 0; cpu < probed->probe.template->nr_cpus; cpu++)
		runs += probe_totals__runs(&probed->probe.states[cpu].totals);
	prog__stats(probed->probe.prog_fds[PROBE_EXIT], &probed->exit_stats);
	counted = probed->exit_stats.runs - counted;
	runs -= probed->runs;
	probed->runs += runs;

	/* The two are not read at the same instant, so nearly all is all. */
	if (!counted)
		return 0;
	if ((double)(counted + OWN_CALLS) >= 0.99 * (double)runs)
		return 1;
	return (double)counted / (double)runs;
}

void probed_prog__gather(struct probed_prog *probed, struct calibration *calibration, bool subtract)
{
	const struct cpus *cpus = calibration->schedule->cpus;
	__free struct probe_totals *now = xcalloc(cpus->nr, sizeof(*now));
	double with_stats;

	/* All at once, since calibrating for one CPU would make the others late. */
	for (int cpu = 0; cpu < cpus->nr; cpu++)
		now[cpu] = probe__totals(&probed->probe, cpu);
	with_stats = part_with_stats(probed);

	for (int cpu = 0; cpu < cpus->nr; cpu++) {
		struct probe_totals *gathered = &probed->cpus[cpu].gathered;

		if (cpus->at[cpu].wanted && memcmp(gathered, &now[cpu], sizeof(*now)) != 0) {
			struct new_runs new = { cpu, now[cpu], with_stats, {} };

			probe_totals__subtract(&new.totals, gathered);
			gather_cpu(probed, calibration, &new,
				   subtract && measures_anything(probed));
		}
		*gathered = now[cpu];
	}
}

void probed_prog__count_skipped(struct probed_prog *probed)
{
	__close int fd = prog__open(probed->prog->subject->id);
	struct prog_stats stats;

	if (fd >= 0 && !prog__stats(fd, &stats))
		probed->skipped = stats.skipped - probed->skipped_at_start;
}
