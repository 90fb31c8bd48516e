/* SPDX-License-Identifier: GPL-2.0-only */
/* bench -b: test runs of programs that somebody else has loaded. */
#ifndef BENCH_LIVE_PROGS_H
#define BENCH_LIVE_PROGS_H

#include "bench/trial.h"
#include "target/progs.h"
#include "target/selector.h"

/* Measures them with the suite's one scenario. Logs its errors. */
int live_progs__measure(struct bench *bench, struct selectors *selectors, bool force);

/*
 * in_use.c: reports the first of @progs that can write to a map, and is attached or shares one that
 * is in use.
 */
int progs__check_not_in_use(const struct progs *progs);

#endif
