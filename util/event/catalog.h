/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of all events: generic ones, those in sysfs, the vendor's, and tracepoints. */
#ifndef EVENT_CATALOG_H
#define EVENT_CATALOG_H

#include "event/evsel.h"

/* With @countable_only, only the events that open are visited. It logs no error. */
void event_catalog__for_each(bool countable_only, event_visit_t visit, void *ctx);

/* Whether the event @name opens on this machine, or would with privileges. It logs no error. */
bool event_catalog__can_count(const char *name);

#endif
