/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPUs that a measurement covers, as they go offline and come back. */
#ifndef TARGET_CPUS_H
#define TARGET_CPUS_H

#include "model/subject.h"

struct cpu {
	bool wanted; /* -C lists it, or there is no -C */
	bool online;
	bool seen;    /* it has been both wanted and online at some time */
	bool arrived; /* it came online since the last refresh, so it needs new events */
};

struct cpus {
	int nr;			  /* the highest possible CPU number, plus one */
	struct cpu *at;		  /* by CPU number */
	struct cpu_group *groups; /* by CPU number */
	enum cpu_grouping grouping;
	int uevent_fd;
};

/* @list is as for -C, or NULL for all. */
int cpus__init(struct cpus *cpus, const char *list, enum cpu_grouping grouping);
void cpus__exit(struct cpus *cpus);

/* Catches up with hotplug, and sets ->arrived. */
int cpus__refresh(struct cpus *cpus);

/* Whether -C leaves out a CPU that is online. */
bool cpus__restricted(const struct cpus *cpus);

static inline bool cpus__active(const struct cpus *cpus, int cpu)
{
	return cpus->at[cpu].wanted && cpus->at[cpu].online;
}

/* Each CPU that is wanted and online. */
#define for_each_cpu(cpus, cpu)                    \
	for (int cpu = 0; cpu < (cpus)->nr; cpu++) \
		if (!cpus__active(cpus, cpu)) {    \
		} else

/* topology.c: sets the key and the label of the group that @cpu is in. */
int topology__group(int cpu, enum cpu_grouping grouping, struct cpu_group *group);

#endif
