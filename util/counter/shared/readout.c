// SPDX-License-Identifier: GPL-2.0-only
/* Reads the shared counts. That takes no lock: it flushes each CPU and copies the sums. */
#include "base/clock.h"
#include "base/log.h"
#include "counter/shared/accounts.h"
#include "counter/shared/cgroup_sums.h"
#include "counter/shared/shared.h"

/* A task is charged with up to 2,000 instructions more each time it runs, which is 1% of this. */
#define SHORT_RUN_USEC 200
#define SHORT_RUNS_MIN 100

#define LOCK_TIMEOUT NSEC_PER_SEC

size_t shared_set__nr_tallies(const struct shared_set *shared)
{
	const struct target *target = shared->set.target;

	if (shared->kind == FOLLOWER_TASKS)
		return target->tasks.threads.nr;
	return MAX(target->cgroups.all.nr, 1) * target->cpus.nr;
}

static void update(struct shared_set *shared, size_t first, const struct shared_sums *sums,
		   size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		shared->unseen_now += sums[i].unseen;
	for_each_counter(&shared->set, counter) {
		struct shared_counter *priv = counter->priv;

		for (size_t i = 0; i < nr; i++)
			tally__update(&priv->tallies[first + i], &sums[i], priv->slot);
	}
}

static void update_threads(struct shared_set *shared)
{
	size_t nr = shared_set__nr_tallies(shared);
	__free struct shared_sums *sums = xcalloc(nr, sizeof(*sums));
	u32 dropped = accounts__read(&shared->follower.objects, shared->follower.number, sums, nr);

	update(shared, 0, sums, nr);
	if (dropped != shared->dropped)
		pr_warn("the counts are too low: some new tasks were not followed, since shared "
			"counters have room for %d at a time" HINT
			"count their cgroup, or drop --bpf-counters and :b",
			SHARED_TASKS);
}

/* @cgroup may be none, and then the CPUs count as a whole. */
static int update_cpus(struct shared_set *shared, const struct cgroup *cgroup)
{
	const struct shared_objects *objects = &shared->follower.objects;
	__free struct shared_sums *sums = xcalloc(objects->nr_cpus, sizeof(*sums));
	int err = 0;

	if (cgroup && cgroup->fd >= 0) {
		err = cgroup_sums__read(&shared->follower.objects,
					shared->cgroup_ids[cgroup->subject->id], sums);
	} else {
		for (int cpu = 0; cpu < objects->nr_cpus; cpu++)
			shared_sums__add(&sums[cpu], &objects->cpus[cpu].sums, 1);
	}
	update(shared, cgroup ? (size_t)cgroup->subject->id * objects->nr_cpus : 0, sums,
	       objects->nr_cpus);
	return err;
}

/* Takes the last counts of the cgroup that had the name, and goes on with the one that has it now. */
static int follow_new_cgroup(struct shared_set *shared, const struct cgroup *cgroup, u64 *watched)
{
	struct follower *follower = &shared->follower;
	const struct cpus *cpus = &shared->set.target->cpus;
	int err = first_of(update_cpus(shared, cgroup),
			   cgroup_sums__watch(&follower->objects, follower->number, cgroup));

	if (err)
		return err;
	cgroup_sums__unwatch(&follower->objects, take(*watched, cgroup->id), follower->number);
	for_each_cpu(cpus, cpu)
		err = err ?: shared_objects__flush(&follower->objects, cpu);
	for_each_counter(&shared->set, counter) {
		struct shared_counter *priv = counter->priv;

		for (int cpu = 0; cpu < cpus->nr; cpu++)
			priv->tallies[cgroup->subject->id * cpus->nr + cpu].started = false;
	}
	return err ?: update_cpus(shared, cgroup);
}

int shared_set__follow_new_cgroups(struct shared_set *shared)
{
	const struct registry *registry = &shared->follower.registry;
	int err = 0;

	vec__for_each(&shared->set.target->cgroups.all, cgroup) {
		u64 *watched = &shared->cgroup_ids[cgroup->subject->id];

		if (err || *watched == cgroup->id)
			continue;
		if (registry__lock(registry, LOCK_TIMEOUT)) {
			pr_warn("the counts of the cgroup '%s' are too low: another session has kept the shared counters locked",
				cgroup->subject->name);
			return 0;
		}
		err = follow_new_cgroup(shared, cgroup, watched);
		registry__unlock(registry);
	}
	return err;
}

static int update_cgroups(struct shared_set *shared)
{
	u32 too_deep = shared_load(shared->follower.objects.state->too_deep);
	int err = 0;

	vec__for_each(&shared->set.target->cgroups.all, cgroup)
		err = err ?: update_cpus(shared, cgroup);
	if (!shared->started)
		shared->too_deep = too_deep;
	if (too_deep != shared->too_deep)
		pr_warn("the counts may be too low: shared counters credit a task to no cgroup that "
			"is more than %d levels above it" HINT "drop --bpf-counters and :b",
			SHARED_CGROUP_DEPTH);
	return err;
}

/* Where tracepoints can be preempted, the kernel skips a program that is open on that CPU. */
static void check_misses(struct shared_set *shared)
{
	static const enum shared_object progs[] = { PROG_FORK, PROG_EXEC, PROG_END };
	u64 misses = 0;

	for (size_t i = 0; i < ARRAY_SIZE(progs); i++) {
		struct prog_stats stats;

		if (!prog__stats(shared->follower.objects.fds[progs[i]], &stats))
			misses += stats.skipped;
	}
	if (!shared->started)
		shared->misses = misses;
	if (misses != shared->misses)
		pr_warn("the counts may be off: the kernel has kept a fork, exec or exit on this "
			"machine from the programs that share counters");
}

int shared_set__snapshot(struct counter_set *set)
{
	struct shared_set *shared = to_shared_set(set);
	const struct shared_objects *objects = &shared->follower.objects;
	int err = 0;

	shared->unseen_now = 0;
	for_each_cpu(&set->target->cpus, cpu) {
		err = err ?: shared_objects__flush(objects, cpu);
		shared->ever_readable |= shared_objects__readable(objects, cpu);
	}
	if (shared->kind == FOLLOWER_TASKS) {
		update_threads(shared);
		check_misses(shared);
	} else if (!err) {
		err = shared->kind == FOLLOWER_CGROUPS ? update_cgroups(shared) :
							 update_cpus(shared, NULL);
	}
	if (!shared->started)
		shared->unseen = shared->unseen_now;
	if (!err && shared->unseen_now != shared->unseen)
		pr_warn("the counts may be off: the kernel has kept some context switches of these "
			"tasks from the programs that share counters" HINT
			"some sandboxes do; drop --bpf-counters and :b for exact counts");
	shared->started = true;
	return err;
}

static void add_reading(struct bpf_counter *counter, struct readings *readings,
			struct subject *subject, int cpu, size_t at)
{
	const struct shared_counter *priv = counter->priv;
	const struct tally *tally = &priv->tallies[at];
	struct reading *reading = readings__add(readings, subject, cpu, counter->evsel->info.index);
	bool counted = to_shared_set(counter->set)->ever_readable >> priv->slot & 1;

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

/* Whether the shared programs' own work adds to @evsel. It adds no faults or switches. */
static bool counts_sharing(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->parts[0].attr;

	return event_info__is_clock(&evsel->info) ||
	       (attr->type != PERF_TYPE_SOFTWARE && !attr->exclude_kernel);
}

/* The @nr tallies from @first on make up one row. */
static void note_short_runs(const struct bpf_counter *counter, size_t first, size_t nr)
{
	const struct shared_counter *priv = counter->priv;
	u64 switches = 0, time = 0;

	for (size_t i = first; i < first + nr; i++) {
		switches += priv->tallies[i].switches;
		time += priv->tallies[i].enabled;
	}
	if (switches >= SHORT_RUNS_MIN && time / switches < SHORT_RUN_USEC * NSEC_PER_USEC &&
	    counts_sharing(counter->evsel))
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

int shared_set__read(struct bpf_counter *counter, struct readings *readings)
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
