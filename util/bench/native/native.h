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

/*
 * core_kind.c: returns one of the fastest CPUs that this thread may use: if possible, the one that
 * it is on.
 */
int core_kind__choose_cpu(void);

/* Returns a text such as "on cpu_core", to be freed; or NULL if all cores are alike. */
char *core_kind__describe(int cpu);

/* parallel.c: the time of a run while all CPUs of the input make runs at once. */
extern const struct event_info one_cpu_time;

/* @time has the figure for one CPU, which becomes the event one_cpu_time. It logs its errors. */
int parallel__sample(struct trial *trial, u64 duration, const char *time, struct result *result);

#endif
