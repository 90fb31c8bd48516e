/* SPDX-License-Identifier: GPL-2.0-only */
/* A benchmark in the emulator: what the host sends and receives, and what the guest does. */
#ifndef BENCH_GUEST_H
#define BENCH_GUEST_H

#include "bench/loader/loader.h"
#include "results/results.h"
#include "suite/suite.h"
#include "vm/vm.h"

/* The hidden command that the guest runs. It calls guest__measure(). */
#define GUEST_COMMAND "bench-in-guest"

/* Both log their errors, but not -EINTR. */
int guest__run(const struct vm_config *config, struct loader_config *loader,
	       const struct suite *suite, u32 estimates, struct watcher *watcher,
	       struct results *results);
int guest__measure(void);

/* The same after the loader, whose words @argv has. */
int guest__load_and_measure(char **argv);

/*
 * contention.c: gives each program that has run its ->contention, or else a doubt. It fails only
 * with -EINTR.
 */
int contention__measure(const struct vm_config *config, struct loader_config *loader,
			const struct suite *suite, struct watcher *watcher,
			struct results *results);

#endif
