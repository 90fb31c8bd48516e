/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of all events: generic ones, those in sysfs, the vendor's, and tracepoints. */
#ifndef EVENT_CATALOG_H
#define EVENT_CATALOG_H

#include "base/base.h"

struct catalog_entry {
	const char *name;	 /* as -e takes it */
	const char *alias;	 /* may be NULL */
	const char *kind;	 /* hardware, cache, software, tool, pmu, vendor or tracepoint */
	const char *description; /* may be NULL */
};

/* With @countable_only, only the events that open are visited. It logs no error. */
void event_catalog__for_each(bool countable_only,
			     void (*visit)(const struct catalog_entry *entry, void *ctx),
			     void *ctx);

/* Whether the event @name opens on this machine, or would with privileges. It logs no error. */
bool event_catalog__can_count(const char *name);

#endif
