/* SPDX-License-Identifier: GPL-2.0-only */
/* What only the emulator can tell of one repeat of overhead. */
#ifndef SESSION_OVERHEAD_TRACED_H
#define SESSION_OVERHEAD_TRACED_H

#include "session/overhead/cost.h"
#include "trace/client.h"

struct traced_repeat {
	int without, again, with; /* the groups of the workload's runs; ->again is without it too */
	struct group_costs agent_at_start, agent_at_end;
	struct group_costs agent_after_rest; /* when it has had nothing to do for a while more */
	json_t *functions;		     /* from trace__compare_functions() */
};

/*
 * Adds the parts of @event to @cost, and returns what the agent has cost outside of the workload's
 * tasks. Sets ->floor by how much two runs without the agent differ, and by what an idle agent costs.
 */
double traced_repeat__add_parts(const struct traced_repeat *repeat, int event,
				struct event_cost *cost);

#endif
