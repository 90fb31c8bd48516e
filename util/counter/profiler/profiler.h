/* SPDX-License-Identifier: GPL-2.0-only */
/* The profiler backend's counter set, which its files share. */
#ifndef COUNTER_PROFILER_PROFILER_H
#define COUNTER_PROFILER_PROFILER_H

#include "counter/bpf_counter.h"
#include "counter/profiler/probed_prog.h"

struct profiler {
	struct counter_set set;
	struct schedule schedule;
	struct probe_template template;
	struct calibration calibration;
	VEC(struct probed_prog) probed_progs;
	bool timed;
	bool stats_on;	  /* as last seen */
	bool *reopened;	  /* by CPU number: its events have yet to be installed */
	bool counting;	  /* the first snapshot has been taken */
	bool interrupted; /* by a signal, so that no further probe is attached */
	u64 rotated_at;
	u64 orphans_checked_at;
	int iterator_fd; /* of the program that finds them; 0 until it is needed */
};

static inline struct profiler *to_profiler(struct counter_set *set)
{
	return container_of(set, struct profiler, set);
}

/* The read() operation. */
int profiler__read(struct bpf_counter *counter, struct readings *readings);

/* Tells the user which runs of @probed were not measured, and why. */
void profiler__explain_losses(const struct profiler *profiler, const struct probed_prog *probed);

/* Takes the probes off the programs that nothing but probes keeps loaded. */
void profiler__release_orphans(struct profiler *profiler);

#endif
