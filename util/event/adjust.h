/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf's options and the W modifier do to a list of events that has been parsed. */
#ifndef EVENT_ADJUST_H
#define EVENT_ADJUST_H

#include "event/evlist.h"

/* Gives @filter to the events from @first on, in addition to any that they have. */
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
