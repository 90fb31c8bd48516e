/* SPDX-License-Identifier: GPL-2.0-only */
/* The verifier's work on a program, as a profile. */
#ifndef BENCH_VERIFIER_WORK_H
#define BENCH_VERIFIER_WORK_H

#include "bench/verifier/verification.h"
#include "profile/profile.h"

/* Makes @work a set of one profile, of verified_insns. */
void verification__profile(const struct verification *verification, struct profiles *work,
			   const char *prog);

#endif
