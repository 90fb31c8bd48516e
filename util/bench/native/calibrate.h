/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures the machine that we run on, with test runs of small programs. */
#ifndef BENCH_NATIVE_CALIBRATE_H
#define BENCH_NATIVE_CALIBRATE_H

#include "estimate/hardware.h"

/* Sets all but the name, and warns if the machine was too busy. It logs its errors. */
int hardware__calibrate(struct hardware *hardware);

/*
 * transfer.c: the nanoseconds that a cache line takes between the caller's CPU and the median of
 * @others; 0 if it cannot be measured.
 */
double transfer__time(u64 others);

#endif
