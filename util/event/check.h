/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out whether an event can be opened, and tells the user why not. */
#ifndef EVENT_CHECK_H
#define EVENT_CHECK_H

#include "event/evsel.h"

/*
 * Tries the event at @site before it is counted. One that the machine lacks is marked as
 * unsupported, with a note. Where only user space may be counted it becomes EVENT:u, with a note.
 * On a hybrid CPU it is tried on each kind of core, and counted on those that have it.
 */
int evsel__check(struct evsel *evsel, const struct event_site *site);

/* Like evsel__open(), but if the kernel knows the event by another type, it becomes that one. */
int evsel__try(struct evsel *evsel, const struct event_site *site);

/* Debian's and Ubuntu's levels of kernel.perf_event_paranoid above 2 ignore CAP_PERFMON. */
bool perf_events__need_sys_admin(void);

/* Logs why evsel__open() failed with @err, and returns that. */
int evsel__open_error(const struct evsel *evsel, const struct event_site *site, int err);

/* Whether @err from evsel__open() means that the machine cannot count the event. */
bool evsel__means_unsupported(int err);

#endif
