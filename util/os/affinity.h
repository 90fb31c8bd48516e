/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps this thread on one CPU for a while. */
#ifndef OS_AFFINITY_H
#define OS_AFFINITY_H

#include <sched.h>

#include "base/base.h"

/* A zeroed struct has nothing to restore. */
struct affinity {
	cpu_set_t *saved;
};

/* The first call saves the CPUs that the thread may use. It logs no error. */
int affinity__pin(struct affinity *affinity, int cpu);

/* A bit for each of the first 64 CPUs that this thread may use. */
u64 affinity__first_cpus(void);

void affinity__restore(struct affinity *affinity);

#endif
