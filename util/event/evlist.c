// SPDX-License-Identifier: GPL-2.0-only
#include "event/evlist.h"

#include "base/log.h"

int evlist__add(struct evlist *evlist, struct evsel *evsel)
{
	if (evlist->evsels.nr == EVLIST_MAX_EVENTS) {
		evsel__free(evsel);
		return pr_err(-E2BIG, "too many events: the limit is %d", EVLIST_MAX_EVENTS);
	}
	evsel->info.index = (int)evlist->evsels.nr;
	*vec__push(&evlist->evsels) = evsel;
	return 0;
}

int evlist__add_defaults(struct evlist *evlist, const char *text)
{
	size_t first = evlist->evsels.nr;
	int err = evlist__parse(evlist, text);

	for (size_t i = first; i < evlist->evsels.nr; i++)
		evlist__at(evlist, i)->optional = true;
	return err;
}

static int add_implicit(struct evlist *evlist, u64 id, const char *name)
{
	int err;

	if (evlist__find(evlist, id))
		return 0;
	err = evlist__parse(evlist, name);
	if (!err)
		evlist__find(evlist, id)->info.implicit = true;
	return err;
}

int evlist__add_run_stats(struct evlist *evlist)
{
	return first_of(add_implicit(evlist, TOOL_EVENT(RUN_CNT), "run_cnt"),
			add_implicit(evlist, TOOL_EVENT(RUN_TIME), "run_time"));
}

struct evsel *evlist__find(const struct evlist *evlist, u64 id)
{
	evlist__for_each(evlist, evsel) {
		if (evsel->info.id == id)
			return evsel;
	}
	return NULL;
}

void evlist__exit(struct evlist *evlist)
{
	vec__for_each(&evlist->evsels, evsel)
		evsel__free(*evsel);
	vec__free(&evlist->evsels);
}
