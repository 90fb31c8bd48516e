// SPDX-License-Identifier: GPL-2.0-only
/* The core, cache, cluster, die, socket or NUMA node of a CPU, as sysfs describes them. */
#include "target/cpus.h"

#include "base/fs.h"
#include "base/log.h"

#define CPU_PATH "%s/devices/system/cpu/cpu%d/"

/* A level that the machine lacks has no file, or reads -1. */
static u32 topology_id(int cpu, const char *name)
{
	long id = 0;

	fs__read_long(&id, CPU_PATH "topology/%s", fs__sysfs(), cpu, name);
	return MAX(id, 0);
}

/* A kernel without NUMA has no such links, and all its CPUs are on node 0. */
static int node_of(int cpu)
{
	long node = 0;
	__cleanup(globfree) glob_t links = {};

	fs__glob(&links, CPU_PATH "node[0-9]*", fs__sysfs(), cpu);
	if (links.gl_pathc)
		node = strtol(strrchr(links.gl_pathv[0], '/') + strlen("/node"), NULL, 10);
	return (int)node;
}

struct cache {
	u16 level;
	u16 first_cpu; /* of those that share it, by which perf names a cache */
};

static int find_cache(int cpu, int wanted_level, struct cache *cache)
{
	long level;

	*cache = (struct cache){};
	for (int i = 0; !fs__read_long(&level, CPU_PATH "cache/index%d/level", fs__sysfs(), cpu, i);
	     i++) {
		__free char *cpus = fs__read(CPU_PATH "cache/index%d/shared_cpu_list", fs__sysfs(),
					     cpu, i);

		if (cpus && level > cache->level && (!wanted_level || level == wanted_level))
			*cache = (struct cache){ level, strtol(cpus, NULL, 10) };
	}
	if (cache->level)
		return 0;
	return pr_err(-ENOENT,
		      "the kernel describes no such cache for CPU %d" HINT
		      "'lscpu --caches' lists the levels; or use --per-core or --per-socket",
		      cpu);
}

#define set_group(group, order, ...)                                           \
	do {                                                                   \
		(group)->key = (order);                                        \
		snprintf((group)->label, sizeof((group)->label), __VA_ARGS__); \
	} while (0)

int topology__group(int cpu, enum cpu_grouping grouping, struct cpu_group *group)
{
	u16 socket = topology_id(cpu, "physical_package_id"), die = topology_id(cpu, "die_id");
	u32 id;
	s64 die_key = (s64)socket << 40 | (s64)die << 24;
	struct cache cache;
	int err;

	switch (grouping) {
	case CPUS_APART:
		set_group(group, cpu, "%d", cpu);
		return 0;
	case CPUS_BY_CORE:
		id = topology_id(cpu, "core_id");
		set_group(group, die_key | id, "S%u-D%u-C%u", socket, die, id);
		return 0;
	case CPUS_BY_CLUSTER:
		id = topology_id(cpu, "cluster_id");
		set_group(group, die_key | id, "S%u-D%u-CLS%u", socket, die, id);
		return 0;
	case CPUS_BY_DIE:
		set_group(group, die_key, "S%u-D%u", socket, die);
		return 0;
	case CPUS_BY_SOCKET:
		set_group(group, socket, "S%u", socket);
		return 0;
	case CPUS_BY_NODE:
		set_group(group, node_of(cpu), "N%lld", group->key);
		return 0;
	default:
		err = find_cache(cpu, (int)(grouping - CPUS_BY_CACHE), &cache);
		set_group(group, die_key | cache.level << 16 | cache.first_cpu, "S%u-D%u-L%u-ID%u",
			  socket, die, cache.level, cache.first_cpu);
		return err;
	}
}
