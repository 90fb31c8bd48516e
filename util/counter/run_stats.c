// SPDX-License-Identifier: GPL-2.0-only
/*
 * run_cnt and run_time from the kernel's run statistics, for the programs that have no probes.
 * The statistics are on while we hold an fd, and so go off however we exit.
 */
#include <bpf/bpf.h>

#include "base/clock.h"
#include "base/fd_batch.h"
#include "base/log.h"
#include "counter/bpf_counter.h"
#include "kernel/stats_overhead.h"

/*
 * Holding a program's fd lets us read its last runs after its owner has unloaded it. We let go at
 * every reading to see whether it survives, but two sessions would keep it alive for each other,
 * so an open-ended one does not hold a program that has been idle for this long.
 */
#define HOLD_IDLE      (2 * NSEC_PER_SEC)
#define RELEASE_PERIOD (1100 * NSEC_PER_MSEC) /* so that -I 1000 does it in passing */

struct counted_prog {
	struct prog *prog;
	int fd; /* -1 while it is not held */
	struct prog_stats first;
	struct prog_stats latest;
	double overhead; /* in the time since ->first */
	u64 active_at;
	bool has_run;
	enum prog_caller caller; /* known once it has run */
};

struct run_stats {
	struct counter_set set;
	int stats_fd;
	u64 started_at; /* on CLOCK_BOOTTIME, as load times are; 0 until the statistics are on */
	u64 released_at;
	struct stats_overhead overhead;
	struct kernel_types types; /* kept only until the end of a reading */
	VEC(struct counted_prog) progs;
};

static struct run_stats *to_run_stats(struct counter_set *set)
{
	return container_of(set, struct run_stats, set);
}

static int run_stats__load(struct bpf_counter *counter)
{
	to_run_stats(counter->set)->stats_fd = -1;
	return 0;
}

static int switch_on(struct run_stats *stats)
{
	if (stats->started_at)
		return 0;
	stats->stats_fd = bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (stats->stats_fd < 0)
		return pr_err(system_error(stats->stats_fd),
			      "cannot switch the kernel's run statistics on: %m" HINT
			      "that takes CAP_SYS_ADMIN, and Linux 5.8 or later");
	stats->started_at = clock__read(CLOCK_BOOTTIME);
	if (!stats->set.config->raw)
		stats_overhead__of_run(&stats->overhead, CALLER_KERNEL);
	return 0;
}

static int read_stats(struct run_stats *stats, struct counted_prog *counted, u64 now)
{
	u64 before = counted->latest.runs;
	int err = prog__stats(counted->fd, &counted->latest);

	if (err || counted->latest.runs == before)
		return err ? prog__access_error(err) : 0;
	counted->active_at = now;
	if (stats->set.config->raw)
		return 0;
	if (!counted->has_run)
		counted->caller = prog__caller(counted->fd, &stats->types);
	counted->has_run = true;
	counted->overhead += stats_overhead__of_run(&stats->overhead, counted->caller) *
			     (double)(counted->latest.runs - before);
	return 0;
}

static int sample(struct run_stats *stats, struct counted_prog *counted, u64 now,
		  struct fd_batch *idle)
{
	struct prog *prog = counted->prog;
	bool was_held = counted->fd >= 0;
	int err = was_held ? read_stats(stats, counted, now) : 0;

	if (err || prog__state(prog)->gone)
		return err;
	close_fd(&counted->fd);
	counted->fd = prog__open(prog->subject->id);
	if (counted->fd == -ENOENT) {
		prog__state(prog)->gone = true;
		if (!progs__expects_unload(&stats->set.target->progs, prog))
			pr_note(PROG_FMT " has been unloaded%s", PROG_ARGS(prog),
				was_held ? "" : "; any runs since the last interval are missing");
		else if (!was_held)
			pr_note("an idle program has been unloaded; of such programs, any runs since "
				"the last interval are missing");
		return 0;
	}
	if (counted->fd < 0)
		return prog__access_error(counted->fd);

	err = was_held ? 0 : read_stats(stats, counted, now);
	if (stats->set.config->open_ended && now - counted->active_at > HOLD_IDLE)
		fd_batch__close(idle, &counted->fd);
	return err;
}

/* The statistics are neither by CPU nor by function, and are not kept for every program. */
static bool is_unmeasurable(const struct target *target, const struct prog *prog)
{
	return cpus__restricted(&target->cpus) || target->config->func || prog->offloaded ||
	       prog->type == BPF_PROG_TYPE_EXT;
}

static void explain(const struct target *target, const struct prog *prog)
{
	if (cpus__restricted(&target->cpus))
		pr_warn("without probes, runs on the chosen CPUs cannot be told from others, and "
			"are not counted" HINT "leave out -C to count them on all CPUs");
	else if (target->config->func)
		pr_warn("without probes, the runs of one function are not counted" HINT
			"leave out --func to count the whole program");
	else if (prog->offloaded)
		pr_note(PROG_FMT " runs on a network card, and is not counted", PROG_ARGS(prog));
	else if (prog->type == BPF_PROG_TYPE_EXT)
		pr_note(PROG_FMT " is not counted: the run statistics charge a replacement to the "
				 "program that it extends" HINT
				 "probes can measure it; ask for an event such as cpu-clock",
			PROG_ARGS(prog));
	else if (target->config->grouping != CPUS_TOGETHER)
		pr_note("without probes, runs are counted for all CPUs together");
}

static int add_prog(struct run_stats *stats, struct prog *prog)
{
	__cleanup(fd_batch__flush) struct fd_batch idle = {};
	struct counted_prog *counted;
	int err = switch_on(stats);

	if (err)
		return err;
	explain(stats->set.target, prog);
	prog__state(prog)->method = PROG_BY_RUN_STATS;
	counted = vec__push(&stats->progs);
	*counted = (struct counted_prog){ .prog = prog, .fd = -1 };
	/* One of many that has always been idle is not worth two more system calls a reading. */
	if (prog__state(prog)->late || !progs__is_all(&stats->set.target->progs))
		counted->active_at = clock__now();

	err = sample(stats, counted, clock__now(), &idle);
	/* All runs of a program that is younger than the statistics are ours to count. */
	if (prog->load_time < stats->started_at) {
		counted->first = counted->latest;
		counted->overhead = 0;
		if (stats->released_at)
			pr_note(PROG_FMT
				" is counted from now on; any runs in up to 0.1 s before are missing",
				PROG_ARGS(prog));
	}
	return err;
}

static int add_new_progs(struct counter_set *set)
{
	int err = 0;

	vec__for_each(&set->target->progs.all, prog) {
		enum prog_method method = prog__state(*prog)->method;

		if (!err && (method == PROG_UNCLAIMED || method == PROG_UNPROBED))
			err = add_prog(to_run_stats(set), *prog);
	}
	return err;
}

/*
 * Runs are counted only while the statistics are on, so they cannot wait for a first program. But
 * they make probes more expensive, and a session that has those goes without them while it can.
 */
static int run_stats__start(struct counter_set *set)
{
	int err = add_new_progs(set);

	if (vec__any(&set->target->progs.all, prog, prog__state(*prog)->method == PROG_PROBED))
		return err;
	return err ?: switch_on(to_run_stats(set));
}

static int sample_all(struct run_stats *stats, bool only_held)
{
	__cleanup(fd_batch__flush) struct fd_batch idle = {};
	int err = 0;

	stats->released_at = clock__now();
	vec__for_each(&stats->progs, counted) {
		if (!err && (!only_held || counted->fd >= 0))
			err = sample(stats, counted, stats->released_at, &idle);
	}
	kernel_types__exit(&stats->types);
	return err;
}

static int run_stats__refresh(struct counter_set *set)
{
	struct run_stats *stats = to_run_stats(set);
	int err = add_new_progs(set);

	stats_overhead__refine(&stats->overhead);
	if (!err && clock__now() - stats->released_at > RELEASE_PERIOD)
		err = sample_all(stats, true);
	return err;
}

static int run_stats__snapshot(struct counter_set *set)
{
	return sample_all(to_run_stats(set), false);
}

static int run_stats__read(struct bpf_counter *counter, struct readings *readings)
{
	const struct run_stats *stats = to_run_stats(counter->set);
	const struct event_info *event = &counter->evsel->info;

	vec__for_each(&stats->progs, counted) {
		struct reading *reading = readings__add(readings, counted->prog->subject, -1,
							event->index);
		u64 runs = counted->latest.runs - counted->first.runs;
		struct counts *counts = &reading->counts;

		reading->source = SOURCE_RUN_STATS;
		reading->unmeasurable = is_unmeasurable(stats->set.target, counted->prog);
		counts->enabled = counts->running = runs;
		if (event->id == TOOL_EVENT(RUN_CNT)) {
			counts->value = runs;
			counts->skipped = counted->latest.skipped - counted->first.skipped;
		} else {
			counts->value = counted->latest.time - counted->first.time;
			counts->overhead = counted->overhead;
		}
	}
	return 0;
}

static void run_stats__forget(struct counter_set *set)
{
	struct run_stats *stats = to_run_stats(set);

	vec__remove_if(&stats->progs, counted, prog__state(counted->prog)->gone);
}

static void run_stats__free(struct counter_set *set)
{
	struct run_stats *stats = to_run_stats(set);

	vec__for_each(&stats->progs, counted)
		close_fd(&counted->fd);
	vec__free(&stats->progs);
	kernel_types__exit(&stats->types);
	stats_overhead__exit(&stats->overhead);
	close_fd(&stats->stats_fd);
}

const struct counter_backend run_stats_backend = {
	.name = "run_stats",
	.ops = {
		.load = run_stats__load,
		.read = run_stats__read,
	},
	.set_size = sizeof(struct run_stats),
	.start = run_stats__start,
	.refresh = run_stats__refresh,
	.snapshot = run_stats__snapshot,
	.forget = run_stats__forget,
	.free = run_stats__free,
};
