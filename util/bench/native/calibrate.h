/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures the machine that we run on, with test runs of small programs. */
#ifndef BENCH_NATIVE_CALIBRATE_H
#define BENCH_NATIVE_CALIBRATE_H

#include "estimate/hardware.h"
#include "results/stats.h"

/* Sets all but the name, and warns if the machine was too busy. It logs its errors. */
int hardware__calibrate(struct hardware *hardware);

/* transfer.c: adds the nanoseconds that a cache line takes from the caller's CPU to each of @others. */
void transfer__time(u64 others, struct samples *times);

#endif
