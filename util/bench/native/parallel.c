// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time of a run while all CPUs of the input make runs at once.
 *
 * A thread on each CPU runs its packets until a common deadline. Such rounds of the program take turns
 * with rounds of an empty one. A thread that starts late or loses its CPU leaves the others with nobody
 * to fight, so a round counts only if all threads have run for nearly all of it.
 */
#include "bench/native/native.h"

#include "base/log.h"
#include "os/cpu_threads.h"

#define ROUND_TIME    NSEC_PER_MSEC
#define TIME_TO_WAKE  (200 * NSEC_PER_USEC)
#define WHOLE_ROUND   0.95
#define NR_SAMPLES    20
#define MAX_DURATIONS 6

const struct event_info one_cpu_time = { "run_time_one_cpu", "ns", 1, .id = 0 };

struct worker {
	const struct runner *runner;
	const struct ringbufs *ringbufs; /* one worker empties them */
	VEC(const struct packet *) packets;
	size_t next;
	u64 start;
	struct batch batch;
	bool undisturbed;
};

struct team {
	struct cpu_threads threads;
	struct worker workers[PLACEMENT_CPUS_MAX]; /* by CPU; those without packets stay idle */
};

#define team__for_each(team, cpu)                          \
	for (u32 cpu = 0; cpu < PLACEMENT_CPUS_MAX; cpu++) \
		if ((team)->workers[cpu].packets.nr)

static int run_next(struct worker *worker, struct batch *batch)
{
	const struct runner *runner = worker->runner;
	const struct packet *packet = worker->packets.items[worker->next++ % worker->packets.nr];
	struct run_context context;
	struct run_input input = input__for_run(runner->input, packet, &context);
	struct run_result result;
	int err = test_run__once(runner->type_info, runner->fd, &input, &result);

	ringbufs__drain(worker->ringbufs);
	batch->runs += !err;
	batch->time += err ? 0 : result.time;
	return err == -EINVAL ? 0 : err;
}

/* It works on a copy, or our own counters would be a line that the CPUs fight over. */
static int work(void *ctx)
{
	struct worker worker = *(struct worker *)ctx;
	u64 cpu_time;
	int err = 0;

	while (clock__now() < worker.start)
		;
	cpu_time = clock__read(CLOCK_THREAD_CPUTIME_ID);
	worker.batch = (struct batch){};
	while (!err && clock__now() < worker.start + ROUND_TIME)
		err = run_next(&worker, &worker.batch);
	cpu_time = clock__read(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
	worker.undisturbed = (double)cpu_time >=
			     WHOLE_ROUND * (double)(clock__now() - worker.start);
	*(struct worker *)ctx = worker;
	return err;
}

/* Sets @time to the mean of a run, or to 0 if the round does not count. */
static int run_round(struct team *team, const struct runner *runner, double *time)
{
	u64 start = clock__now() + TIME_TO_WAKE, started = 0;
	struct batch sum = {};
	bool counts = true;
	int err = 0;

	team__for_each(team, cpu) {
		team->workers[cpu].runner = runner;
		team->workers[cpu].start = start;
		err = err ?: cpu_threads__start(&team->threads, cpu, work, &team->workers[cpu]);
		started |= (u64)!err << cpu;
	}
	for (; started; started &= started - 1) {
		u32 cpu = __builtin_ctzll(started);
		int result = cpu_threads__wait(&team->threads, cpu);

		err = err ?: result;
		counts &= team->workers[cpu].undisturbed;
		sum.runs += team->workers[cpu].batch.runs;
		sum.time += team->workers[cpu].batch.time;
	}
	*time = counts && sum.runs ? (double)sum.time / (double)sum.runs : 0;
	return err ? pr_err(-EIO, "a test run on several CPUs has failed: %s", strerror(-err)) : 0;
}

static void team__init(struct team *team, const struct bench_prog *prog)
{
	struct worker *last = NULL;

	packets__for_each(prog->input.packets, packet) {
		last = &team->workers[packet->cpu];
		*vec__push(&last->packets) = packet;
	}
	if (last && prog->loaded)
		last->ringbufs = &prog->loaded->ringbufs;
}

static void team__exit(struct team *team)
{
	cpu_threads__exit(&team->threads);
	team__for_each(team, cpu)
		vec__free(&team->workers[cpu].packets);
}

static int run_rounds(struct trial *trial, u64 duration, struct samples *rounds)
{
	__cleanup(team__exit) struct team team = {};
	struct watcher *watcher = trial->bench->watcher;
	u64 start = clock__now(), spent = 0;
	int err = 0;

	team__init(&team, trial->bench_prog);
	while (!err && spent < (rounds->all.nr < NR_SAMPLES ? MAX_DURATIONS : 1) * duration) {
		double empty = 0, prog = 0;

		err = first_of(watcher->progress(watcher, trial->bench_prog->name, 1),
			       run_round(&team, &trial->empty, &empty),
			       run_round(&team, &trial->prog, &prog));
		if (empty && prog)
			samples__add(rounds, prog - empty);
		spent = clock__now() - start;
	}
	return err;
}

/* Each sample is the median of some rounds in a row. */
static void take_samples(struct event_result *cost, const struct samples *rounds)
{
	size_t length = rounds->all.nr / NR_SAMPLES;

	for (size_t i = 0; length && i < NR_SAMPLES; i++)
		samples__add(&cost->samples,
			     samples__median(&(struct samples){
				     { .items = rounds->all.items + i * length, .nr = length } }));
	event_result__settle(cost, TOOL_EVENT(RUN_TIME));
}

int parallel__sample(struct trial *trial, u64 duration, const char *time, struct result *result)
{
	__cleanup(samples__exit) struct samples rounds = {};
	struct event_result *cost, *alone;
	int err = run_rounds(trial, duration, &rounds);

	if (err)
		return err;
	alone = result__add(result, one_cpu_time.name, one_cpu_time.unit, SOURCE_TEST_RUN);
	cost = result__find(result, time);
	*alone = take(*cost, *alone);
	alone->event = take(cost->event, alone->event);
	cost->floor = alone->floor;
	cost->overhead = alone->overhead;
	take_samples(cost, &rounds);
	if (!is_counted(cost))
		doubts__add(
			&result->doubts, DOUBT_NOISE,
			"the CPUs were too busy to run %s at the same time; measure again, or use 'bench --emulate --cpus'",
			result->name);
	return 0;
}
