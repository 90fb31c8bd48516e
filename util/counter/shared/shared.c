// SPDX-License-Identifier: GPL-2.0-only
#include "counter/shared/shared.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "counter/open.h"
#include "counter/shared/accounts.h"
#include "counter/shared/cgroup_sums.h"
#include "counter/shared/follower.h"
#include "counter/shared/leaders.h"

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
	/* Neither kind takes one of a CPU's counters. */
	return target->kind == TARGET_CPUS ||
	       (evsel->class != EVSEL_UNCORE && !may_fire_in_switch(evsel));
}

static int shared__load(struct bpf_counter *counter)
{
	struct shared_counter *shared = xcalloc(1, sizeof(*shared));
	struct counter_set *set = counter->set;

	if (set->counters.nr == 1)
		seat__init(&to_follower(set)->seat);
	shared->fds = xcalloc(set->target->cpus.nr, sizeof(int));
	memset(shared->fds, -1, set->target->cpus.nr * sizeof(int));
	counter->priv = shared;
	set->refresh_period = REFRESH_PERIOD;
	return 0;
}

static int shared__install_pe(struct bpf_counter *counter, const struct opened_event *event)
{
	struct follower *follower = to_follower(counter->set);
	struct shared_counter *shared = counter->priv;
	__close int fd = event->fd;
	int err = leaders__install(&follower->seat.hub, shared->slot, event->cpu, fd);

	if (err == -EBUSY)
		follower->crowded |= 1U << shared->slot;
	if (err)
		return err == -EBUSY ? 0 : err;
	close_fd(&shared->fds[event->cpu]);
	shared->fds[event->cpu] = take_fd(fd);
	return 0;
}

/* Our slots that should have a counter on @cpu, and had none that worked at the last reading. */
static u32 missing_on(struct follower *follower, int cpu)
{
	u32 slots = 0;

	for_each_counter(&follower->set, counter) {
		const struct shared_counter *shared = counter->priv;

		slots |= (u32)(evsel__part_on(counter->evsel, cpu) >= 0) << shared->slot;
	}
	return slots & ~hub__readable(&follower->seat.hub, cpu);
}

/*
 * The hub takes no difference across a reading that failed. So a flush that fails parts the old
 * counter from the new, and one after that starts the new.
 */
static int complete_cpu(struct follower *follower, int cpu)
{
	const struct hub *hub = &follower->seat.hub;
	int err = hub__flush(hub, cpu);
	u32 missing = missing_on(follower, cpu);

	if (!missing)
		return err;
	for_each_counter(&follower->set, counter) {
		u32 bit = 1U << ((struct shared_counter *)counter->priv)->slot;

		if (!err && missing & bit)
			err = counter__open_pinned(counter, cpu);
		missing &= ~bit;
	}
	return err ?: hub__flush(hub, cpu);
}

/* Gives our leaders the counters that they lack on our CPUs. The caller has the lock. */
static int complete_leaders(struct follower *follower)
{
	int err = 0;

	follower->crowded = 0;
	for_each_cpu(&follower->set.target->cpus, cpu) {
		err = err ?: complete_cpu(follower, cpu);
		follower->ever_readable |= hub__readable(&follower->seat.hub, cpu);
	}
	follower->retry_at = follower->crowded ? clock__now() + RETRY_PERIOD : 0;
	return err;
}

static void note_crowding(struct follower *follower)
{
	for_each_counter(&follower->set, counter) {
		if (follower->crowded >> ((struct shared_counter *)counter->priv)->slot & 1)
			pr_note("%s is not counted while no counter is free: shared events are "
				"pinned, and do not take turns" HINT
				"share fewer events, or stop the other users of pinned events",
				counter->evsel->info.name);
	}
}

/* The hub expects a counter on such a CPU, and we cannot tell which to open. */
static void warn_of_unknown_kinds(struct follower *follower)
{
	for_each_counter(&follower->set, counter) {
		const struct shared_counter *shared = counter->priv;
		const struct evsel *evsel = counter->evsel;

		for_each_cpu(&follower->set.target->cpus, cpu) {
			if (evsel->class == EVSEL_CORE && evsel__part_on(evsel, cpu) < 0 &&
			    shared_load(follower->seat.hub.cpus[cpu].slots) >> shared->slot & 1)
				pr_warn("%s is not counted on CPU %d: it was offline at the start, "
					"and its kind of core is unknown" HINT "start again",
					evsel->info.name, cpu);
		}
	}
}

static int follow_leaders(struct follower *follower)
{
	int err;

	for_each_counter(&follower->set, counter) {
		struct shared_counter *shared = counter->priv;
		int slot = leaders__follow(&follower->seat, counter->evsel,
					   &follower->set.target->cpus);

		if (slot < 0)
			return slot;
		shared->slot = slot;
		shared->tallies = xcalloc(follower__nr_tallies(follower), sizeof(struct tally));
	}
	for (int i = 0; !(err = complete_leaders(follower)) && follower->crowded; i++) {
		if (i == GRACE_TRIES)
			break;
		usleep(GRACE_NAP_USEC);
	}
	note_crowding(follower);
	warn_of_unknown_kinds(follower);
	return err;
}

static int watch_target(struct follower *follower)
{
	const struct target *target = follower->set.target;
	size_t nr_threads = target->tasks.threads.nr;
	__free struct hub_sums *ignored = NULL;
	int err = 0;

	vec__for_each(&target->cgroups.all, cgroup)
		err = err ?: cgroup->fd < 0 ? 0 : cgroup_sums__watch(&follower->seat, cgroup);
	if (follower->kind != HUB_SEAT_TASKS)
		return err;

	err = accounts__watch(&follower->seat, &target->tasks, !target->config->no_inherit,
			      target->kind == TARGET_COMMAND && !follower->set.config->delayed);
	ignored = xcalloc(nr_threads, sizeof(*ignored));
	follower->dropped = accounts__read(&follower->seat, ignored, nr_threads);
	return err;
}

/* The hub would find no task in a cgroup that the kernel keeps no perf_event state for. */
static int check_cgroups(struct counter_set *set)
{
	const struct evsel *evsel = set->counters.items[0]->evsel;
	struct event_site site = event_site(-1, -1, -1);

	for_each_cpu(&set->target->cpus, cpu) {
		if (site.part < 0)
			site = event_site(evsel__part_on(evsel, cpu), cpu, -1);
	}
	vec__for_each(&set->target->cgroups.all, cgroup) {
		__close int fd = -1;

		site.cgroup_fd = cgroup->fd;
		fd = site.part < 0 ? -ENODEV : evsel__open(evsel, &site);
		if (fd < 0 && fd != -ENODEV)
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
	struct follower *follower = to_follower(set);
	const struct target *target = set->target;
	__free char *watches = describe(target);
	int err = check_cgroups(set);

	follower->kind = target->kind == TARGET_CPUS	? HUB_SEAT_CPUS :
			 target->kind == TARGET_CGROUPS ? HUB_SEAT_CGROUPS :
							  HUB_SEAT_TASKS;
	if (!err)
		err = seat__take(&follower->seat, set->config->registry, target->cpus.nr,
				 follower->kind, watches);
	/* In this order, the flushes for the leaders also show each CPU what we watch. */
	if (!err)
		err = watch_target(follower) ?: follow_leaders(follower);
	registry__unlock(&follower->seat.registry);
	return err;
}

static int shared__refresh(struct counter_set *set)
{
	struct follower *follower = to_follower(set);
	struct registry *registry = &follower->seat.registry;
	bool incomplete = false;
	int err;

	seat__tidy(&follower->seat);
	for_each_cpu(&set->target->cpus, cpu) {
		if (set->target->cpus.at[cpu].arrived) {
			pr_note("CPU %d has come online; the time until it has its counters shows "
				"as not measured",
				cpu);
			warn_of_unknown_kinds(follower);
			follower->retry_at = 0;
		}
		incomplete |= missing_on(follower, cpu) != 0;
	}
	/* If another session has the lock, the gap grows by a tick, and still shows. */
	if (!incomplete || clock__now() < follower->retry_at || registry__lock(registry, 0))
		return 0;
	err = complete_leaders(follower);
	registry__unlock(registry);
	note_crowding(follower);
	return err;
}

static void shared__free(struct counter_set *set)
{
	struct follower *follower = to_follower(set);
	u32 unused = seat__leave(&follower->seat);

	for_each_counter(set, counter) {
		struct shared_counter *shared = counter->priv;

		for (int cpu = 0; cpu < set->target->cpus.nr; cpu++) {
			/* The hub lets go only after a grace period; the next run needs it now. */
			if (shared->fds[cpu] >= 0 && unused >> shared->slot & 1)
				event_fd__disable(shared->fds[cpu]);
			close_fd(&shared->fds[cpu]);
		}
		free(shared->fds);
		free(shared->tallies);
		free(shared);
	}
	seat__exit(&follower->seat);
}

/* Shared counters run all the time, so there is nothing to enable or disable. */
const struct counter_backend shared_backend = {
	.name = "leader/follower",
	.ops = {
		.load = shared__load,
		.read = follower__read,
		.install_pe = shared__install_pe,
	},
	.set_size = sizeof(struct follower),
	.prepare = shared__prepare,
	.refresh = shared__refresh,
	.snapshot = follower__snapshot,
	.free = shared__free,
};
