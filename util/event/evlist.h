/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of a measurement. */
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

#define evlist__for_each(evlist, it)                               \
	for (struct evsel *it = evlist__at(evlist, 0); it != NULL; \
	     it = evlist__at(evlist, it->info.index + 1))

static inline struct evsel *evlist__at(const struct evlist *evlist, size_t index)
{
	return index < evlist->evsels.nr ? evlist->evsels.items[index] : NULL;
}

/* Takes @evsel over, also if it fails. */
int evlist__add(struct evlist *evlist, struct evsel *evsel);

struct evsel *evlist__find(const struct evlist *evlist, u64 id);
void evlist__exit(struct evlist *evlist);

/* parse.c: appends the events of @text, such as "cycles:k,{instructions,branches}". */
int evlist__parse(struct evlist *evlist, const char *text);

/* Appends events that the user did not name; the machine may lack them without a note. */
int evlist__add_defaults(struct evlist *evlist, const char *text);

/* Makes sure that the list has run_cnt and run_time, as implicit events if need be. */
int evlist__add_run_stats(struct evlist *evlist, bool with_time);

/* adjust.c: gives @filter to the events from @first on, in addition to any that they have. */
int evlist__filter(struct evlist *evlist, size_t first, const char *filter);

/* Counts every event at the privilege @levels only, which are modifiers such as "u". */
void evlist__restrict(struct evlist *evlist, const char *levels);

/* Replaces each event that sums several kinds of core by one event for each kind. */
int evlist__unmerge(struct evlist *evlist);

/* Makes @evsel, under its own name, stand for the time that BPF programs run. */
void evsel__count_run_time(struct evsel *evsel);

/* Under --emulate: the emulator counts its hardware events, and any other is an error. */
int evlist__emulate(struct evlist *evlist);

/* Breaks up each weak group that does not fit on the PMU. */
void evlist__break_weak_groups(struct evlist *evlist);

#endif
