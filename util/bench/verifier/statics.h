/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads programs as they are for the events that need no run, which shims would add to. */
#ifndef BENCH_VERIFIER_STATICS_H
#define BENCH_VERIFIER_STATICS_H

#include "bench/static_events.h"
#include "bench/trial.h"

struct static_result {
	const char *name;
	bool demanded; /* it is an error if it does not load */
	struct static_values values;
	char *failure;	      /* why it does not load, or NULL */
	struct profiles work; /* the verifier's, if that is wanted and it has seen the program */
};

/* Those of scenarios that share their constants and sizes. A zeroed one can be exited. */
struct statics {
	struct bench *bench;
	const struct scenario *first;
	VEC(struct static_result) all;
	refusals_t refused; /* by the verifier */
};

/* Both log their errors. */
int statics__read(struct statics *statics, struct bench *bench, const struct scenario *first,
		  const struct scenario *end);
void statics__exit(struct statics *statics);

/* Adds the events of the program @name to the results. Returns why it does not load, or NULL. */
const char *statics__add(const struct statics *statics, const struct scenario *scenario,
			 const char *name);

/* Whether there is a profile of the verifier's work on it, which a refusal must not lose. */
bool statics__have_profiled(const struct statics *statics, const char *name);

#endif
