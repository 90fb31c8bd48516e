/* SPDX-License-Identifier: GPL-2.0-only */
/* What measuring costs, by test runs of an empty program. Nothing here logs an error. */
#ifndef SAMPLE_CALIBRATION_H
#define SAMPLE_CALIBRATION_H

#include "event/evsel.h"

/* The nanoseconds that the run statistics, which must be on, give for a run of it; or 0. */
double calibration__empty_time(void);

/* The fraction of the time that is left for programs while the kernel samples @clock. */
double calibration__time_left(const struct evsel *clock);

#endif
