/* SPDX-License-Identifier: GPL-2.0-only */
/* The letters after an event, as in cycles:k. */
#ifndef EVENT_MODIFIERS_H
#define EVENT_MODIFIERS_H

#include "event/evsel.h"

/* Whether @text is made of perf's modifier letters, offered by us or not. */
bool modifiers__match(const char *text);

int modifiers__apply(const char *text, struct evsel *evsel);

#endif
