/* SPDX-License-Identifier: GPL-2.0-only */
/* The change in one figure, judged against its limit, its budget and its noise. */
#ifndef RESULTS_CHANGE_H
#define RESULTS_CHANGE_H

#include "base/text.h"
#include "results/results.h"

enum outcome {
	OUTCOME_UNGATED,
	OUTCOME_PASSED,
	OUTCOME_UNJUDGED,
	OUTCOME_REGRESSED,
	NR_OUTCOMES
};

/* For a change that is about no result. */
static const struct doubts no_doubts __maybe_unused;

/* One event of one program. */
struct change {
	const char *scenario; /* NULL without a suite */
	const char *prog, *event;
	const struct result *old_result, *new_result; /* NULL where there is none */
	const struct event_result *old, *new;	      /* NULL where there is no result */
	const struct limit *limit, *budget;	      /* the tightest of each, or NULL */
	const struct doubts *doubts;		      /* about the program, for all of its events */
	const char *kernel;			      /* its release, if there are several */
	const char *refusal; /* why the program does not load, or NULL; untrusted */
	bool of_total;
	struct packet_growth packet; /* has grown much, or is over the budget alone */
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

/* The row for a program that does not load. */
struct change change__of_refusal(const struct refusal *refusal);

/* By how much @limit lets the figure grow. */
double change__allowance(const struct change *change, const struct limit *limit);

/* Both figures have to be counted, and alike. What makes the outcome uncertain goes to @doubts. */
void change__judge_costs(struct change *change, struct doubts *doubts);
void change__judge_budget(struct change *change, struct doubts *doubts);

/* Makes @change a regression if a single packet has grown. Judging the costs includes this. */
void change__check_packets(struct change *change, const struct doubts *doubts);

/* For the @change in cycles, which may be NULL, of a program whose instructions have passed. */
void change__check_cycles(const struct change *change, struct doubts *doubts);

static inline bool change__is_estimate(const struct change *change)
{
	return (change->old && change->old->estimated) || (change->new && change->new->estimated);
}

#endif
