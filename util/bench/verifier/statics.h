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
	bool refused;	      /* by the verifier, whose work has a profile all the same */
	struct profiles work; /* the verifier's, if that is wanted and it has seen the program */
};

/* Those of scenarios that share their constants and sizes. A zeroed one can be exited. */
struct statics {
	struct bench *bench;
	const struct scenario *first;
	bool profile;
	VEC(struct static_result) all;
};

/* Both log their errors. */
int statics__read(struct statics *statics, struct bench *bench, const struct scenario *first,
		  const struct scenario *end);
int statics__add(const struct statics *statics, const struct scenario *scenario,
		 struct doubts *doubts);
void statics__exit(struct statics *statics);

#endif
