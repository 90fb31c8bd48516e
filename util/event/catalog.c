// SPDX-License-Identifier: GPL-2.0-only
#include "event/catalog.h"

#include "base/log.h"
#include "event/check.h"
#include "event/evlist.h"
#include "event/generic.h"
#include "event/pmu.h"
#include "event/tracepoint.h"
#include "event/vendor.h"

struct walk {
	bool countable_only;
	event_visit_t visit;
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

static void offer(const struct event_name *event, void *ctx)
{
	const struct walk *walk = ctx;

	if (!walk->countable_only || event_catalog__can_count(event->name))
		walk->visit(event, walk->ctx);
}

/* We do not try to open tracepoints: there are thousands, and closing each waits for RCU. */
static int visit_tracepoint(const char *system, const char *event, void *ctx)
{
	__free char *name = xasprintf("%s:%s", system, event);
	const struct walk *walk = ctx;

	walk->visit(&(struct event_name){ name, .kind = "tracepoint" }, walk->ctx);
	return 0;
}

void event_catalog__for_each(bool countable_only, event_visit_t visit, void *ctx)
{
	struct walk walk = { countable_only, visit, ctx };

	generic_event__for_each(offer, &walk);
	pmu__for_each_event(offer, &walk);
	if (pmu__nr_cores())
		vendor_event__for_each(offer, &walk);
	tracepoint__for_each("*", "*", visit_tracepoint, &walk);
}
