/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that the emulator counts. Accounts, profiles and answers have a value for each. */
#ifndef MODEL_EMULATED_EVENT_H
#define MODEL_EMULATED_EVENT_H

#include "model/event_info.h"

enum emulated_event {
	EMULATED_INSTRUCTIONS,
	EMULATED_CACHE_LINES, /* of data that a run touches; only profiles have it */
	EMULATED_CYCLES,      /* this one and the misses are estimates */
	EMULATED_CACHE_MISSES,
	EMULATED_BRANCH_MISSES,
	EMULATED_CACHE_TRANSFERS,
	EMULATED_FALSE_SHARING, /* those of them that padding would save; only profiles have it */
	NR_EMULATED_EVENTS
};

/* A set of estimates has a bit for each event of the model, and this one for bench's run_time. */
#define ESTIMATED_TIME (1U << NR_EMULATED_EVENTS)

static inline bool emulated_event__is_estimate(int event)
{
	return event >= EMULATED_CYCLES && event <= EMULATED_BRANCH_MISSES;
}

struct emulated_event_info {
	const char *name;
	const char *unit; /* "" for a plain count */
	u64 id;		  /* EVENT_ID(), or 0 if -e cannot name it */
};

extern const struct emulated_event_info emulated_events[NR_EMULATED_EVENTS];

/* Returns an enum emulated_event, or -1 if the emulator does not count @event. */
int emulated_event__find(const struct event_info *event);

/* Logs that it does not, and returns -EINVAL. */
int emulated_event__refuse(const char *name);

struct costs {
	u64 of[NR_EMULATED_EVENTS];
	u64 shared_accesses; /* of cache lines that keep moving between CPUs */
};

static inline void costs__add(struct costs *sum, const struct costs *more)
{
	for (int event = 0; event < NR_EMULATED_EVENTS; event++)
		sum->of[event] += more->of[event];
	sum->shared_accesses += more->shared_accesses;
}

static inline void costs__subtract(struct costs *rest, const struct costs *part)
{
	for (int event = 0; event < NR_EMULATED_EVENTS; event++)
		rest->of[event] -= part->of[event];
	rest->shared_accesses -= part->shared_accesses;
}

#endif
