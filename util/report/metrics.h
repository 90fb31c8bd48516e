/* SPDX-License-Identifier: GPL-2.0-only */
/* The figure after the # of a row: a ratio of two events, or a rate. */
#ifndef REPORT_METRICS_H
#define REPORT_METRICS_H

#include "report/report.h"

void metrics__derive(const struct report *report, struct place *place);

#endif
