// SPDX-License-Identifier: GPL-2.0-only
#include "bench/loader/adopted.h"

#include <bpf/bpf.h>

#include "bench/loader/findings.h"
#include "kernel/reach.h"

/* In a hash map that is fuller than this, a look-up may well meet another key. */
#define CROWDED 0.01

static int open_prog(const struct findings *findings, const char *name)
{
	vec__for_each(&findings->progs, prog) {
		if (streq((*prog)->subject->name, name))
			return prog__open((*prog)->subject->id);
	}
	return -ENOENT;
}

static const struct bpf_map *find_in_outline(const struct objects *objects,
					     const struct found_map *found)
{
	const struct bpf_object *outline = objects->all.items[0].bpf;
	struct bpf_map *map = found->name ? bpf_object__find_map_by_name(outline, found->name) :
					    NULL;

	if (map && bpf_map__key_size(map) == found->info.key_size &&
	    bpf_map__value_size(map) == found->info.value_size)
		return map;
	return NULL;
}

static int adopt_map(struct adopted *adopted, const struct objects *outline,
		     const struct found_map *found)
{
	__close int fd = bpf_map_get_fd_by_id(found->info.id);
	struct adopted_map *map;

	if (fdinfo__number(0, fd, "\nfrozen:"))
		return 0;
	map = vec__push(&adopted->maps);
	map->map = find_in_outline(outline, found);
	return first_of(live_map__init(&map->live, found->name ?: found->info.name, take_fd(fd)),
			live_map__copy(&map->live, &map->found));
}

int adopted__init(struct adopted *adopted, struct objects *outline, bool with_maps)
{
	__cleanup(findings__exit) struct findings findings = {};
	int err = findings__collect(&findings);

	vec__for_each(&outline->progs, prog)
		*vec__push(&outline->adopted_fds) = open_prog(&findings, bpf_program__name(*prog));
	vec__for_each(&findings.maps, map) {
		if (with_maps && !err)
			err = adopt_map(adopted, outline, map);
	}
	return err;
}

void adopted__exit(struct adopted *adopted)
{
	vec__for_each(&adopted->maps, map) {
		live_map__restore(&map->live, &map->found);
		map_copy__exit(&map->found);
		live_map__exit(&map->live);
	}
	vec__free(&adopted->maps);
}

static bool is_left_to_chance(const struct live_map *map)
{
	__cleanup(map_copy__exit) struct map_copy now = {};

	if (!map_type__is_hash(map->info.type))
		return false;
	if (map->info.map_flags & BPF_F_ZERO_SEED || live_map__copy(map, &now))
		return false;
	return (double)now.nr > 1 + CROWDED * map->info.max_entries;
}

static void doubt_map(const struct live_map *map, const char *name, struct doubts *doubts)
{
	if (map->info.type == BPF_MAP_TYPE_PROG_ARRAY &&
	    !prog_array__next(map->fd, &map->info, &(u32){ 0 }, &(u32){ 0 }))
		doubts__add(
			doubts, DOUBT_TAIL_CALL,
			"the program array %s is empty, so the figure of %s may lack what it would run; the kernel empties it unless it is pinned or its loader keeps running",
			map->name, name);
	if (map->info.type == BPF_MAP_TYPE_PERF_EVENT_ARRAY)
		doubts__add(
			doubts, DOUBT_EMPTY_MAP,
			"nobody reads the perf event array %s meanwhile, so the figure of %s lacks any output to it; 'perf-bpf stat' measures a program with its reader",
			map->name, name);
	if (is_left_to_chance(map))
		doubts__add(
			doubts, DOUBT_STATE,
			"the hash seed of %s is random, so a look-up in it can cost a few instructions more or less in another build; have the loader set BPF_F_ZERO_SEED for the benchmark",
			map->name);
	if (live_map__is_one_way(map))
		doubts__add(doubts, DOUBT_STATE,
			    "the map %s cannot be put back, so it keeps what earlier runs add",
			    map->name);
}

void adopted__add_doubts(const struct adopted *adopted, const char *name, u32 prog_id,
			 struct doubts *doubts)
{
	__cleanup(reach__exit) struct reach reach = {};

	if (!adopted->maps.nr)
		return;
	reach__add(&reach, prog_id);
	vec__for_each(&adopted->maps, map) {
		if (reach__find_map(&reach, map->live.info.id))
			doubt_map(&map->live, name, doubts);
	}
}
