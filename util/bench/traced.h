/* SPDX-License-Identifier: GPL-2.0-only */
/* In the guest: runs a program once more while the host traces it, which gives its profile. */
#ifndef BENCH_TRACED_H
#define BENCH_TRACED_H

#include "bench/trial.h"

/* The figure of @cost is the mean of @passes passes. Without QEMU's plugin, this does nothing. */
int trial__trace(struct trial *trial, const struct result *result, const struct event_result *cost,
		 u64 passes);

#endif
