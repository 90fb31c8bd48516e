/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The events that describe a loaded program, and need no run. A new one takes a number here, a row
 * in static_events[], and a line in static_events__read(), which asks the kernel.
 */
#ifndef MODEL_STATIC_EVENT_H
#define MODEL_STATIC_EVENT_H

#include "model/event_info.h"

#define VERIFIER_MAX_INSNS 1000000
#define VERIFIER_MAX_STACK 512

enum static_event {
	STATIC_VERIFIED_INSNS,
	STATIC_JIT_BYTES,
	STATIC_MAP_BYTES,
	STATIC_STACK_BYTES,
	NR_STATIC_EVENTS
};

struct static_event_info {
	struct event_info info;
	const char *needs; /* what the kernel has to offer, for the note where it does not */
	u32 limit;	   /* above which the kernel refuses a program, or 0 */
};

extern const struct static_event_info static_events[NR_STATIC_EVENTS];

/* Returns the bit for the event @name, or 0 if it is not one of them. */
u32 static_event__bit(const char *name);

/* Returns a text such as "25.0% of the kernel's limit of 512", or NULL if @name has no limit. */
char *static_event__describe_use(const char *name, double value);

#endif
