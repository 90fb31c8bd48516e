// SPDX-License-Identifier: GPL-2.0-only
#include "event/catalog.h"

#include "base/log.h"
#include "event/check.h"
#include "event/evlist.h"
#include "event/generic.h"
#include "event/parse.h"
#include "event/pmu.h"
#include "event/tracepoint.h"
#include "event/vendor.h"

struct walk {
	bool countable_only;
	void (*visit)(const struct catalog_entry *entry, void *ctx);
	void *ctx;
};

static bool opens(struct evsel *evsel, int part)
{
	struct event_site site = event_site(part, -1, 0);
	__close int fd = -1;

	if (evsel->class == EVSEL_UNCORE && evsel->parts[0].cpus)
		site = event_site(0, perf_cpu_map__cpu(evsel->parts[0].cpus, 0).cpu, -1);
	fd = evsel__try(evsel, &site);
	/* The kernel looks at privileges first, and at the event only if those suffice. */
	if (fd == -EACCES && evsel->class == EVSEL_CORE) {
		modifiers__apply("u", evsel);
		fd = evsel__try(evsel, &site);
	}
	if (fd == -EACCES || fd == -EPERM)
		return evsel->class != EVSEL_CORE || pmu__nr_cores();
	return fd >= 0;
}

bool event_catalog__can_count(const char *name)
{
	__cleanup(evlist__exit) struct evlist evlist = {};
	struct evsel *evsel;
	int err;

	log__redirect(log__discard, NULL);
	err = evlist__parse(&evlist, name);
	log__redirect(NULL, NULL);
	evsel = err ? NULL : evlist__at(&evlist, 0);
	for (int part = 0; evsel && part < evsel->nr_parts; part++) {
		if (opens(evsel, part))
			return true;
	}
	return evsel && evsel->class == EVSEL_TOOL && !evsel->info.unsupported;
}

static void offer(const struct walk *walk, const struct catalog_entry *entry)
{
	if (!walk->countable_only || event_catalog__can_count(entry->name))
		walk->visit(entry, walk->ctx);
}

static void visit_generic(const struct generic_event *event, void *walk)
{
	const char *kind = "tool";

	if (event->type == PERF_TYPE_HARDWARE || event->type == EVENT_TYPE_EMULATED)
		kind = "hardware";
	else if (event->type == PERF_TYPE_HW_CACHE)
		kind = "cache";
	else if (event->type == PERF_TYPE_SOFTWARE)
		kind = "software";
	offer(walk, &(struct catalog_entry){ event->name, event->alias, kind, NULL });
}

static void visit_sysfs(const struct pmu *pmu, const char *event, void *walk)
{
	__free char *name = xasprintf("%s/%s/", pmu->name, event);

	offer(walk, &(struct catalog_entry){ name, NULL, "pmu", NULL });
}

static void visit_vendor(const char *name, const char *description, void *walk)
{
	offer(walk, &(struct catalog_entry){ name, NULL, "vendor", description });
}

/* We do not try to open tracepoints: there are thousands, and closing each waits for RCU. */
static int visit_tracepoint(const char *system, const char *event, void *ctx)
{
	__free char *name = xasprintf("%s:%s", system, event);
	const struct walk *walk = ctx;

	walk->visit(&(struct catalog_entry){ name, NULL, "tracepoint", NULL }, walk->ctx);
	return 0;
}

void event_catalog__for_each(bool countable_only,
			     void (*visit)(const struct catalog_entry *entry, void *ctx), void *ctx)
{
	struct walk walk = { countable_only, visit, ctx };

	generic_event__for_each(visit_generic, &walk);
	for (int i = 0; i < pmu__nr(); i++)
		pmu__for_each_event(pmu__at(i), visit_sysfs, &walk);
	if (pmu__nr_cores())
		vendor_event__for_each(visit_vendor, &walk);
	tracepoint__for_each("*", "*", visit_tracepoint, &walk);
}
