/* SPDX-License-Identifier: GPL-2.0-only */
/* What the verifier does with one program, and why it refuses it. */
#ifndef BENCH_VERIFIER_VERIFICATION_H
#define BENCH_VERIFIER_VERIFICATION_H

#include "bench/load/loaded.h"
#include "bench/verifier/linked.h"
#include "bench/verifier/log.h"
#include "os/progress.h"
#include "profile/profile.h"

/* A zeroed one can be exited. */
struct verification {
	struct verifier_log log; /* empty if the program has not got as far as the verifier */
	struct linked_prog linked;
	bool rejected;
};

/* Loads @prog alone, with the constants and sizes of @like, and reads all that the verifier logs. */
int verification__run(struct verification *verification, const struct load_request *like,
		      const char *prog);
void verification__exit(struct verification *verification);

/* Of a program that was refused: "REASON, at FILE:LINE: SOURCE". It is untrusted text. */
char *verification__reason(const struct verification *verification);

/* The same for ->objects.rejected of a load without shims. */
char *verifier__explain(const struct loaded *failed, const struct load_request *request);

/* work.c: makes @work a set of one profile, of verified_insns. */
void verification__profile(const struct verification *verification, struct profiles *work,
			   const char *prog);

#endif
