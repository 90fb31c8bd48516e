/* SPDX-License-Identifier: GPL-2.0-only */
/* An empty program with a pair of probes on it, on which one overhead at a time is measured. */
#ifndef COUNTER_PROFILER_RIG_H
#define COUNTER_PROFILER_RIG_H

#include "counter/profiler/schedule.h"

/* Everything that an overhead depends on. */
struct overhead_key {
	int nr_args; /* that the trampoline passes on */
	bool is_main;
	bool stats_on;
	bool whole;  /* all that a pair costs, and not only what lies between its own reads */
	int context; /* or, for a whole pair, PROBE_PASSED_OVER */
	int core_kind;
	int batch;
	u64 slots; /* filled in by calibration__get() */
};

struct run_cost {
	double cost;
	double noise; /* how far it may be off */
};

struct probe_overhead {
	struct overhead_key key;
	struct run_cost slots[PROBE_SLOTS];
	double run_time; /* of a test run with the probes, in nanoseconds */
	u64 took;	 /* to make all the test runs */
};

/* A zeroed one is not loaded. */
struct rig {
	struct empty_prog empty;
	struct probe probe;
};

/*
 * Measures the overhead for ->key, whose batch must be switched on. It loads @rig if need be, which
 * can then serve again for the same function and context, unless the key is for a whole pair.
 * Returns -EAGAIN if the run statistics are on and should not be. It logs no error.
 */
int rig__measure(struct rig *rig, const struct probe_template *template,
		 const struct schedule *schedule, struct probe_overhead *overhead);
void rig__unload(struct rig *rig);

#endif
