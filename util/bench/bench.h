/* SPDX-License-Identifier: GPL-2.0-only */
/* The loop of bench: programs from a file or the kernel, measured here or in a guest. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "bench/guest.h"
#include "event/evlist.h"
#include "target/selector.h"

struct bench_config {
	struct suite suite;
	struct selectors loaded; /* if the suite has no objects */
	struct evlist evlist;	 /* with run_cnt; empty if only static events are wanted */
	long duration_ms;	 /* for each program, natively */
	bool force;		 /* run loaded programs even if that changes maps that are in use */
	bool emulate;
	struct vm_config emulator;
	struct loader_config loader;
	u32 estimates; /* the set of those in ->evlist, as in model/emulated_event.h */
};

void bench_config__exit(struct bench_config *config);

/* After -EINTR, @results has the programs that were finished. */
int bench__measure(struct bench_config *config, struct results *results);

#endif
