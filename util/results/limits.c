// SPDX-License-Identifier: GPL-2.0-only
/* The limits that hold for a program: those of the options, of its suite, and of the old suite. */
#include "results/comparison.h"
#include "results/judge.h"

static bool is_among(const char *event, const char *list)
{
	__free char *padded_event = xasprintf(",%s,", event);
	__free char *padded_list = xasprintf(",%s,", list);

	return strstr(padded_list, padded_event);
}

/* Returns whether the limit counts. Whoever chooses events means to judge those. */
static bool add_suite_limit(struct judge *judge, const struct change *prog,
			    const struct limit *limit)
{
	const char *chosen = judge->new->environment[ENV_EVENTS];

	if (!chosen || is_among(limit->event, chosen) || !prog->new_result ||
	    result__find(prog->new_result, limit->event)) {
		*vec__push(&judge->limits) = limit;
		return true;
	}
	if (!judge->old && !limit->budget)
		return false;
	judge->left = limit;
	judge__warn(judge,
		    xasprintf("the suite's limits on %s are not judged, since -e has chosen %s",
			      limit->event, chosen));
	return false;
}

/* Or a change could pass by taking its limit away. */
static void keep_dropped_limit(struct judge *judge, const struct change *prog,
			       const struct limit *limit)
{
	__free char *amount = limit__describe(limit);

	if (add_suite_limit(judge, prog, limit))
		judge->comparison->nr_dropped += judge__warn(
			judge,
			xasprintf(
				"%s: the %s of %s on %s has been dropped; it still holds for this comparison",
				prog->scenario, limit->budget ? "budget" : "limit", amount,
				limit->event));
}

void judge__gather_limits(struct judge *judge, const struct change *prog)
{
	static const struct rules no_suite = { .strict = true };
	const struct scenario_record *old = results__find_scenario(judge->old, prog->scenario);
	const struct scenario_record *record = results__find_scenario(judge->new, prog->scenario) ?:
						       old;
	const struct rules *suite = record ? &record->rules : &no_suite;

	judge->fatal = 0;
	if (judge->rules->strict || suite->strict)
		judge->fatal = ~(judge->rules->allowed | suite->allowed);
	judge->limits.nr = 0;
	vec__for_each(&judge->rules->limits, limit)
		*vec__push(&judge->limits) = limit;
	vec__for_each(&suite->limits, limit)
		add_suite_limit(judge, prog, limit);
	if (!old)
		return;
	vec__for_each(&old->rules.limits, limit) {
		if (!rules__have_like(suite, limit))
			keep_dropped_limit(judge, prog, limit);
	}
}

const struct limit *judge__tightest_limit(const struct judge *judge, const struct change *change,
					  bool budget)
{
	const struct limit *best = NULL;

	vec__for_each(&judge->limits, item) {
		const struct limit *limit = *item;

		if (limit->budget == budget && streq(limit->event, change->event) &&
		    (!best || change__allowance(change, limit) < change__allowance(change, best)))
			best = limit;
	}
	return best;
}
