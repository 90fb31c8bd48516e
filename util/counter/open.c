// SPDX-License-Identifier: GPL-2.0-only
/* Opens the events of a counter set, and hands them to its backend. */
#include "base/log.h"
#include "counter/bpf_counter.h"
#include "event/check.h"

static bool follows_tasks(const struct target *target)
{
	return target->kind == TARGET_COMMAND || target->kind == TARGET_TASKS;
}

static int check_on_tasks(struct evsel *evsel, const struct target *target)
{
	struct event_site site = event_site(0, -1, 0);

	/* Any thread will do that is still there, and for all of the machine's, we ourselves. */
	vec__for_each(&target->tasks.threads, thread) {
		if (!target->config->system_wide && !site.pid &&
		    !tasks__thread_exited((*thread)->id))
			site.pid = (int)(*thread)->id;
	}
	return evsel__check(evsel, &site);
}

struct event_site counter__first_site(const struct evsel *evsel, const struct target *target)
{
	struct event_site site = event_site(-1, -1, -1);

	for_each_cpu(&target->cpus, cpu) {
		if (site.part < 0)
			site = event_site(evsel__part_on(evsel, cpu), cpu, -1);
	}
	return site;
}

int counter__check_event(struct evsel *evsel, const struct target *target)
{
	struct event_site site = counter__first_site(evsel, target);
	int err;

	if (follows_tasks(target))
		return check_on_tasks(evsel, target);
	err = site.part < 0 ? 0 : evsel__check(evsel, &site);
	/* The cost of a run is scaled from the cores that have the event, as if it had taken turns. */
	if (target->kind == TARGET_PROGS && evsel->nr_parts > 1)
		evsel->info.core_pmu = 0;
	if (err || evsel->info.unsupported || counter__first_site(evsel, target).part >= 0)
		return err;
	evsel->info.unsupported = true;
	pr_note("%s is not supported on the chosen CPUs", evsel->info.name);
	return 0;
}

/* Sysfs lists only the online CPUs of each kind, and we read it once. */
static bool is_of_unknown_kind(const struct evsel *evsel, int cpu)
{
	for (int i = 0; i < evsel->nr_parts; i++) {
		if (perf_cpu_map__has(evsel->parts[i].cpus, (struct perf_cpu){ cpu }))
			return false;
	}
	return evsel->nr_parts > 1;
}

/* Opens each event that applies at @site, as a member of its group where groups are kept. */
static int open_at(struct counter_set *set, struct event_site site, struct subject *subject,
		   const struct cgroup *cgroup)
{
	const struct evsel *group = NULL;
	int group_fd = -1, part = site.part;

	for_each_counter(set, counter) {
		const struct evsel *evsel = counter->evsel;
		struct opened_event event = { .cpu = site.cpu, .subject = subject };
		bool member = set->scope == OPEN_ON_TARGET && evsel->leader == group;
		int err;

		event.part = site.part = part < 0 ? evsel__part_on(evsel, site.cpu) : part;
		if (event.part < 0 && is_of_unknown_kind(evsel, site.cpu))
			pr_warn("hardware events are not counted on CPU %d: it was offline at the "
				"start, and its kind of core is unknown" HINT "start again",
				site.cpu);
		if (event.part < 0 || event.part >= evsel->nr_parts ||
		    evsel->parts[event.part].absent)
			continue;
		if (cgroup && !cgroups__counts(&set->target->cgroups, cgroup, evsel->info.index))
			continue;

		site.group_fd = member ? group_fd : -1;
		event.fd = evsel__open(evsel, &site);
		/* The task, the CPU or the cgroup has gone since we looked. */
		if (event.fd == -ESRCH || (event.fd == -ENODEV && site.cpu >= 0) ||
		    (event.fd < 0 && cgroup && !cgroup__exists(cgroup)))
			return 0;
		if (event.fd < 0)
			return evsel__open_error(evsel, &site, event.fd);
		if (!member) {
			group = evsel->leader;
			group_fd = event.fd;
		}
		err = set->backend->ops.install_pe(counter, &event);
		if (err)
			return err;
	}
	return 0;
}

/* With @all it opens everything, and otherwise only the events of cgroups that were made again. */
static int open_on_cpu(struct counter_set *set, int cpu, bool all)
{
	const struct target *target = set->target;
	struct event_site site = event_site(-1, cpu, -1);
	int err = 0;

	site.pinned = set->scope == OPEN_ON_CPUS;
	if (set->scope == OPEN_ON_CPUS || target->kind == TARGET_CPUS)
		return all ? open_at(set, site, target->whole, NULL) : 0;

	vec__for_each(&target->cgroups.all, cgroup) {
		/* Linux 6.12 starts a cgroup's clock when a CPU enters it, and none ever enters the root. */
		site.cgroup_fd = cgroup__is_root(cgroup) ? -1 : cgroup->fd;
		if (!err && (all || cgroup->arrived))
			err = open_at(set, site, cgroup->subject, cgroup);
	}
	return err;
}

int counter__open_pinned(struct bpf_counter *counter, int cpu)
{
	struct event_site site = event_site(evsel__part_on(counter->evsel, cpu), cpu, -1);
	struct opened_event event = { .cpu = cpu, .part = site.part };

	site.pinned = true;
	event.subject = counter->set->target->whole;
	event.fd = evsel__open(counter->evsel, &site);
	if (event.fd < 0)
		return event.fd == -ENODEV ? 0 : evsel__open_error(counter->evsel, &site, event.fd);
	return counter->set->backend->ops.install_pe(counter, &event);
}

static int open_on_task(struct counter_set *set, struct subject *thread)
{
	const struct target *target = set->target;
	struct event_site site = event_site(-1, -1, (int)thread->id);
	int err = 0;

	site.inherit = !target->config->no_inherit;
	site.enable_on_exec = target->kind == TARGET_COMMAND && !set->config->delayed;
	for (site.part = 0; site.part < EVSEL_MAX_PARTS && !err; site.part++)
		err = open_at(set, site, thread, NULL);
	return err;
}

int counter_set__open_events(struct counter_set *set, bool first)
{
	const struct target *target = set->target;
	int err = 0;

	if (set->scope == OPEN_NOTHING)
		return 0;
	if (set->scope == OPEN_ON_TARGET && follows_tasks(target)) {
		if (!first)
			return 0;
		vec__for_each(&target->tasks.threads, thread)
			err = err ?: open_on_task(set, *thread);
		return err;
	}
	for_each_cpu(&target->cpus, cpu)
		err = err ?: open_on_cpu(set, cpu, first || target->cpus.at[cpu].arrived);
	return err;
}
