// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only the memory that a guest touches costs the host anything, so the estimate is generous. It
 * grows in large steps, so that both sides of a comparison nearly always get the same machine.
 */
#include "bench/guest_memory.h"

#include "base/log.h"
#include "kernel/map.h"
#include "suite/object.h"

#define STEP	       (512 * MIB)
#define WITHOUT_MAPS   (128 * MIB)
#define HASH_OVERHEAD  96 /* for each entry: its header, and up to two buckets */
#define PERCPU_POINTER 8

/* The maps themselves, those of the load before, which the kernel frees late, and our copies. */
#define COPIES 3

/* @given is how many entries the suite has for it. */
static double map_bytes(const struct bpf_map *map, u32 max_entries, u64 given, u32 nr_cpus)
{
	u32 copies = map_type__is_per_cpu(bpf_map__type(map)) ? nr_cpus : 1;
	double value = (double)roundup((u64)bpf_map__value_size(map), sizeof(u64)) * copies;
	double entry = HASH_OVERHEAD + bpf_map__key_size(map) + value;

	switch (bpf_map__type(map)) {
	case BPF_MAP_TYPE_RINGBUF:
	case BPF_MAP_TYPE_USER_RINGBUF:
		return max_entries;
	case BPF_MAP_TYPE_LPM_TRIE:
		return 2 * entry * (double)given;
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
	case BPF_MAP_TYPE_LRU_PERCPU_HASH:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
	case BPF_MAP_TYPE_SOCKHASH:
	case BPF_MAP_TYPE_DEVMAP_HASH:
	case BPF_MAP_TYPE_STACK_TRACE:
		if (bpf_map__map_flags(map) & BPF_F_NO_PREALLOC)
			return entry * (double)given + (double)max_entries * HASH_OVERHEAD / 3;
		return entry * max_entries;
	case BPF_MAP_TYPE_PERCPU_ARRAY:
		return (value + PERCPU_POINTER) * max_entries;
	default:
		return value * max_entries;
	}
}

static double with_inner_maps(struct bpf_map *map, const struct layers *layers, u32 nr_cpus)
{
	const struct bpf_map *inner = bpf_map__inner_map(map);
	double bytes = 0;
	u64 given = 0;

	for (int i = 0; i < NR_LAYERS; i++) {
		vec__for_each(&layers->at[i]->maps, entries) {
			if (!streq((*entries)->map, bpf_map__name(map)))
				continue;
			given += (*entries)->nr;
			vec__for_each(&(*entries)->refs, ref) {
				if (inner && ref->entries)
					bytes += map_bytes(inner,
							   layers__max_entries(layers, inner),
							   ref->entries->nr, nr_cpus);
			}
		}
	}
	return bytes + map_bytes(map, layers__max_entries(layers, map), given, nr_cpus);
}

static double scenario_bytes(const struct objects *objects, struct layers layers, u32 nr_cpus)
{
	struct bpf_map *map;
	double bytes = 0;

	vec__for_each(&objects->all, object) {
		bpf_object__for_each_map(map, object->bpf)
			bytes += with_inner_maps(map, &layers, nr_cpus);
	}
	return bytes;
}

int guest_memory__estimate(const struct suite *suite, long *mib)
{
	__cleanup(objects__exit) struct objects objects = {};
	double host = (double)sysconf(_SC_PHYS_PAGES) * getpagesize(), maps = 0;
	int err = objects__open(&objects, &suite->objects);

	if (err)
		return err;
	vec__for_each(&suite->scenarios, scenario)
		maps = MAX(maps, scenario_bytes(&objects, suite__layers(suite, scenario),
						MAX(placement__nr_cpus(&suite->placement), 2)));
	if (maps > host)
		return pr_err(-ENOMEM,
			      "the maps take about %.0f MiB, and this machine has %.0f" HINT
			      "make them smaller with --map-size, or choose the guest's --memory",
			      maps / MIB, host / MIB);
	*mib = (long)(roundup((u64)MIN(WITHOUT_MAPS + COPIES * maps, host * 3 / 4), STEP) / MIB);
	return 0;
}
