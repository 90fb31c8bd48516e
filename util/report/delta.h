/* SPDX-License-Identifier: GPL-2.0-only */
/* From two sets of readings to the rows of the time between them. */
#ifndef REPORT_DELTA_H
#define REPORT_DELTA_H

#include "report/report.h"

struct delta_input {
	const struct readings *before; /* both sorted with reading__compare() */
	const struct readings *after;
	struct subject *whole;		    /* for the subjects that are not split */
	const struct cpu_group *cpu_groups; /* by CPU number */
};

/* A reading that ->before lacks counts from zero. One that ->after lacks has ended. */
void report__add_delta(struct report *report, const struct delta_input *input);

/* Makes every row of a finished report read <not counted>. */
void report__void(struct report *report);

#endif
