/* SPDX-License-Identifier: GPL-2.0-only */
/* The runs that come before a program is measured. */
#ifndef BENCH_SETUP_H
#define BENCH_SETUP_H

#include "bench/trial.h"

/*
 * Runs the set-ups of @prog's scenario, and sets its ->start_time. If they feed it, its input then
 * points to @fed. Logs its errors.
 */
int setups__run(struct bench_prog *prog, struct watcher *watcher, struct packets *fed);

#endif
