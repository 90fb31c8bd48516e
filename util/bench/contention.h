/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One CPU cannot show whose a line is. So where runs have written to a map that is not per-CPU, a gate
 * has a second guest make a few runs on two CPUs, each with flows of its own.
 */
#ifndef BENCH_CONTENTION_H
#define BENCH_CONTENTION_H

#include "bench/guest.h"

/* Gives each program that has run its ->contention, or else a doubt. It fails only with -EINTR. */
int contention__measure(const struct vm_config *config, struct loader_config *loader,
			const struct suite *suite, struct watcher *watcher,
			struct results *results);

#endif
