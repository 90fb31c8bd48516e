/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the single runs of a trial: their verdicts against the wanted ones, and their costs. */
#ifndef BENCH_OUTCOMES_H
#define BENCH_OUTCOMES_H

#include "results/results.h"
#include "suite/suite.h"

#define MISMATCHES_TO_NAME 5

/* Runs that have not given the verdict that they should. */
struct mismatches {
	u64 nr, checked;
	u64 packets[MISMATCHES_TO_NAME];
	u32 got, wanted; /* in the first */
};

struct packet_times {
	u64 number;
	u64 runs, sum, least;
};

struct outcomes {
	const struct prog_type_info *type_info;
	u64 pass; /* its length */
	bool has_expected;
	u32 expected;
	struct mismatches unexpected, unrecorded;
	u32 missing_device, missing_queue; /* the first that a run has lacked, or 0 */
	struct packet_times *times;	   /* by position in the pass */
	bool exact;			   /* no time has an interrupt in it */
};

/* Reports an expected verdict that such a program does not have. */
int outcomes__init(struct outcomes *outcomes, const struct prog_type_info *type_info,
		   const char *expect, u64 pass, bool exact);
void outcomes__exit(struct outcomes *outcomes);

void outcomes__add(struct outcomes *outcomes, const struct packet *packet, u64 position,
		   const struct run_result *run, bool first_pass);
void outcomes__forget_times(struct outcomes *outcomes);

void outcomes__add_doubts(const struct outcomes *outcomes, struct result *result);

/* Names the costliest packets. Each costs the mean of its times, less the @overhead. */
void outcomes__add_packets(const struct outcomes *outcomes, double overhead, bool hist,
			   struct result *result);

#endif
