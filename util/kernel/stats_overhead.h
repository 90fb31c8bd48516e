/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The time that the run statistics give for a run includes part of the two clock reads around it,
 * and the call. That overhead is what an empty program reads if the kernel calls it the same way.
 */
#ifndef KERNEL_STATS_OVERHEAD_H
#define KERNEL_STATS_OVERHEAD_H

#include "kernel/caller.h"
#include "kernel/quiet_mean.h"
#include "kernel/synthetic_prog.h"

struct timed_prog {
	bool tried;
	bool exact;		   /* its rounds agree to the nanosecond, as under an emulator */
	struct empty_prog trigger; /* what is given test runs */
	int fentry_fd, link_fd;	   /* if there is an fentry program on it, that is what is timed */
	struct quiet_mean time;
};

/* A zeroed one has measured nothing yet. Use it only while the statistics are on. */
struct stats_overhead {
	struct timed_prog progs[NR_CALLERS];
};

/* In nanoseconds for each run. The first call for a @caller calibrates, and warns if it cannot. */
double stats_overhead__of_run(struct stats_overhead *overhead, enum prog_caller caller);

/* Times the empty programs once more. */
void stats_overhead__refine(struct stats_overhead *overhead);

void stats_overhead__exit(struct stats_overhead *overhead);

#endif
