// SPDX-License-Identifier: GPL-2.0-only
#include "os/affinity.h"

#define SET_SIZE CPU_ALLOC_SIZE(8192) /* the most CPUs that a kernel can be built for */

int affinity__pin(struct affinity *affinity, int cpu)
{
	__free cpu_set_t *set = xcalloc(1, SET_SIZE);

	if (!affinity->saved) {
		affinity->saved = xcalloc(1, SET_SIZE);
		if (sched_getaffinity(0, SET_SIZE, affinity->saved))
			return -errno;
	}
	CPU_SET_S(cpu, SET_SIZE, set);
	return sched_setaffinity(0, SET_SIZE, set) ? -errno : 0;
}

u64 affinity__first_cpus(void)
{
	__free u64 *set = xcalloc(1, SET_SIZE);

	sched_getaffinity(0, SET_SIZE, (cpu_set_t *)set);
	return *set;
}

void affinity__restore(struct affinity *affinity)
{
	if (affinity->saved)
		sched_setaffinity(0, SET_SIZE, affinity->saved);
	free(take_ptr(affinity->saved));
}
