/* SPDX-License-Identifier: GPL-2.0-only */
/* Several reports as one: intervals add up to a total, and repeats give a mean. */
#ifndef REPORT_COMBINE_H
#define REPORT_COMBINE_H

#include "report/report.h"

void report__add_interval(struct report *total, const struct report *interval);

/* After the last interval: estimates those that could not be counted from the rest. */
void report__close_intervals(struct report *total);

void report__add_repeat(struct report *mean, const struct report *run);

#endif
