/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures the probes' overhead in each slot, by attaching the same pair to an empty program. */
#ifndef COUNTER_PROFILER_CALIBRATION_H
#define COUNTER_PROFILER_CALIBRATION_H

#include "counter/profiler/rig.h"

/* It is measured before counting starts. The others can wait until runs occur in them. */
#define FIRST_CONTEXT CONTEXT_MIGRATE_OFF

struct calibration {
	const struct probe_template *template;
	const struct schedule *schedule;
	u64 slots;     /* a hash of the probes' settings, and of which event is in which slot */
	bool emulated; /* so that no overhead ever changes */
	struct rig rigs[PROBE_MAX_ARGS + 1][2]; /* to measure again, by ->nr_args and ->is_main */
};

void calibration__init(struct calibration *calibration, const struct probe_template *template,
		       const struct schedule *schedule, bool emulated);
void calibration__exit(struct calibration *calibration);

/*
 * Returns an overhead, which it measures unless it has done so lately, for which its batch must be switched on. Returns NULL
 * if it cannot be measured now. The result is valid until the next call.
 */
const struct probe_overhead *calibration__get(struct calibration *calibration,
					      struct overhead_key key);

/* Whether the probes can tell on this kernel that they run in @context. */
bool calibration__has_context(const struct calibration *calibration, enum probe_context context);

#endif
