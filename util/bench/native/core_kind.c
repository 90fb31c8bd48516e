// SPDX-License-Identifier: GPL-2.0-only
/* On a hybrid CPU, a figure means something only together with the kind of core that gave it. */
#include "bench/native/native.h"

#include <sched.h>

#include "base/fs.h"
#include "base/text.h"
#include "event/pmu.h"

#define MAX_CPUS 8192

/* The scheduler's measure of a CPU's speed, or 0. Arm has it, and x86 may not. */
static long capacity_of(int cpu)
{
	long capacity = 0;

	fs__read_long(&capacity, "%s/devices/system/cpu/cpu%d/cpu_capacity", fs__sysfs(), cpu);
	return capacity;
}

static const char *pmu_of(int cpu)
{
	return pmu__nr_cores() > 1 ? pmu__core(pmu__core_kind(cpu))->name : "";
}

/* Without capacities, cpu_core is the fast kind. The names settle a tie in the same way each time. */
static bool is_faster(int cpu, int other)
{
	int order = compare(capacity_of(cpu), capacity_of(other));

	if (order)
		return order > 0;
	if (streq(pmu_of(cpu), "cpu_core") != streq(pmu_of(other), "cpu_core"))
		return streq(pmu_of(cpu), "cpu_core");
	return strcmp(pmu_of(cpu), pmu_of(other)) < 0;
}

int core_kind__choose_cpu(void)
{
	size_t size = CPU_ALLOC_SIZE(MAX_CPUS);
	__free cpu_set_t *allowed = xcalloc(1, size);
	int best = sched_getcpu();

	sched_getaffinity(0, size, allowed);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (CPU_ISSET_S(cpu, size, allowed) && is_faster(cpu, best))
			best = cpu;
	}
	return best;
}

char *core_kind__describe(int cpu)
{
	long capacity = capacity_of(cpu), cpus = sysconf(_SC_NPROCESSORS_CONF);

	if (*pmu_of(cpu))
		return xasprintf("on %s", pmu_of(cpu));
	for (int other = 0; capacity && other < cpus; other++) {
		if (capacity_of(other) && capacity_of(other) != capacity)
			return xasprintf("on a core of capacity %ld", capacity);
	}
	return NULL;
}
