// SPDX-License-Identifier: GPL-2.0-only
#include "trace/map_census.h"

#include "kernel/map.h"
#include "kernel/prog.h"
#include "profile/map_usage.h"

static bool can_be_full(const struct bpf_map_info *info)
{
	return map_type__is_hash(info->type) || info->type == BPF_MAP_TYPE_HASH_OF_MAPS ||
	       info->type == BPF_MAP_TYPE_LPM_TRIE;
}

static void count_entries(int fd, const struct bpf_map_info *info, struct map_usage *size)
{
	__cleanup(map_reader__exit) struct map_reader reader = { .fd = fd, .info = info };
	__cleanup(map_copy__exit) struct map_copy copy = {};
	int err = 0;

	while (!err) {
		copy.nr = 0;
		err = map_reader__next(&reader, &copy);
		size->entries += copy.nr;
	}
	size->counted = err == -ENOENT;
}

/* Returns whether the map is still there. */
static bool describe(json_t *list, const struct jit_map *map, bool with_entries)
{
	struct map_usage size = { .name = (char *)map->name };
	struct bpf_map_info info;
	__close int fd = map__open(map->id, &info);

	if (fd < 0)
		return false;
	size.bytes = fdinfo__number(0, fd, "\nmemlock:");
	size.max_entries = info.max_entries;
	if (with_entries && can_be_full(&info))
		count_entries(fd, &info, &size);
	json_array_append_new(list, map_usage__to_json(&size));
	return true;
}

json_t *map_census__add(struct map_census *census, const struct jit_prog *prog)
{
	json_t *list = json_array();

	vec__for_each(&prog->maps, map) {
		if (!vec__any(&census->maps, known, known->id == map->id) &&
		    describe(list, map, false))
			*vec__push(&census->maps) = (struct jit_map){ map->id, xstrdup(map->name) };
	}
	return list;
}

json_t *map_census__count(struct map_census *census)
{
	json_t *list = json_array();

	vec__remove_if(&census->maps, map, !describe(list, map, true), free((char *)map->name));
	return list;
}
