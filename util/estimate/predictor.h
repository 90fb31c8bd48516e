/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A branch predictor in the manner of TAGE: each branch has a counter, and further ones for those
 * histories, of three lengths, after which that has been wrong. The longest history that fits decides.
 * Two branches never share a counter, and the history has no addresses, so moving code changes nothing.
 */
#ifndef ESTIMATE_PREDICTOR_H
#define ESTIMATE_PREDICTOR_H

#include "estimate/cache.h"

#define NR_HISTORIES 4

struct predictor {
	struct cache counters[NR_HISTORIES], targets;
	u64 history; /* the outcomes of the last conditional branches */
};

void predictor__init(struct predictor *predictor);
void predictor__exit(struct predictor *predictor);

/* Both return whether the prediction was right, and learn from what has happened. */
bool predictor__direction(struct predictor *predictor, u64 branch, bool taken);
bool predictor__target(struct predictor *predictor, u64 branch, u64 target);

#endif
