/* SPDX-License-Identifier: GPL-2.0-only */
/* How long a cache line takes from one CPU to another. */
#ifndef BENCH_NATIVE_TRANSFER_H
#define BENCH_NATIVE_TRANSFER_H

#include "base/base.h"

/* In nanoseconds, between the caller's CPU and the median of @others; 0 if it cannot be measured. */
double transfer__time(u64 others);

#endif
