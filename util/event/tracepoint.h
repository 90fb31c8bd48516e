/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints as events: SYSTEM:NAME. */
#ifndef EVENT_TRACEPOINT_H
#define EVENT_TRACEPOINT_H

#include "base/base.h"

typedef int (*tracepoint_visit_t)(const char *system, const char *name, void *ctx);

/* Visits those that match both globs until @visit fails. Returns how many matched, or the error. */
int tracepoint__for_each(const char *system, const char *name, tracepoint_visit_t visit, void *ctx);

/* The value for perf_event_attr.config, or a negative errno. */
int tracepoint__id(const char *system, const char *name);

/* Logs why nothing matched, and returns -EINVAL. */
int tracepoint__not_found(const char *system, const char *name);

#endif
