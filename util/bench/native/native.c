// SPDX-License-Identifier: GPL-2.0-only
#include "bench/native/native.h"

#include "base/fs.h"
#include "base/log.h"
#include "bench/native/rounds.h"
#include "event/check.h"
#include "os/on_cpu.h"

#define TURN_RUNS  RUNS_AT_ONCE
#define OWN_RUNS   48
#define ROUND_TIME NSEC_PER_MSEC
#define TURN_TRIES 3

/* In a round over a large capture, our own programs need no more turns than these to be timed. */
#define OWN_TURNS 128

/* While too few of its rounds are quiet, a trial goes on in steps, up to so many durations. */
#define QUIET_ENOUGH	   0.7
#define STEPS_PER_DURATION 5
#define MAX_DURATIONS	   6

/* Each pass of a cold scenario has the state put back, so a round has few. */
#define COLD_ROUND_RUNS 16

/* The fraction of the runs by which verdicts can differ between the warm-up and the rest. */
#define VERDICT_DRIFT 0.5

/* What the runs of one program in one round have cost. */
struct side {
	struct batch batch;
	struct event_count *counts; /* by event index */
	bool ticked;		    /* the timer's interrupt is in the counts */
};

struct sampler {
	const struct native *native;
	struct trial *trial;
	size_t nr_events;
	u64 round_runs;
	u64 tick_period;
	unsigned int seed;
	bool counting;	   /* there are events beside the time */
	double fraction;   /* of the trial that is done */
	double empty_time; /* at the end of the last round */
	double load;	   /* the share of the other CPUs that was busy */
	struct rounds rounds;
};

/* Adds the counts so far to @counts if @sign is 1, and takes them off if it is -1. */
static void add_counts(const struct sampler *sampler, struct event_count *counts, u64 sign)
{
	for (size_t i = 0; i < sampler->nr_events; i++) {
		struct event_count now;

		if (sampler->native->fds[i] < 0 || event_fd__read(sampler->native->fds[i], &now))
			continue;
		counts[i].value += sign * now.value;
		counts[i].enabled += sign * now.enabled;
		counts[i].running += sign * now.running;
	}
}

/* Such a turn has met its tick by being long. To take it back would lose the rare work in it. */
static bool is_unusually_long(const struct sampler *sampler, u64 runs, u64 time)
{
	return time > 2 * runs * sampler->trial->run_time + sampler->tick_period / 16;
}

static int try_turn(const struct sampler *sampler, struct runner *runner, u64 runs,
		    struct side *side)
{
	int err = trial__catch_up(sampler->trial);
	u64 tick = ticks__last(), before = side->batch.time;

	if (err)
		return err;
	add_counts(sampler, side->counts, -1);
	err = trial__run(sampler->trial, runner, runs, &side->batch, sampler->fraction);
	add_counts(sampler, side->counts, 1);
	side->ticked = ticks__last() != tick &&
		       !is_unusually_long(sampler, runs, side->batch.time - before);
	return err;
}

/*
 * A counter cannot leave an interrupt out, so a turn that has met a tick is taken back. A cold one
 * cannot be, since it has changed the state.
 */
static int take_turn(const struct sampler *sampler, struct runner *runner, u64 runs,
		     struct side *side)
{
	size_t size = sampler->nr_events * sizeof(side->counts[0]);
	__free struct event_count *old_counts = xmemdup(side->counts, size);
	const struct runner old_runner = *runner;
	const struct side old_side = *side;

	for (int tries = 1;; tries++) {
		u64 start = clock__now();
		int err = try_turn(sampler, runner, runs, side);

		if (err || !side->ticked || !sampler->counting || tries == TURN_TRIES ||
		    sampler->trial->bench_prog->scenario->cold ||
		    clock__now() - start > sampler->tick_period) {
			side->ticked |= old_side.ticked;
			return err;
		}
		*runner = old_runner;
		*side = old_side;
		memcpy(side->counts, old_counts, size);
	}
}

static double mean_time(const struct batch *batch)
{
	return (double)batch->time / (double)batch->runs;
}

static bool find_cost(const struct side *side, const struct evsel *evsel, double *cost)
{
	const struct event_count *count = &side->counts[evsel->info.index];

	if (!side->batch.runs || (evsel->info.id != TOOL_EVENT(RUN_TIME) && !count->running))
		return false;
	if (evsel->info.id == TOOL_EVENT(RUN_TIME))
		*cost = mean_time(&side->batch);
	else
		*cost = (double)count->value * (double)count->enabled / (double)count->running /
			(double)side->batch.runs;
	return true;
}

static void add_round(struct sampler *sampler, const struct side *prog, const struct side *empty,
		      const struct side *twin, double known_time, double empty_time)
{
	struct round *round = vec__push(&sampler->rounds.all);

	round->empty_time = MAX(sampler->empty_time, empty_time);
	sampler->empty_time = empty_time;
	round->reference_time = MAX(known_time - empty_time, 1);
	round->costs = xcalloc(sampler->nr_events, sizeof(round->costs[0]));
	evlist__for_each(sampler->native->evlist, evsel) {
		struct round_cost *cost = &round->costs[evsel->info.index];

		cost->counted = find_cost(prog, evsel, &cost->net) &&
				find_cost(empty, evsel, &cost->overhead);
		cost->net -= cost->overhead;
		if (find_cost(twin, evsel, &cost->noise))
			cost->noise -= cost->overhead;
		/* Only the time is known for each run, and can do without the one that was hit. */
		cost->has_tick = evsel->class != EVSEL_TOOL &&
				 (prog->ticked || empty->ticked || twin->ticked);
	}
}

/*
 * Runs one of our programs for its time alone, on packets until the kernel has taken some.
 *
 * The kernel has work of its own on every Nth system call: arm64 draws new random stack offsets on
 * every 48th, for 3,000 instructions. With a fixed number of calls between two turns, one of them
 * could have more of that than the other in most rounds, so the number of these runs is random.
 */
static int time_own_prog(struct sampler *sampler, struct runner *runner, struct batch *batch)
{
	u64 runs = OWN_RUNS / 2 + rand_r(&sampler->seed) % OWN_RUNS;
	int err;

	do
		err = trial__run(sampler->trial, runner, runs, batch, sampler->fraction);
	while (!err && !batch->runs);
	return err;
}

static int run_round(struct sampler *sampler)
{
	__free struct event_count *counts = xcalloc(3 * sampler->nr_events, sizeof(*counts));
	struct side prog = { .counts = counts }, empty = { .counts = counts + sampler->nr_events };
	struct side twin = { .counts = counts + 2 * sampler->nr_events };
	struct trial *trial = sampler->trial;
	struct runner idle = trial->empty;
	struct batch known_runs = {}, idle_runs = {};
	u64 stride = 1 + sampler->round_runs / TURN_RUNS / OWN_TURNS;
	int err = 0;

	for (u64 done = 0, turn = 0, runs; done < sampler->round_runs && !err; done += runs) {
		bool ours_too = turn++ % stride == 0;

		runs = MIN(sampler->round_runs - done, TURN_RUNS);
		if (trial->bench_prog->scenario->cold)
			runs = MIN(runs, runner__pass(&trial->prog) - trial->prog.position);
		/* A count includes the kernel's copying, so it needs the very same packets. */
		if (ours_too || sampler->counting || !empty.batch.runs) {
			trial->empty.packet = trial->twin.packet = trial->prog.packet;
			err = first_of(take_turn(sampler, &trial->twin, runs, &twin),
				       take_turn(sampler, &trial->empty, runs, &empty));
		}
		idle.packet = trial->known.packet;
		if (ours_too)
			err = err ?: time_own_prog(sampler, &trial->known, &known_runs);
		err = err ?: take_turn(sampler, &trial->prog, runs, &prog);
		if (ours_too)
			err = err ?: time_own_prog(sampler, &idle, &idle_runs);
	}
	if (!err)
		add_round(sampler, &prog, &empty, &twin, mean_time(&known_runs),
			  mean_time(&idle_runs));
	return err;
}

/* Time in which other tasks have the CPU gives no rounds, so it counts only towards the limit. */
static int run_rounds(struct sampler *sampler)
{
	u64 duration = sampler->native->duration, until = duration;
	u64 start = clock__read(CLOCK_THREAD_CPUTIME_ID);
	u64 limit = clock__now() + MAX_DURATIONS * duration;

	for (;;) {
		int err = run_round(sampler);
		u64 spent = clock__read(CLOCK_THREAD_CPUTIME_ID) - start;
		double enough = (double)sampler->rounds.all.nr / ROUNDS_MIN_SAMPLES;

		if (err || (enough >= 1 && clock__now() >= limit))
			return err;
		sampler->fraction = MIN((double)spent / (double)until, enough);
		if (sampler->fraction < 1)
			continue;
		if (rounds__quiet_fraction(&sampler->rounds) >= QUIET_ENOUGH)
			return 0;
		until = spent + duration / STEPS_PER_DURATION;
	}
}

/* Returns the CPU time that was idle or ours, in seconds since some moment. */
static double spare_time(void)
{
	__free char *uptime = fs__read("/proc/uptime");
	const char *idle = uptime ? strchr(uptime, ' ') : NULL;

	return strtod(idle ?: "", NULL) +
	       (double)clock__read(CLOCK_THREAD_CPUTIME_ID) / NSEC_PER_SEC;
}

/* Work on other CPUs can slow a program through caches and memory, where ours feel nothing. */
static int run_and_watch_load(struct sampler *sampler)
{
	double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN), spare = spare_time(), busy_cpus;
	u64 start = clock__now();
	int err = run_rounds(sampler);

	busy_cpus = cpus - (spare_time() - spare) * NSEC_PER_SEC / (double)(clock__now() - start);
	sampler->load = MIN(MAX(busy_cpus / MAX(cpus - 1, 1), 0), 1);
	return err;
}

static void add_event(const struct sampler *sampler, const struct event_info *event,
		      struct result *result)
{
	struct event_result *cost = result__add(result, event->name, event_info__run_unit(event),
						SOURCE_TEST_RUN);
	bool is_time = event->id == TOOL_EVENT(RUN_TIME) || event_info__is_clock(event);

	rounds__sample(&sampler->rounds, event->index, is_time, cost);
	if (is_time || event->id == HARDWARE_EVENT(CPU_CYCLES))
		cost->load = sampler->load;
	else
		cost->floor = 0;
	event_result__settle(cost, event->id);
	if (event->unsupported)
		cost->state = ROW_NOT_SUPPORTED;
	else if (!is_counted(cost) && sampler->native->fds[event->index] >= 0)
		pr_note("%s is not counted: no counter was free" HINT
			"ask for fewer events or a smaller group, or end what holds the counters, such as the NMI watchdog",
			event->name);
}

static void check_drift(const struct sampler *sampler, const struct evsel *time,
			struct result *result)
{
	const struct retvals *first = &sampler->trial->first_verdicts;
	__free char *before = retvals__describe(first);
	__free char *after = retvals__describe(&result->verdicts);
	double early, late;

	if (rounds__find_drift(&sampler->rounds, time->info.index, &early, &late))
		doubts__add(
			&result->doubts, DOUBT_DRIFT,
			"the cost of %s moved during the measurement, from %.1f to %.1f ns a run; --cold puts its state back before each pass",
			result->name, early, late);
	else if (!sampler->trial->bench_prog->scenario->cold &&
		 retvals__differ(first, &result->verdicts, VERDICT_DRIFT))
		doubts__add(
			&result->doubts, DOUBT_DRIFT,
			"%s returned %s in the warm-up, and then %s; --cold puts its state back before each pass",
			result->name, before, after);
}

static int sample(struct method *method, struct trial *trial, struct result *result)
{
	const struct native *native = container_of(method, struct native, method);
	const struct evsel *time = evlist__find(native->evlist, TOOL_EVENT(RUN_TIME));
	struct sampler sampler = { .native = native,
				   .trial = trial,
				   .nr_events = native->evlist->evsels.nr,
				   .tick_period = ticks__period() };
	u64 runs = trial->bench_prog->scenario->cold ? COLD_ROUND_RUNS : TURN_RUNS;
	int err;

	for (size_t i = 0; i < sampler.nr_events; i++)
		sampler.counting |= native->fds[i] >= 0;

	/* A power of two, as is the period of most programs that do more on every Nth run. */
	while (runs > 1 && runs * trial->run_time > ROUND_TIME)
		runs /= 2;
	sampler.round_runs = trial__whole_passes(trial, runs);

	err = run_and_watch_load(&sampler) ?: trial__catch_up(trial);
	evlist__for_each(native->evlist, evsel) {
		if (!err && evsel->info.id != TOOL_EVENT(RUN_CNT))
			add_event(&sampler, &evsel->info, result);
	}
	if (!err) {
		result->runs = runner__take_verdicts(&trial->prog, &result->verdicts);
		outcomes__add_packets(&trial->outcomes,
				      result__find(result, time->info.name)->overhead,
				      trial->bench->suite->hist, result);
		check_drift(&sampler, time, result);
	}
	rounds__exit(&sampler.rounds);
	if (err || trial->bench->suite->placement.spread < 2)
		return err;
	if (trial->bench_prog->scenario->cold)
		return pr_err(-EINVAL, "CPUs that run at once cannot make cold passes" HINT
				       "add --emulate, or leave out --cpus");
	return parallel__sample(trial, native->duration, time->info.name, result);
}

static int open_event(struct native *native, struct evsel *evsel)
{
	struct event_site site = event_site(MAX(evsel__part_on(evsel, native->cpu), 0), -1, 0);
	int *fd = &native->fds[evsel->info.index];
	int err;

	evsel__exclude_guest(evsel);
	err = evsel__check(evsel, &site);
	if (err || evsel->info.unsupported)
		return err;
	if (evsel->parts[site.part].attr.exclude_kernel) {
		pr_note("%s reads <not counted>: it leaves out the kernel, where programs run",
			evsel->info.name);
		return 0;
	}
	site.group_fd = native->fds[evsel->leader->info.index];
	*fd = evsel__open(evsel, &site);
	return *fd < 0 ? evsel__open_error(evsel, &site, *fd) : 0;
}

int native__init(struct native *native, struct evlist *evlist, const struct placement *placement,
		 u64 duration)
{
	size_t nr = evlist->evsels.nr;
	int err = 0;

	*native = (struct native){ .method = { sample, .shims = SHIMS_FAILURES },
				   .evlist = evlist,
				   .duration = duration };
	native->fds = memset(xcalloc(nr, sizeof(int)), -1, nr * sizeof(int));

	/* Another CPU has other caches, other per-CPU values, and maybe another kind of core. */
	native->cpu = placement->cpus ? (int)placement->home : core_kind__choose_cpu();
	if (affinity__pin(&native->affinity, native->cpu))
		pr_debug("cannot stay on CPU %d: %m", native->cpu);
	if (placement->cpus && placement->spread < 2)
		on_cpu__enable(placement->home, false);

	evlist__for_each(evlist, evsel) {
		if (evsel->class != EVSEL_TOOL)
			err = err ?: open_event(native, evsel);
	}
	for (size_t i = 0; i < nr && !err; i++) {
		if (native->fds[i] >= 0 && event_fd__enable(native->fds[i]))
			return pr_errno("cannot start %s", evlist__at(evlist, i)->info.name);
	}
	return err;
}

void native__exit(struct native *native)
{
	for (size_t i = 0; native->fds && i < native->evlist->evsels.nr; i++)
		close_fd(&native->fds[i]);
	free(take_ptr(native->fds));
	method__exit(&native->method);
	affinity__restore(&native->affinity);
}
