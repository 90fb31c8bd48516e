/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's syntax for a list of events. */
#ifndef EVENT_PARSE_H
#define EVENT_PARSE_H

#include "event/evlist.h"

/* Appends the events of @text, such as "cycles:k,{instructions,branches}". */
int evlist__parse(struct evlist *evlist, const char *text);

/* Appends events that the user did not name; the machine may lack them without a note. */
int evlist__add_defaults(struct evlist *evlist, const char *text);

/* Makes sure that the list has run_cnt and run_time, as implicit events if need be. */
int evlist__add_run_stats(struct evlist *evlist, bool with_time);

#endif
