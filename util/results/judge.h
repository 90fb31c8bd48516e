/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison while it is being made. */
#ifndef RESULTS_JUDGE_H
#define RESULTS_JUDGE_H

#include "results/results.h"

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

/* required.c: adds a failure for each scenario and limit that was asked for and has met nothing. */
void judge__require_results(struct judge *judge);

#endif
