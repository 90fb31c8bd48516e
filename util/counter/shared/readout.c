// SPDX-License-Identifier: GPL-2.0-only
/* Reading the hub: no lock, and no more work than a flush of each CPU and a copy of the sums. */
#include <bpf/bpf.h>

#include "base/clock.h"
#include "base/log.h"
#include "counter/shared/accounts.h"
#include "counter/shared/cgroup_sums.h"
#include "counter/shared/follower.h"

/* A task is charged with up to 2,000 instructions more each time it runs, which is 1% of this. */
#define SHORT_RUN_USEC 200
#define SHORT_RUNS_MIN 100

size_t follower__nr_tallies(const struct follower *follower)
{
	const struct target *target = follower->set.target;

	if (follower->kind == HUB_SEAT_TASKS)
		return target->tasks.threads.nr;
	return MAX(target->cgroups.all.nr, 1) * target->cpus.nr;
}

static void update(struct follower *follower, size_t first, const struct hub_sums *sums, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		follower->unseen_now += sums[i].unseen;
	for_each_counter(&follower->set, counter) {
		struct shared_counter *shared = counter->priv;

		for (size_t i = 0; i < nr; i++)
			tally__update(&shared->tallies[first + i], &sums[i], shared->slot);
	}
}

static void update_threads(struct follower *follower)
{
	size_t nr = follower__nr_tallies(follower);
	__free struct hub_sums *sums = xcalloc(nr, sizeof(*sums));
	u32 dropped = accounts__read(&follower->seat, sums, nr);

	update(follower, 0, sums, nr);
	if (dropped != follower->dropped)
		pr_warn("the counts are too low: some new tasks were not followed, since shared "
			"counters have room for %d at a time" HINT
			"count their cgroup, or drop --bpf-counters and :b",
			HUB_TASKS);
}

/* @cgroup may be none, and then the CPUs count as a whole. */
static int update_cpus(struct follower *follower, const struct cgroup *cgroup)
{
	const struct hub *hub = &follower->seat.hub;
	__free struct hub_sums *sums = xcalloc(hub->nr_cpus, sizeof(*sums));
	int err = 0;

	if (cgroup && cgroup->fd >= 0) {
		err = cgroup_sums__read(&follower->seat, cgroup, sums);
	} else {
		for (int cpu = 0; cpu < hub->nr_cpus; cpu++)
			hub_sums__add(&sums[cpu], &hub->cpus[cpu].sums, 1);
	}
	update(follower, cgroup ? (size_t)cgroup->subject->id * hub->nr_cpus : 0, sums,
	       hub->nr_cpus);
	return err;
}

static int update_cgroups(struct follower *follower)
{
	u32 too_deep = shared_load(follower->seat.hub.state->too_deep);
	int err = 0;

	vec__for_each(&follower->set.target->cgroups.all, cgroup)
		err = err ?: update_cpus(follower, cgroup);
	if (!follower->started)
		follower->too_deep = too_deep;
	if (too_deep != follower->too_deep)
		pr_warn("the counts may be too low: shared counters credit a task to no cgroup that "
			"is more than %d levels above it" HINT "drop --bpf-counters and :b",
			HUB_CGROUP_DEPTH);
	return err;
}

/* Where tracepoints can be preempted, the kernel skips a program that is open on that CPU. */
static void check_misses(struct follower *follower)
{
	static const enum hub_object progs[] = { PROG_FORK, PROG_EXEC, PROG_END };
	u64 misses = 0;

	for (size_t i = 0; i < ARRAY_SIZE(progs); i++) {
		struct bpf_prog_info info = {};
		u32 len = sizeof(info);

		if (!bpf_obj_get_info_by_fd(follower->seat.hub.fds[progs[i]], &info, &len))
			misses += info.recursion_misses;
	}
	if (!follower->started)
		follower->misses = misses;
	if (misses != follower->misses)
		pr_warn("the counts may be off: the kernel has kept a fork, exec or exit on this "
			"machine from the programs that share counters");
}

int follower__snapshot(struct counter_set *set)
{
	struct follower *follower = to_follower(set);
	const struct hub *hub = &follower->seat.hub;
	int err = 0;

	follower->unseen_now = 0;
	for_each_cpu(&set->target->cpus, cpu) {
		err = err ?: hub__flush(hub, cpu);
		follower->ever_readable |= hub__readable(hub, cpu);
	}
	if (follower->kind == HUB_SEAT_TASKS) {
		update_threads(follower);
		check_misses(follower);
	} else if (!err) {
		err = follower->kind == HUB_SEAT_CGROUPS ? update_cgroups(follower) :
							   update_cpus(follower, NULL);
	}
	if (!follower->started)
		follower->unseen = follower->unseen_now;
	if (!err && follower->unseen_now != follower->unseen)
		pr_warn("the counts may be off: the kernel has kept some context switches of these "
			"tasks from the programs that share counters" HINT
			"some sandboxes do; drop --bpf-counters and :b for exact counts");
	follower->started = true;
	return err;
}

static void add_reading(struct bpf_counter *counter, struct readings *readings,
			struct subject *subject, int cpu, size_t at)
{
	const struct shared_counter *shared = counter->priv;
	const struct tally *tally = &shared->tallies[at];
	struct reading *reading = readings__add(readings, subject, cpu, counter->evsel->info.index);
	bool counted = to_follower(counter->set)->ever_readable >> shared->slot & 1;

	reading->counts.value = tally->value;
	reading->counts.enabled = tally->enabled;
	reading->counts.running = counted ? tally->running : 0;
}

static void add_cpus(struct bpf_counter *counter, struct readings *readings,
		     struct subject *subject, size_t first)
{
	const struct cpus *cpus = &counter->set->target->cpus;

	for (int cpu = 0; cpu < cpus->nr; cpu++) {
		if (cpus->at[cpu].seen && evsel__part_on(counter->evsel, cpu) >= 0)
			add_reading(counter, readings, subject, cpu, first + cpu);
	}
}

/* Faults, switches and the like are no more for the work that the hub does. */
static bool counts_the_hub(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->parts[0].attr;

	return event_info__is_clock(&evsel->info) ||
	       (attr->type != PERF_TYPE_SOFTWARE && !attr->exclude_kernel);
}

/* The @nr tallies from @first on make up one row. */
static void note_short_runs(const struct bpf_counter *counter, size_t first, size_t nr)
{
	const struct shared_counter *shared = counter->priv;
	u64 switches = 0, time = 0;

	for (size_t i = first; i < first + nr; i++) {
		switches += shared->tallies[i].switches;
		time += shared->tallies[i].enabled;
	}
	if (switches >= SHORT_RUNS_MIN && time / switches < SHORT_RUN_USEC * NSEC_PER_USEC &&
	    counts_the_hub(counter->evsel))
		pr_note("some tasks run for less than %d us at a time, so their clocks and kernel "
			"counts can be over 1%% too high: sharing adds its own work at each switch" HINT
			"count hardware events with :u, or drop --bpf-counters and :b",
			SHORT_RUN_USEC);
}

static void add_threads(struct bpf_counter *counter, struct readings *readings)
{
	const struct target *target = counter->set->target;
	size_t nr = target->tasks.threads.nr, per_row = target->config->per_subject ? 1 : nr;

	for (size_t i = 0; i < nr; i++)
		add_reading(counter, readings, target->tasks.threads.items[i], -1, i);
	for (size_t i = 0; i < nr; i += per_row)
		note_short_runs(counter, i, per_row);
}

static void add_cgroup(struct bpf_counter *counter, struct readings *readings,
		       const struct cgroup *cgroup)
{
	size_t nr = counter->set->target->cpus.nr, first = cgroup->subject->id * nr;

	add_cpus(counter, readings, cgroup->subject, first);
	if (cgroup->fd >= 0)
		note_short_runs(counter, first, nr);
}

int follower__read(struct bpf_counter *counter, struct readings *readings)
{
	const struct target *target = counter->set->target;

	if (target->kind == TARGET_CPUS)
		add_cpus(counter, readings, target->whole, 0);
	add_threads(counter, readings);
	vec__for_each(&target->cgroups.all, cgroup) {
		if (cgroups__counts(&target->cgroups, cgroup, counter->evsel->info.index))
			add_cgroup(counter, readings, cgroup);
	}
	return 0;
}
