// SPDX-License-Identifier: GPL-2.0-only
/* A gate that has compared nothing must not pass. */
#include "results/comparison.h"
#include "results/judge.h"

static void add_failure(struct judge *judge, const struct limit *limit, const char *remark)
{
	*vec__push(&judge->comparison->changes) = (struct change){
		.prog = "",
		.event = limit ? limit->event : "",
		.limit = limit && !limit->budget ? limit : NULL,
		.budget = limit && limit->budget ? limit : NULL,
		.doubts = &no_doubts,
		.outcome = OUTCOME_UNJUDGED,
		.remark = remark,
	};
}

/* A limit has to meet a program. */
static void require_judgement(struct judge *judge, const struct limit *limit)
{
	const char *remark = "no program has this event";

	if (judge->old && !judge->old->progs.nr)
		remark = "the old results have no programs";
	vec__for_each(&judge->comparison->changes, change) {
		if (!(limit->budget ? change->budget : change->limit) ||
		    !streq(change->event, limit->event))
			continue;
		if (change->outcome != OUTCOME_UNGATED)
			return;
		remark = "no program has run";
	}
	add_failure(judge, limit, remark);
}

/* A suite has to keep a limit after -e has chosen the events. */
static void require_chosen_limit(struct judge *judge)
{
	if (vec__any(&judge->comparison->changes, change, change->limit || change->budget))
		return;
	if (judge->left)
		add_failure(judge, judge->left, "-e has chosen no event that has a limit");
}

static bool is_left(const struct judge *judge, const struct limit *limit)
{
	if (vec__any(&judge->new->progs, result, result__find(result, limit->event)))
		return false;
	return judge->left;
}

/* Its limits have to meet something in the old results. */
static void require_baseline(struct judge *judge)
{
	if (vec__any(&judge->comparison->changes, change,
		     change->limit && change->outcome != OUTCOME_UNGATED))
		return;
	vec__for_each(&judge->new->scenarios, scenario) {
		vec__for_each(&(*scenario)->rules.limits, limit) {
			if (!limit->budget && !is_left(judge, limit) &&
			    rules__want_scenario(judge->rules, (*scenario)->name)) {
				add_failure(judge, limit, "the old results have no such scenario");
				return;
			}
		}
	}
}

static void require_scenario(struct judge *judge, const char *glob)
{
	char *remark;

	if (vec__any(&judge->comparison->changes, change,
		     scenario_glob__matches(glob, change->scenario)))
		return;
	remark = xasprintf("no such scenario: %.200s", glob);
	add_failure(judge, NULL, *vec__push(&judge->comparison->remarks) = remark);
}

void judge__require_results(struct judge *judge)
{
	if (judge->old) {
		vec__for_each(&judge->rules->scenarios, glob)
			require_scenario(judge, *glob);
	}
	vec__for_each(&judge->rules->limits, limit)
		require_judgement(judge, limit);
	require_chosen_limit(judge);
	if (judge->old)
		require_baseline(judge);
}
