// SPDX-License-Identifier: GPL-2.0-only
/* What perf's options and the W modifier do to a list of events that has been parsed. */
#include "event/evlist.h"

#include "base/log.h"
#include "base/text.h"
#include "model/emulated_event.h"
#include "event/pmu.h"

int evlist__filter(struct evlist *evlist, size_t first, const char *filter)
{
	for (size_t i = first; i < evlist->evsels.nr; i++) {
		struct evsel *evsel = evlist__at(evlist, i);

		if (evsel->parts[0].attr.type != PERF_TYPE_TRACEPOINT)
			return pr_err(-EINVAL,
				      "--filter is for tracepoints, and %s is none" HINT
				      "it applies to all events of the -e before it",
				      evsel->info.name);
		if (evsel->filter)
			free(take(evsel->filter, xasprintf("(%s) && (%s)", evsel->filter, filter)));
		else
			evsel->filter = xstrdup(filter);
	}
	return 0;
}

void evlist__restrict(struct evlist *evlist, const char *levels)
{
	evlist__for_each(evlist, evsel)
		modifiers__apply(levels, evsel);
}

/* As perf names it: cycles:u becomes cpu_core/cycles/u, and cpu/event=1/ cpu_core/event=1/. */
static char *name_on_core(const char *name, const struct pmu *core)
{
	int len = (int)strcspn(name, ":/");

	if (text__after(name, "cpu/"))
		return xasprintf("%s%s", core->name, name + len);
	if (name[len] == '/')
		return xasprintf("%s/%.*s%s%s", core->name, len, name,
				 name[len + 1] == '/' ? "" : ",", name + len + 1);
	return xasprintf("%s/%.*s/%s", core->name, len, name, name + len + !!name[len]);
}

/* Keeps only the part that counts on @core. Returns whether there is one. */
static bool narrow_to_core(struct evsel *evsel, const struct pmu *core)
{
	int kept = evsel__part_on(evsel, perf_cpu_map__cpu(core->cpus, 0).cpu);
	__free char *name = name_on_core(evsel->info.name, core);

	if (kept < 0)
		return false;
	for (int i = 0; i < evsel->nr_parts; i++) {
		if (i != kept)
			perf_cpu_map__put(evsel->parts[i].cpus);
	}
	evsel->parts[0] = evsel->parts[kept];
	evsel->nr_parts = 1;
	evsel->info.core_pmu = core->type;
	evsel__set_name(evsel, name);
	return true;
}

/* Copies, as a group, the members of @group that sum kinds of core, or without @core the others. */
static int copy_members(struct evlist *into, const struct evlist *from, const struct evsel *group,
			const struct pmu *core)
{
	struct evsel *leader = NULL;
	int err = 0;

	evlist__for_each(from, evsel) {
		__cleanup(evsel__free_p) struct evsel *copy = NULL;

		if (err || evsel->leader != group || (evsel->nr_parts > 1) != !!core)
			continue;
		copy = evsel__clone(evsel);
		if (core && !narrow_to_core(copy, core))
			continue;
		copy->leader = leader = leader ?: copy;
		err = evlist__add(into, take_ptr(copy));
	}
	return err;
}

int evlist__unmerge(struct evlist *evlist)
{
	__cleanup(evlist__exit) struct evlist merged = take(*evlist, (struct evlist){});
	int err = 0;

	evlist__for_each(&merged, group) {
		for (int kind = 0; kind < pmu__nr_cores() && !err; kind++)
			err = copy_members(evlist, &merged, group, pmu__core(kind));
		err = err ?: copy_members(evlist, &merged, group, NULL);
	}
	return err;
}

/* Tries the events of @group on ourselves, pinned, so that busy counters show too. */
static bool group_fits(const struct evlist *evlist, const struct evsel *group, int part)
{
	struct event_site site = event_site(part, -1, 0);
	struct event_count count;
	VEC(int) fds = {};
	int err = 0;

	site.pinned = true;
	evlist__for_each(evlist, evsel) {
		if (err || evsel->leader != group || evsel->class == EVSEL_TOOL ||
		    evsel->info.unsupported || part >= evsel->nr_parts || evsel->parts[part].absent)
			continue;
		err = evsel__open(evsel, &site);
		*vec__push(&fds) = err;
		err = MIN(err, 0);
		site.group_fd = fds.items[0];
	}
	if (!err && fds.nr)
		err = event_fd__enable(site.group_fd) ?: event_fd__read(site.group_fd, &count);
	vec__exit_all(&fds, close_fd);
	return !err;
}

void evlist__break_weak_groups(struct evlist *evlist)
{
	evlist__for_each(evlist, group) {
		bool weak = false, fits = true;

		evlist__for_each(evlist, evsel)
			weak |= evsel != group && evsel->leader == group &&
				(evsel->weak || group->weak);
		for (int part = 0; weak && part < group->nr_parts; part++)
			fits &= group_fits(evlist, group, part);
		if (fits)
			continue;
		pr_note("the weak group of %s does not fit on the PMU, so its events take turns",
			group->info.name);
		evlist__for_each(evlist, evsel) {
			if (evsel->leader == group)
				evsel->leader = evsel;
		}
	}
}

/* It is no longer opened. */
static void make_tool_event(struct evsel *evsel)
{
	evsel->class = EVSEL_TOOL;
	evsel->leader = evsel;
	while (evsel->nr_parts)
		perf_cpu_map__put(evsel->parts[--evsel->nr_parts].cpus);
}

void evsel__count_run_time(struct evsel *evsel)
{
	make_tool_event(evsel);
	evsel->info.id = TOOL_EVENT(RUN_TIME);
}

int evlist__emulate(struct evlist *evlist)
{
	evlist__for_each(evlist, evsel) {
		if (evsel->info.id == CACHE_TRANSFERS_EVENT)
			evsel->info.unsupported = false;
		if (evsel->class != EVSEL_CORE && evsel->class != EVSEL_UNCORE)
			continue;
		if (emulated_event__find(&evsel->info) < 0)
			return emulated_event__refuse(evsel->info.name);
		evsel->info.estimated =
			emulated_event__is_estimate(emulated_event__find(&evsel->info));
		make_tool_event(evsel);
	}
	evlist__for_each(evlist, evsel) {
		if (evsel->leader->class == EVSEL_TOOL)
			evsel->leader = evsel;
	}
	return 0;
}
