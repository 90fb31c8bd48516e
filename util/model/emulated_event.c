// SPDX-License-Identifier: GPL-2.0-only
#include "model/emulated_event.h"

#include "base/log.h"
#include "base/text.h"

const struct emulated_event_info emulated_events[NR_EMULATED_EVENTS] = {
	[EMULATED_INSTRUCTIONS] = { "instructions", "", HARDWARE_EVENT(INSTRUCTIONS) },
	[EMULATED_CACHE_LINES] = { "cache-lines", "", 0 },
	[EMULATED_CYCLES] = { "cycles", "", HARDWARE_EVENT(CPU_CYCLES) },
	[EMULATED_CACHE_MISSES] = { "cache-misses", "", HARDWARE_EVENT(CACHE_MISSES) },
	[EMULATED_BRANCH_MISSES] = { "branch-misses", "", HARDWARE_EVENT(BRANCH_MISSES) },
	[EMULATED_CACHE_TRANSFERS] = { "cache-transfers", "", CACHE_TRANSFERS_EVENT },
	[EMULATED_FALSE_SHARING] = { "false-sharing", "", 0 },
};

int emulated_event__find(const struct event_info *event)
{
	for (int i = 0; i < NR_EMULATED_EVENTS && !event->excluded; i++) {
		if (event->id && emulated_events[i].id == event->id)
			return i;
	}
	return -1;
}

int emulated_event__refuse(const char *name)
{
	__free char *known = NULL;

	for (int i = 0; i < NR_EMULATED_EVENTS; i++) {
		if (emulated_events[i].id)
			text__append(&known, ", ", "%s", emulated_events[i].name);
	}
	return pr_err(-EINVAL,
		      "--emulate cannot count %s" HINT
		      "of the hardware events it has %s, without modifiers",
		      name, known);
}
