/* SPDX-License-Identifier: GPL-2.0-only */
/* The time of a run while all CPUs of the input make runs at once. */
#ifndef BENCH_NATIVE_PARALLEL_H
#define BENCH_NATIVE_PARALLEL_H

#include "bench/trial.h"

extern const struct event_info one_cpu_time;

/* @time has the figure for one CPU, which becomes the event one_cpu_time. It logs its errors. */
int parallel__sample(struct trial *trial, u64 duration, const char *time, struct result *result);

#endif
