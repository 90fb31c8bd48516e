// SPDX-License-Identifier: GPL-2.0-only
#include "counter/counters.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/privilege.h"
#include "counter/shared/shared.h"
#include "model/doubts.h"

#define REFRESH_PERIOD (100 * NSEC_PER_MSEC)

/* The profiler chooses its programs before the run statistics take the rest. */
static const struct counter_backend *const backends[] = {
	&emulator_backend, &profiler_backend,	&run_stats_backend,
	&shared_backend,   &perf_event_backend, &tool_backend,
};

struct counters {
	const struct counter_config *config;
	struct target *target;
	struct counter_set *sets[ARRAY_SIZE(backends)]; /* NULL for a backend that has no evsel */
	u64 enabled_at; /* 0 once the first thorough check is done */
};

#define for_each_set(counters, set)                                                         \
	for (struct counter_set *const *set##_at = (counters)->sets, *set;                  \
	     set##_at < (counters)->sets + ARRAY_SIZE(backends) && (set = *set##_at, true); \
	     set##_at++)                                                                    \
		if (!set) {                                                                 \
		} else

/* Calls an operation if the backend has it. */
#define set_op(set, op) ((set)->backend->op ? (set)->backend->op(set) : 0)
#define counter_op(counter, op) \
	((counter)->set->backend->ops.op ? (counter)->set->backend->ops.op(counter) : 0)

static int add_counter(struct counters *counters, const struct counter_backend *backend,
		       struct evsel *evsel)
{
	struct counter_set **set = counters->sets;
	struct bpf_counter *counter;

	while (backends[set - counters->sets] != backend)
		set++;
	if (!*set) {
		*set = xcalloc(1, backend->set_size);
		(*set)->backend = backend;
		(*set)->config = counters->config;
		(*set)->target = counters->target;
	}
	counter = vec__push(&(*set)->counters);
	counter->evsel = evsel;
	counter->set = *set;
	pr_debug("%s goes to the %s backend", evsel->info.name, backend->name);
	return backend->ops.load(counter);
}

static int check_event(struct evsel *evsel, const struct target *target)
{
	const char *name = evsel->info.name;

	if (event_info__is_run_stat(&evsel->info) && target->kind != TARGET_PROGS)
		return pr_err(-EINVAL, "%s is an event of BPF programs" HINT "choose one with -b",
			      name);
	if (evsel->class == EVSEL_TOOL || evsel->info.unsupported)
		return 0;
	if (target->kind == TARGET_PROGS && evsel->class == EVSEL_UNCORE) {
		evsel->info.unsupported = true;
		pr_note("%s is not supported for a program: it belongs to a package or device",
			name);
		return 0;
	}
	if (target->kind == TARGET_PROGS && evsel->parts[0].attr.exclude_kernel)
		pr_doubt(NULL, DOUBT_OTHER,
			 "%s leaves out the kernel, which is where BPF programs run", name);
	if (target->kind == TARGET_PROGS)
		evsel__exclude_guest(evsel);
	return counter__check_event(evsel, target);
}

static bool is_emulated(const struct counters *counters, const struct evsel *evsel)
{
	return counters->config->emulated &&
	       emulator__counts(evsel, counters->target->kind == TARGET_PROGS);
}

/* Probes cost more than the kernel's own statistics, and are used only for what those lack. */
static bool needs_probes(const struct counters *counters, const struct evlist *evlist)
{
	evlist__for_each(evlist, evsel) {
		if (evsel->class != EVSEL_TOOL && !evsel->info.unsupported)
			return true;
	}
	return counters->config->hist || counters->target->config->func ||
	       target__needs_cpus(counters->target);
}

static int route(struct counters *counters, struct evsel *evsel, bool probes)
{
	bool shared = (counters->config->shared || evsel->shared || evsel->leader->shared) &&
		      shared__accepts(evsel, counters->target);

	if (evsel->info.unsupported)
		return 0;
	if (is_emulated(counters, evsel))
		return add_counter(counters, &emulator_backend, evsel);
	if (event_info__is_run_stat(&evsel->info))
		return first_of(probes ? add_counter(counters, &profiler_backend, evsel) : 0,
				add_counter(counters, &run_stats_backend, evsel));
	if (evsel->class == EVSEL_TOOL)
		return add_counter(counters, &tool_backend, evsel);
	if (counters->target->kind == TARGET_PROGS)
		return add_counter(counters, &profiler_backend, evsel);
	return add_counter(counters, shared ? &shared_backend : &perf_event_backend, evsel);
}

int counters__open(struct counters **result, const struct counter_config *config,
		   struct evlist *evlist, struct target *target)
{
	struct counters *counters = xcalloc(1, sizeof(*counters));
	bool probes;
	int err = 0;

	*result = counters;
	counters->config = config;
	counters->target = target;
	privilege__raise_fd_limit();

	evlist__for_each(evlist, evsel) {
		if (!err && !is_emulated(counters, evsel))
			err = check_event(evsel, target);
	}
	if (!err)
		evlist__break_weak_groups(evlist);
	probes = needs_probes(counters, evlist);
	evlist__for_each(evlist, evsel)
		err = err ?: route(counters, evsel, probes);
	for_each_set(counters, set)
		err = first_of(err, set_op(set, prepare), counter_set__open_events(set, true));
	return err;
}

int counters__enable(struct counters *counters)
{
	struct target *target = counters->target;
	int err = 0;

	/* Programs may have been loaded during the delay. */
	if (counters->config->delayed && target->kind == TARGET_PROGS)
		err = target__refresh_progs(target);
	for_each_set(counters, set)
		err = err ?: set_op(set, start);
	if (!err)
		target__check(counters->target, false);
	counters->enabled_at = clock__now();
	for_each_set(counters, set) {
		for_each_counter(set, counter)
			err = err ?: counter_op(counter, enable);
	}
	return err;
}

/* The thorough check opens every map. A short measurement makes do with the one at its end. */
static bool thorough_check_is_due(struct counters *counters)
{
	if (!counters->enabled_at || clock__now() - counters->enabled_at < REFRESH_PERIOD / 2)
		return false;
	counters->enabled_at = 0;
	return true;
}

int counters__refresh(struct counters *counters)
{
	int err = target__refresh(counters->target);

	for_each_set(counters, set)
		err = first_of(err, counter_set__open_events(set, false), set_op(set, refresh));
	if (!err)
		target__check(counters->target, thorough_check_is_due(counters));
	return err;
}

u64 counters__refresh_period(const struct counters *counters)
{
	u64 period = counters->target->kind == TARGET_COMMAND ? 0 : REFRESH_PERIOD;

	for_each_set(counters, set) {
		if (set->refresh_period && (!period || set->refresh_period < period))
			period = set->refresh_period;
	}
	return period;
}

/* The time before a new cgroup was found belongs to no CPU that we know of. */
static void add_gaps(const struct bpf_counter *counter, struct readings *readings)
{
	const struct cgroups *cgroups = &counter->set->target->cgroups;
	const struct evsel *evsel = counter->evsel;

	vec__for_each(&cgroups->all, cgroup) {
		struct reading *gap;

		if (!cgroup->missed || evsel->class == EVSEL_TOOL ||
		    !cgroups__counts(cgroups, cgroup, evsel->info.index))
			continue;
		gap = readings__add(readings, cgroup->subject, -1, evsel->info.index);
		gap->counts.enabled = cgroup->missed;
		gap->explained = true;
	}
}

int counters__read(struct counters *counters, struct readings *readings, bool last)
{
	int err = 0;

	if (last)
		cgroups__refresh(&counters->target->cgroups, true);
	for_each_set(counters, set) {
		err = err ?: set_op(set, snapshot);
		if (!last)
			continue;
		for_each_counter(set, counter)
			err = err ?: counter_op(counter, disable);
	}
	for_each_set(counters, set) {
		for_each_counter(set, counter) {
			err = err ?: set->backend->ops.read(counter, readings);
			add_gaps(counter, readings);
		}
	}

	/* The last runs of the programs that are gone have now been handed on. */
	for_each_set(counters, set) {
		if (set->backend->forget)
			set->backend->forget(set);
	}
	progs__prune(&counters->target->progs);
	return err;
}

void counters__finish(struct counters *counters)
{
	target__check(counters->target, true);
	for_each_set(counters, set) {
		if (set->backend->finish)
			set->backend->finish(set);
	}
}

void counters__free(struct counters *counters)
{
	if (!counters)
		return;
	for_each_set(counters, set) {
		for_each_counter(set, counter) {
			if (set->backend->ops.destroy)
				set->backend->ops.destroy(counter);
		}
		if (set->backend->free)
			set->backend->free(set);
		vec__free(&set->counters);
		free(set);
	}
	free(counters);
}
