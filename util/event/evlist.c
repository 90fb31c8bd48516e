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
	vec__free_all(&evlist->evsels, evsel__free);
}
