// SPDX-License-Identifier: GPL-2.0-only
#include "session/overhead/traced.h"

#include <math.h>

static double total_of(const struct group_costs *costs, int event)
{
	return (double)(costs->user.of[event] + costs->kernel.of[event] +
			costs->programs.of[event]);
}

static double gain(const struct costs *before, const struct costs *after, int event)
{
	return (double)(after->of[event] - before->of[event]);
}

/* Either end of the measurement may catch one more round of the agent's polling, or one less. */
static double find_floor(const struct traced_repeat *repeat, int event)
{
	struct group_costs once = trace__read_group(repeat->without);
	struct group_costs again = trace__read_group(repeat->again);
	double polling = total_of(&repeat->agent_after_rest, event) -
			 total_of(&repeat->agent_at_end, event);

	return 2 * (fabs(total_of(&once, event) - total_of(&again, event)) + polling);
}

double traced_repeat__add_parts(const struct traced_repeat *repeat, int event,
				struct event_cost *cost)
{
	const struct group_costs *start = &repeat->agent_at_start, *end = &repeat->agent_at_end;
	double user = gain(&start->user, &end->user, event);
	double kernel = gain(&start->kernel, &end->kernel, event);

	cost->has_parts = true;
	cost->agent += user + kernel;
	cost->agent_in_kernel += kernel;
	cost->floor = MAX(cost->floor, find_floor(repeat, event));
	json__for_each_member(repeat->functions, name, costs)
		event_cost__add_function(cost, name, (double)(s64)json__u64_at(costs, event));
	return user + kernel + gain(&start->programs, &end->programs, event) +
	       gain(&start->between_tasks, &end->between_tasks, event);
}
