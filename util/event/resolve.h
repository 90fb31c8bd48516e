/* SPDX-License-Identifier: GPL-2.0-only */
/* From one event as it was written to what the kernel is asked for. */
#ifndef EVENT_RESOLVE_H
#define EVENT_RESOLVE_H

#include "event/evlist.h"

/*
 * Appends the event @text to @evlist, or all the tracepoints that it matches. @inherited holds
 * the modifiers of its group.
 */
int event__resolve(struct evlist *evlist, const char *text, const char *inherited);

#endif
