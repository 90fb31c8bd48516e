// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/reach.h"

const struct bpf_map_info *reach__find_map(const struct reach *reach, u32 id)
{
	return hashmap__item(&reach->known_maps, &reach->maps, id);
}

static void add_prog(struct reach *reach, u32 id)
{
	if (hashmap__mark(&reach->known_progs, id))
		*vec__push(&reach->progs) = id;
}

static void add_map(struct reach *reach, u32 id)
{
	__cleanup(map_copy__exit) struct map_copy inner = {};
	struct bpf_map_info info;
	__close int fd = -1;

	if (reach__find_map(reach, id))
		return;
	fd = map__open(id, &info);
	if (fd < 0) {
		reach->partial |= fd != -ENOENT;
		return;
	}
	*hashmap__push(&reach->known_maps, &reach->maps, id) = info;
	for (u32 slot = 0, prog_id; prog_array__next(fd, &info, &slot, &prog_id);)
		add_prog(reach, prog_id);
	if (map__holds_maps(&info))
		map__read(fd, &info, true, &inner);
	for (size_t i = 0; i < inner.nr; i++)
		add_map(reach, ((const u32 *)inner.values)[i]);
}

void reach__add(struct reach *reach, u32 prog_id)
{
	size_t next = reach->progs.nr;

	add_prog(reach, prog_id);
	for (; next < reach->progs.nr; next++) {
		__close int fd = prog__open(reach->progs.items[next]);
		struct used_maps used = prog__used_maps(fd);

		reach->partial |= fd < 0 && fd != -ENOENT;
		for (u32 i = 0; i < used.nr; i++)
			add_map(reach, used.ids[i]);
	}
}

void reach__exit(struct reach *reach)
{
	vec__free(&reach->progs);
	vec__free(&reach->maps);
	hashmap__exit(&reach->known_progs);
	hashmap__exit(&reach->known_maps);
}
