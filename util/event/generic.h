/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that have the same name on every machine: hardware, cache, software and our own. */
#ifndef EVENT_GENERIC_H
#define EVENT_GENERIC_H

#include "event/evsel.h"

struct generic_event {
	const char *name;
	const char *alias; /* may be NULL */
	u32 type;
	u64 config;
};

bool generic_event__find(const char *name, struct generic_event *event);
void generic_event__for_each(event_visit_t visit, void *ctx);

/* Makes @evsel count @event, or a raw code, on every kind of core. */
void generic_event__configure(const struct generic_event *event, struct evsel *evsel);

/*
 * Before Linux 6.6, a generic event cannot name one of Arm's PMUs. This makes @part that PMU's own
 * event of the same meaning, and returns whether there is one.
 */
bool generic_event__use_own_type(struct evsel *evsel, int part);

#endif
