/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts the cache lines of data that a run touches, each once, and none of its stack. */
#ifndef TRACE_TRACKER_FOOTPRINT_H
#define TRACE_TRACKER_FOOTPRINT_H

#include "model/block.h"
#include "model/emulated_event.h"

#define FOOTPRINT_SLOTS 4096

/* Of one run. It starts zeroed. */
struct footprint {
	u64 number; /* tells its lines from those of earlier runs */
	u64 stack;  /* where its prologue has saved the first register */
};

/* A zeroed one is empty. */
struct touched_lines {
	u64 nr_runs;
	struct touched_line {
		u64 line, run;
	} slots[FOOTPRINT_SLOTS];
};

/* Returns how many lines are new to the run, and adds each to the item of @costs for its instruction. */
u64 footprint__add(struct footprint *footprint, struct touched_lines *lines,
		   const struct step *step, struct costs *costs);

#endif
