/* SPDX-License-Identifier: GPL-2.0-only */
/* bench -b: test runs of programs that somebody else has loaded. */
#ifndef BENCH_LIVE_PROGS_H
#define BENCH_LIVE_PROGS_H

#include "bench/trial.h"
#include "target/selector.h"

/* Measures them with the suite's one scenario. Logs its errors. */
int live_progs__measure(struct bench *bench, struct selectors *selectors, bool force);

#endif
