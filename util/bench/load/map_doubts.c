// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/map_doubts.h"

#include "bench/load/uses.h"

static bool has_entries(const struct live_map *map)
{
	__cleanup(map_reader__exit) struct map_reader reader = { map->fd, .info = &map->info };
	__cleanup(map_copy__exit) struct map_copy entries = {};
	int err = 0;

	while (!err && !entries.nr)
		err = map_reader__next(&reader, &entries);
	return entries.nr;
}

/* Returns what to do about it, or NULL if being empty means nothing for such a map. */
static const char *advise(const struct live_map *map)
{
	switch (map->info.type) {
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
		return "fill it with --map, from lines of KEY = {entries: FILE}";
	case BPF_MAP_TYPE_DEVMAP:
	case BPF_MAP_TYPE_DEVMAP_HASH:
		return "fill it with --map; device 1 is always there";
	case BPF_MAP_TYPE_CPUMAP:
		return "fill it with --map";
	case BPF_MAP_TYPE_XSKMAP:
	case BPF_MAP_TYPE_SOCKMAP:
	case BPF_MAP_TYPE_SOCKHASH:
	case BPF_MAP_TYPE_REUSEPORT_SOCKARRAY:
		return "'perf-bpf stat' measures a program with its sockets";
	default:
		return NULL;
	}
}

void map_doubts__check(const struct loaded *loaded, const char *name, const struct reach *reach,
		       struct doubts *doubts)
{
	vec__for_each(&loaded->maps, map) {
		const char *advice = advise(&map->live);

		if (advice && reach__find_map(reach, map->live.info.id) &&
		    !uses__missed_map(map->live.info.id) && !has_entries(&map->live))
			doubts__add(doubts, DOUBT_EMPTY_MAP,
				    "the %s %s is empty, so %s may take a path for that case; %s",
				    libbpf_bpf_map_type_str(map->live.info.type), map->live.name,
				    name, advice);
	}
}

/* To drain such a buffer would be to steal from its reader. */
void map_doubts__check_live(const char *name, u32 prog_id, struct doubts *doubts)
{
	__cleanup(reach__exit) struct reach reach = {};

	reach__add(&reach, prog_id);
	vec__for_each(&reach.maps, map) {
		if (map__is_event_buffer(map))
			doubts__add(
				doubts, DOUBT_STATE,
				"test runs of %s can flood its buffer %s, and a run that finds no room costs less; 'perf-bpf stat -b' measures real runs",
				name, map->name);
	}
}
