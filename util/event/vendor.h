/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that CPU vendors give their events, through libpfm4. */
#ifndef EVENT_VENDOR_H
#define EVENT_VENDOR_H

#include "event/evsel.h"

/* Makes @evsel count @name, such as inst_retired.any. Returns false if this CPU has none such. */
bool vendor_event__configure(const char *name, struct evsel *evsel);
void vendor_event__for_each(event_visit_t visit, void *ctx);

#endif
