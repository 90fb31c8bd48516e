/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sampling on the real machine, whose speed changes all the time. Short rounds take turns between
 * the program, the empty one and the one of known cost, so that all three meet the same machine.
 */
#ifndef BENCH_NATIVE_NATIVE_H
#define BENCH_NATIVE_NATIVE_H

#include "bench/trial.h"
#include "os/affinity.h"

struct native {
	struct method method;
	struct affinity affinity;
	int cpu;
	struct evlist *evlist;
	u64 duration; /* of a trial on a quiet machine */
	int *fds;     /* by event index; -1 for those that are not opened */
};

/* Binds the process to one CPU, and opens the events. Exit it also on failure. */
int native__init(struct native *native, struct evlist *evlist, const struct placement *placement,
		 u64 duration);
void native__exit(struct native *native);

#endif
