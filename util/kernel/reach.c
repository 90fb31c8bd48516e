// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/reach.h"

#include <bpf/bpf.h>

#include "kernel/prog.h"

struct used_maps prog__used_maps(int prog_fd)
{
	struct used_maps used = {};
	struct bpf_prog_info info = { .nr_map_ids = MAX_USED_MAPS,
				      .map_ids = ptr_to_u64(used.ids) };

	if (!prog__info(prog_fd, &info))
		used.nr = MIN(info.nr_map_ids, MAX_USED_MAPS);
	return used;
}

const struct bpf_map_info *reach__find_map(const struct reach *reach, u32 id)
{
	u32 at = hashmap__find(&reach->known_maps, id);

	return at == HASHMAP_NONE ? NULL : &reach->maps.items[at];
}

static void add_prog(struct reach *reach, u32 id)
{
	if (reach__has_prog(reach, id))
		return;
	hashmap__add(&reach->known_progs, id, 0);
	*vec__push(&reach->progs) = id;
}

/* Read from user space, the values of such a map are ids. */
static void add_values(struct reach *reach, int fd, const struct bpf_map_info *info,
		       void (*add)(struct reach *reach, u32 id))
{
	__free u8 *key = xcalloc(1, info->key_size);
	u32 id;

	for (u8 *before = NULL; !bpf_map_get_next_key(fd, before, key); before = key) {
		if (!bpf_map_lookup_elem(fd, key, &id))
			add(reach, id);
	}
}

static void add_map(struct reach *reach, u32 id)
{
	struct bpf_map_info info = {};
	__close int fd = -1;

	if (reach__find_map(reach, id))
		return;
	fd = bpf_map_get_fd_by_id(id);
	if (fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &(u32){ sizeof(info) })) {
		reach->partial |= fd != -ENOENT;
		return;
	}
	hashmap__add(&reach->known_maps, id, reach->maps.nr);
	*vec__push(&reach->maps) = info;
	if (info.type == BPF_MAP_TYPE_PROG_ARRAY)
		add_values(reach, fd, &info, add_prog);
	if (info.type == BPF_MAP_TYPE_ARRAY_OF_MAPS || info.type == BPF_MAP_TYPE_HASH_OF_MAPS)
		add_values(reach, fd, &info, add_map);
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

struct bpf_insn *prog__read_insns(u32 id, size_t *nr)
{
	__close int fd = prog__open(id);
	__free struct bpf_insn *insns = NULL;
	struct bpf_prog_info info = {};

	if (prog__info(fd, &info) || !info.xlated_prog_len)
		return NULL;
	*nr = info.xlated_prog_len / sizeof(*insns);
	insns = xcalloc(*nr, sizeof(*insns));
	info = (struct bpf_prog_info){ .xlated_prog_len = *nr * sizeof(*insns),
				       .xlated_prog_insns = ptr_to_u64(insns) };
	if (prog__info(fd, &info) || !info.xlated_prog_insns)
		return NULL;
	return take_ptr(insns);
}
