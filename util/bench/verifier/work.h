/* SPDX-License-Identifier: GPL-2.0-only */
/* The verifier's work on a program, as a profile. */
#ifndef BENCH_VERIFIER_WORK_H
#define BENCH_VERIFIER_WORK_H

#include "bench/verifier/verification.h"
#include "profile/profile.h"

/* Makes @work a set of one profile, of verified_insns. */
void verification__profile(const struct verification *verification, struct profiles *work,
			   const char *prog);

/*
 * Adds those profiles to @profiles, as one more event, and as those of @scenario unless it is NULL.
 * Where a program has run, each run counts all of the work, so that its figures stay the same.
 */
void profiles__add_work(struct profiles *profiles, const struct profiles *work,
			const char *scenario);

#endif
