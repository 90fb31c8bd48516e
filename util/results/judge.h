/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison while it is being made. */
#ifndef RESULTS_JUDGE_H
#define RESULTS_JUDGE_H

#include "results/change.h"

struct judge {
	struct comparison *comparison;
	const struct results *old, *new;
	const struct rules *rules;
	const struct limit *left; /* one of a suite's that -e has left unjudged */

	/* For the program at hand: */
	VEC(const struct limit *) limits;
	struct doubts *doubts;
	u32 fatal;  /* a bit for each kind of doubt that fails its gate */
	u32 unlike; /* and for each that says that its two figures are not of the same work */
};

/* Takes @text over. Returns whether it is new. */
bool judge__warn(struct judge *judge, char *text);

/* limits.c: the first sets ->limits and ->fatal. The second returns NULL if there is none. */
void judge__gather_limits(struct judge *judge, const struct change *prog);
const struct limit *judge__tightest_limit(const struct judge *judge, const struct change *change,
					  bool budget);

/* doubts.c: these come before and after the program's changes are made. */
void judge__gather_doubts(struct judge *judge, const struct result *old_result,
			  const struct result *new_result);
void judge__weigh_doubts(struct judge *judge, size_t first);

/* required.c: adds a failure for each scenario and limit that was asked for and has met nothing. */
void judge__require_results(struct judge *judge);

/* not_run.c: doubts a figure that lacks most of the new code. @change has a limit on instructions. */
void judge__check_new_code(struct judge *judge, const struct change *change);

#endif
