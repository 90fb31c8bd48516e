/* SPDX-License-Identifier: GPL-2.0-only */
/* The change in one figure, judged against its limit, its budget and its noise. */
#ifndef RESULTS_CHANGE_H
#define RESULTS_CHANGE_H

#include "results/results.h"

enum outcome {
	OUTCOME_UNGATED,
	OUTCOME_PASSED,
	OUTCOME_UNJUDGED,
	OUTCOME_REGRESSED,
	NR_OUTCOMES
};

/* One event of one program. */
struct change {
	const char *scenario; /* NULL without a suite */
	const char *prog, *event;
	const struct result *old_result, *new_result; /* NULL where there is none */
	const struct event_result *old, *new;	      /* NULL where there is no result */
	const struct limit *limit, *budget;	      /* the tightest of each, or NULL */
	const struct doubts *doubts;		      /* about the program, for all of its events */
	const struct packet_cost *packet; /* is over the budget, where the mean is not */
	const char *kernel;		  /* its release, if there are several */
	const char *refusal;		  /* why the program does not load, or NULL; untrusted */
	enum outcome outcome;
	const char *remark; /* why there is no judgement, or what to know about it; may be NULL */

	/* The rest is known only if the two can be compared. */
	bool compared;
	double delta;	/* at the speed that the machine had before */
	double percent; /* infinite from 0 */
	double drift;	/* how much longer the machine now takes for the same work, as a factor */
	bool tested;	/* it has a ->p_value, since a result is noisy */
	double p_value;
	bool significant;
};

/* How much a run may grow from @old, which may be NULL. */
double limit__allowance(const struct limit *limit, const struct event_result *old);

/* Both figures have to be counted, and alike. What makes the outcome uncertain goes to @doubts. */
void change__judge_costs(struct change *change, struct doubts *doubts);
void change__judge_budget(struct change *change, struct doubts *doubts);

static inline bool change__is_estimate(const struct change *change)
{
	return (change->old && change->old->estimated) || (change->new && change->new->estimated);
}

#endif
