/* SPDX-License-Identifier: GPL-2.0-only */
/* One probed program: its pair of probes, and what has been gathered from them. */
#ifndef COUNTER_PROFILER_PROBED_PROG_H
#define COUNTER_PROFILER_PROBED_PROG_H

#include "counter/profiler/calibration.h"
#include "model/reading.h"
#include "target/progs.h"

/* There is a tally for each event of the schedule, and the clock's comes last. */
struct probed_cpu {
	struct probe_totals gathered;
	struct counts tallies[PROBE_SLOTS]; /* ->enabled is unused: ->gathered has the runs */
};

/* Runs that were to be measured and were not, or not by themselves. */
struct probed_losses {
	u64 runs;      /* all that were to be measured */
	u64 disturbed; /* preempted, asleep or re-entered */
	u64 unread;
	u64 uncalibrated;
	bool pmu_stopped;  /* during some, so that only hardware events lack them */
	bool nested;	   /* other probed programs have run inside some */
	bool holds_probes; /* whose probes could not be taken off */
};

struct probed_prog {
	struct prog *prog;
	struct probe probe;
	struct overhead_key key;      /* its ->nr_args and ->is_main */
	struct probed_cpu *cpus;      /* by CPU number */
	struct prog_stats exit_stats; /* the kernel's, of our exit probe */
	u64 skipped_at_start;	      /* the program's own recursion misses */
	u64 skipped;
	u64 runs;	       /* on all CPUs, wanted or not */
	u64 runs_when_checked; /* for being an orphan */
	struct probed_losses losses;
};

/* Loads the probes for @func, or the whole program if that is NULL. Exit it also on failure. */
int probed_prog__init(struct probed_prog *probed, struct prog *prog, const char *func,
		      const struct probe_template *template, long sample);
void probed_prog__exit(struct probed_prog *probed);

/* Measures ahead of time the overheads of @batch that cannot wait. It must be switched on. */
void probed_prog__calibrate(const struct probed_prog *probed, struct calibration *calibration,
			    int batch, bool stats_on);

/* Makes the probes read the current batch. */
void probed_prog__select_batch(struct probed_prog *probed, struct calibration *calibration,
			       bool subtract, bool stats_on);

/* Makes them count runs and measure none, while the batch changes. */
void probed_prog__pause(struct probed_prog *probed);

/* Adds the runs since the last call, all in the current batch, to the tallies. */
void probed_prog__gather(struct probed_prog *probed, struct calibration *calibration,
			 bool subtract);

/* Reads how often the kernel has skipped the program itself. */
void probed_prog__count_skipped(struct probed_prog *probed);

#endif
