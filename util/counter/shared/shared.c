// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sessions that want the same event share one counter on each CPU, which is called its leader. At
 * each context switch, a BPF program adds what the counters have gained to the outgoing task's
 * account. A session is a follower: it says which tasks, cgroups or CPUs it watches, and reads their
 * sums (readout.c). This file joins the other sessions, follows a leader for each event, and opens
 * the counters that a leader lacks on our CPUs.
 */
#include "counter/shared/shared.h"

#include "base/clock.h"
#include "base/log.h"
#include "counter/shared/accounts.h"
#include "counter/shared/cgroup_sums.h"
#include "counter/shared/leaders.h"
#include "event/check.h"

#define REFRESH_PERIOD (100 * NSEC_PER_MSEC)
#define RETRY_PERIOD   NSEC_PER_SEC

/* The counters of a leader that has just ended stay on the PMU for a grace period. */
#define GRACE_TRIES    10
#define GRACE_NAP_USEC 20000

/*
 * Whether it may fire in the middle of a context switch. The kernel then counts it for no task, or
 * for one that it chooses by rules of its own.
 */
static bool may_fire_in_switch(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->parts[0].attr;

	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

bool shared__accepts(const struct evsel *evsel, const struct target *target)
{
	if (target->kind == TARGET_PROGS) {
		pr_note("counters are not shared with -b: the probes read counters of their own");
		return false;
	}
	if (evsel->class == EVSEL_TOOL || evsel->info.unsupported)
		return false;
	if (evsel->leader->parts[0].attr.exclusive) {
		pr_note("%s is not shared: with :e it wants the PMU to itself", evsel->info.name);
		return false;
	}
	if (evsel->filter)
		return false;
	/* Neither kind takes one of a CPU's counters. */
	return target->kind == TARGET_CPUS ||
	       (evsel->class != EVSEL_UNCORE && !may_fire_in_switch(evsel));
}

static int shared__load(struct bpf_counter *counter)
{
	struct shared_counter *priv = xcalloc(1, sizeof(*priv));
	struct counter_set *set = counter->set;

	if (set->counters.nr == 1)
		follower__init(&to_shared_set(set)->follower);
	priv->fds = xcalloc(set->target->cpus.nr, sizeof(int));
	memset(priv->fds, -1, set->target->cpus.nr * sizeof(int));
	counter->priv = priv;
	set->refresh_period = REFRESH_PERIOD;
	return 0;
}

static int shared__install_pe(struct bpf_counter *counter, const struct opened_event *event)
{
	struct shared_set *shared = to_shared_set(counter->set);
	struct shared_counter *priv = counter->priv;
	__close int fd = event->fd;
	int err = leaders__install(&shared->follower.objects, priv->slot, event->cpu, fd);

	if (err == -EBUSY)
		shared->crowded |= 1U << priv->slot;
	if (err)
		return err == -EBUSY ? 0 : err;
	close_fd(&priv->fds[event->cpu]);
	priv->fds[event->cpu] = take_fd(fd);
	return 0;
}

/* Our slots that should have a counter on @cpu, and had none that worked at the last reading. */
static u32 missing_on(struct shared_set *shared, int cpu)
{
	u32 slots = 0;

	for_each_counter(&shared->set, counter) {
		const struct shared_counter *priv = counter->priv;

		slots |= (u32)(evsel__part_on(counter->evsel, cpu) >= 0) << priv->slot;
	}
	return slots & ~shared_objects__readable(&shared->follower.objects, cpu);
}

/*
 * The programs take no difference across a failed read. So the first flush, in which the read fails,
 * separates the old counter from the new one, and the second takes the new one's first reading.
 */
static int complete_cpu(struct shared_set *shared, int cpu)
{
	const struct shared_objects *objects = &shared->follower.objects;
	int err = shared_objects__flush(objects, cpu);
	u32 missing = missing_on(shared, cpu);

	if (!missing)
		return err;
	for_each_counter(&shared->set, counter) {
		u32 bit = 1U << ((struct shared_counter *)counter->priv)->slot;

		/* Two events can have one key and different CPUs, and so share a slot. */
		if (evsel__part_on(counter->evsel, cpu) < 0)
			continue;
		if (!err && missing & bit)
			err = counter__open_pinned(counter, cpu);
		missing &= ~bit;
	}
	return err ?: shared_objects__flush(objects, cpu);
}

/* Gives our leaders the counters that they lack on our CPUs. The caller has the lock. */
static int complete_leaders(struct shared_set *shared)
{
	int err = 0;

	shared->crowded = 0;
	for_each_cpu(&shared->set.target->cpus, cpu) {
		err = err ?: complete_cpu(shared, cpu);
		shared->ever_readable |= shared_objects__readable(&shared->follower.objects, cpu);
	}
	shared->retry_at = shared->crowded ? clock__now() + RETRY_PERIOD : 0;
	return err;
}

static void note_crowding(struct shared_set *shared)
{
	for_each_counter(&shared->set, counter) {
		if (shared->crowded >> ((struct shared_counter *)counter->priv)->slot & 1)
			pr_note("%s is not counted while no counter is free: shared events are "
				"pinned, and do not take turns" HINT
				"share fewer events, or stop the other users of pinned events",
				counter->evsel->info.name);
	}
}

/* The programs expect a counter on such a CPU, and we cannot tell which to open. */
static void warn_of_unknown_kinds(struct shared_set *shared)
{
	for_each_counter(&shared->set, counter) {
		const struct shared_counter *priv = counter->priv;
		const struct evsel *evsel = counter->evsel;

		for_each_cpu(&shared->set.target->cpus, cpu) {
			if (evsel->class == EVSEL_CORE && evsel__part_on(evsel, cpu) < 0 &&
			    shared_load(shared->follower.objects.cpus[cpu].slots) >> priv->slot & 1)
				pr_warn("%s is not counted on CPU %d: it was offline at the start, "
					"and its kind of core is unknown" HINT "start again",
					evsel->info.name, cpu);
		}
	}
}

static int follow_leaders(struct shared_set *shared)
{
	int err;

	for_each_counter(&shared->set, counter) {
		struct shared_counter *priv = counter->priv;
		int slot = leaders__follow(&shared->follower.objects, shared->follower.number,
					   counter->evsel, &shared->set.target->cpus);

		if (slot < 0)
			return slot;
		priv->slot = slot;
		priv->tallies = xcalloc(shared_set__nr_tallies(shared), sizeof(struct tally));
	}
	for (int i = 0; !(err = complete_leaders(shared)) && shared->crowded && i < GRACE_TRIES;
	     i++)
		usleep(GRACE_NAP_USEC);
	note_crowding(shared);
	warn_of_unknown_kinds(shared);
	return err;
}

static int watch_target(struct shared_set *shared)
{
	const struct target *target = shared->set.target;
	struct follower *follower = &shared->follower;
	size_t nr_threads = target->tasks.threads.nr;
	__free struct shared_sums *ignored = NULL;
	int err = 0;

	shared->cgroup_ids = xcalloc(target->cgroups.all.nr, sizeof(*shared->cgroup_ids));
	vec__for_each(&target->cgroups.all, cgroup) {
		shared->cgroup_ids[cgroup->subject->id] = cgroup->id;
		if (!err && cgroup->fd >= 0)
			err = cgroup_sums__watch(&follower->objects, follower->number, cgroup);
	}
	if (shared->kind != FOLLOWER_TASKS)
		return err;

	err = accounts__watch(&follower->objects, follower->number, &target->tasks,
			      !target->config->no_inherit,
			      target->kind == TARGET_COMMAND && !shared->set.config->delayed);
	ignored = xcalloc(nr_threads, sizeof(*ignored));
	shared->dropped = accounts__read(&follower->objects, follower->number, ignored, nr_threads);
	return err;
}

/* The programs would find no task in a cgroup that the kernel keeps no perf_event state for. */
static int check_cgroups(struct counter_set *set)
{
	const struct evsel *evsel = set->counters.items[0].evsel;
	struct event_site site = counter__first_site(evsel, set->target);

	vec__for_each(&set->target->cgroups.all, cgroup) {
		__close int fd = -1;

		site.cgroup_fd = cgroup->fd;
		fd = site.part < 0 ? -ENODEV : evsel__open(evsel, &site);
		if (fd < 0 && fd != -ENODEV && cgroup__exists(cgroup))
			return evsel__open_error(evsel, &site, fd);
	}
	return 0;
}

static char *describe(const struct target *target)
{
	const struct target_config *config = target->config;

	if (target->kind == TARGET_CGROUPS)
		return xasprintf("cgroup(s) %s", config->cgroups ?: config->each_cgroup);
	return xasprintf("%s%s", target->kind == TARGET_COMMAND ? "command " : "", target->title);
}

static int shared__prepare(struct counter_set *set)
{
	struct shared_set *shared = to_shared_set(set);
	const struct target *target = set->target;
	__free char *watches = describe(target);
	int err = check_cgroups(set);

	if (target->kind == TARGET_CPUS)
		shared->kind = FOLLOWER_CPUS;
	else if (target->kind == TARGET_CGROUPS)
		shared->kind = FOLLOWER_CGROUPS;
	else
		shared->kind = FOLLOWER_TASKS;
	if (!err)
		err = follower__join(&shared->follower, set->config->registry, target->cpus.nr,
				     shared->kind, watches);
	/* In this order, the flushes for the leaders also show each CPU what we watch. */
	if (!err)
		err = watch_target(shared) ?: follow_leaders(shared);
	registry__unlock(&shared->follower.registry);
	return err;
}

static int shared__refresh(struct counter_set *set)
{
	struct shared_set *shared = to_shared_set(set);
	struct registry *registry = &shared->follower.registry;
	bool incomplete = false;
	int err = shared_set__follow_new_cgroups(shared);

	if (err)
		return err;
	follower__tidy(&shared->follower);
	for_each_cpu(&set->target->cpus, cpu) {
		if (set->target->cpus.at[cpu].arrived) {
			pr_note("CPU %d has come online; the time until it has its counters shows "
				"as not measured",
				cpu);
			warn_of_unknown_kinds(shared);
			shared->retry_at = 0;
		}
		incomplete |= missing_on(shared, cpu) != 0;
	}
	/* If another session has the lock, the gap grows until the next poll, and still shows. */
	if (!incomplete || clock__now() < shared->retry_at || registry__lock(registry, 0))
		return 0;
	err = complete_leaders(shared);
	registry__unlock(registry);
	note_crowding(shared);
	return err;
}

static void shared__free(struct counter_set *set)
{
	struct shared_set *shared = to_shared_set(set);
	u32 unused = follower__leave(&shared->follower);

	for_each_counter(set, counter) {
		struct shared_counter *priv = counter->priv;

		for (int cpu = 0; cpu < set->target->cpus.nr; cpu++) {
			/* The map frees it after a grace period, but the next run needs it now. */
			if (priv->fds[cpu] >= 0 && unused >> priv->slot & 1)
				event_fd__disable(priv->fds[cpu]);
			close_fd(&priv->fds[cpu]);
		}
		free(priv->fds);
		free(priv->tallies);
		free(priv);
	}
	free(shared->cgroup_ids);
	follower__exit(&shared->follower);
}

/* Shared counters run all the time, so there is nothing to enable or disable. */
const struct counter_backend shared_backend = {
	.name = "leader/follower",
	.ops = {
		.load = shared__load,
		.read = shared_set__read,
		.install_pe = shared__install_pe,
	},
	.set_size = sizeof(struct shared_set),
	.prepare = shared__prepare,
	.refresh = shared__refresh,
	.snapshot = shared_set__snapshot,
	.free = shared__free,
};
