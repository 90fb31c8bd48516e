/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of a measurement, and perf's syntax for them. */
#ifndef EVENT_EVLIST_H
#define EVENT_EVLIST_H

#include "base/vec.h"
#include "event/evsel.h"

#define EVLIST_MAX_TEXT	  4096
#define EVLIST_MAX_EVENTS 1024

/* A zeroed evlist is empty. */
struct evlist {
	VEC(struct evsel *) evsels;
};

#define evlist__for_each(evlist, evsel)                                  \
	for (struct evsel *evsel = evlist__at(evlist, 0); evsel != NULL; \
	     evsel = evlist__at(evlist, evsel->info.index + 1))

static inline struct evsel *evlist__at(const struct evlist *evlist, size_t index)
{
	return index < evlist->evsels.nr ? evlist->evsels.items[index] : NULL;
}

/* Appends the events of @text, such as "cycles:k,{instructions,branches}". */
int evlist__parse(struct evlist *evlist, const char *text);

/* Appends events that the user did not name; the machine may lack them without a note. */
int evlist__add_defaults(struct evlist *evlist, const char *text);

/* Makes sure that the list has run_cnt and run_time, as implicit events if need be. */
int evlist__add_run_stats(struct evlist *evlist);

/* Takes @evsel over, also if it fails. */
int evlist__add(struct evlist *evlist, struct evsel *evsel);

struct evsel *evlist__find(const struct evlist *evlist, u64 id);
void evlist__exit(struct evlist *evlist);

#endif
