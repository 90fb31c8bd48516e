// SPDX-License-Identifier: GPL-2.0-only
/*
 * A system call for each entry is slow, so a map is read in batches where its type and the kernel
 * have them, and otherwise by a walk from key to key. A batch of a hash map is made of whole buckets,
 * so no key comes twice. A walk starts over when the key that it stands on is deleted.
 */
#include "kernel/map.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/blob.h"

int map__info(int fd, struct bpf_map_info *info)
{
	*info = (struct bpf_map_info){};
	return fd < 0 ? fd : bpf_obj_get_info_by_fd(fd, info, &(u32){ sizeof(*info) });
}

int map__open(u32 id, struct bpf_map_info *info)
{
	__close int fd = bpf_map_get_fd_by_id(id);

	return map__info(fd, info) ?: take_fd(fd);
}

void maps__for_each(void (*visit)(int fd, const struct bpf_map_info *info, void *ctx), void *ctx)
{
	for (u32 id = 0; !bpf_map_get_next_id(id, &id);) {
		struct bpf_map_info info;
		__close int fd = map__open(id, &info);

		if (fd >= 0)
			visit(fd, &info, ctx);
	}
}

bool map_type__is_per_cpu(u32 type)
{
	return type == BPF_MAP_TYPE_PERCPU_ARRAY || type == BPF_MAP_TYPE_PERCPU_HASH ||
	       type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

bool map_type__is_array(u32 type)
{
	return type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_PERCPU_ARRAY;
}

bool map_type__is_hash(u32 type)
{
	return type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_PERCPU_HASH ||
	       type == BPF_MAP_TYPE_LRU_HASH || type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

struct entry_layout entry_layout__of(const struct bpf_map_info *map)
{
	if (map_type__is_per_cpu(map->type))
		return (struct entry_layout){ map->key_size, roundup(map->value_size, sizeof(u64)),
					      libbpf_num_possible_cpus() };
	return (struct entry_layout){ map->key_size, map->value_size, 1 };
}

void map_copy__make_room(struct map_copy *copy, size_t more, size_t key_size, size_t value_size)
{
	if (copy->nr + more <= copy->room)
		return;
	copy->room = MAX(2 * copy->room, copy->nr + more);
	copy->keys = xreallocarray(copy->keys, copy->room, key_size ?: 1);
	copy->values = xreallocarray(copy->values, copy->room, value_size);
}

void map_copy__exit(struct map_copy *copy)
{
	free(copy->keys);
	free(copy->values);
	*copy = (struct map_copy){};
}

/* The room has to hold the longest bucket. The position is an array's key or a hash map's bucket. */
static int read_batch(struct map_reader *reader, struct map_copy *copy, size_t value_size)
{
	size_t key_size = reader->info->key_size;
	size_t room = MIN(MIB / 4 / (key_size + value_size), reader->info->max_entries) + 1;
	int err = -ENOSPC;
	u32 nr;

	for (; err == -ENOSPC; room *= 2) {
		nr = room;
		map_copy__make_room(copy, room, key_size, value_size);
		err = bpf_map_lookup_batch(reader->fd, reader->started ? reader->position : NULL,
					   reader->position, copy->keys + copy->nr * key_size,
					   copy->values + copy->nr * value_size, &nr, NULL);
	}
	if (err && err != -ENOENT)
		return err;
	copy->nr += nr;
	reader->started = true;
	memcpy(&reader->slots_done, reader->position, sizeof(u32));
	return err;
}

/* A trie is walked by the bits of its prefixes, and a prefix comes after those that it contains. */
static bool trie_key_follows(const u8 *key, const u8 *last)
{
	u32 len, last_len;

	memcpy(&len, key, sizeof(len));
	memcpy(&last_len, last, sizeof(last_len));
	for (u32 bit = 0; bit < MIN(len, last_len); bit++) {
		size_t at = sizeof(len) + bit / 8;

		if ((key[at] ^ last[at]) & 0x80 >> bit % 8)
			return key[at] & 0x80 >> bit % 8;
	}
	return len < last_len;
}

/* Only tries get large, and their order saves keeping their keys. */
static bool is_repeated(struct map_reader *reader, const u8 *key)
{
	if (reader->info->type == BPF_MAP_TYPE_LPM_TRIE)
		return reader->slots_done && !trie_key_follows(key, reader->last_key);
	return !keymap__add(&reader->seen, key, reader->info->key_size, 0);
}

static int take_step(struct map_reader *reader, struct map_copy *copy, size_t value_size)
{
	size_t key_size = reader->info->key_size;
	u8 *key = reader->position;
	int err = bpf_map_get_next_key(reader->fd, reader->started ? key : NULL, key);

	if (err)
		return err;
	reader->started = true;
	map_copy__make_room(copy, 1, key_size, value_size);
	err = bpf_map_lookup_elem(reader->fd, key, copy->values + copy->nr * value_size);
	if (err)
		return err == -ENOENT ? 0 : err;
	if (reader->in_use && is_repeated(reader, key))
		return 0;
	memcpy(copy->keys + copy->nr++ * key_size, key, key_size);
	memcpy(reader->last_key, key, key_size);
	reader->slots_done++;
	return 0;
}

int map_reader__next(struct map_reader *reader, struct map_copy *copy)
{
	struct entry_layout layout = entry_layout__of(reader->info);
	size_t value_size = layout.stride * layout.nr_values;
	u32 type = reader->info->type;

	if (layout.nr_values < 1)
		return layout.nr_values;
	if (!reader->position) {
		/* The kernel makes the batches of a trie by a walk. */
		bool is_quiet_trie = type == BPF_MAP_TYPE_LPM_TRIE && !reader->in_use;

		reader->no_batches = !map_type__is_array(type) && !map_type__is_hash(type) &&
				     !is_quiet_trie;
		reader->position = xcalloc(1, layout.key_size + sizeof(u64));
		reader->last_key = xcalloc(1, layout.key_size);
	}
	if (!reader->no_batches) {
		int err = read_batch(reader, copy, value_size);

		if (reader->started)
			return err;
		reader->no_batches = true;
	}
	return take_step(reader, copy, value_size);
}

void map_reader__exit(struct map_reader *reader)
{
	free(reader->position);
	free(reader->last_key);
	keymap__exit(&reader->seen);
}

int map__read(int fd, const struct bpf_map_info *info, bool in_use, struct map_copy *copy)
{
	__cleanup(map_reader__exit) struct map_reader reader = { fd, info, .in_use = in_use };
	int err = 0;

	while (!err)
		err = map_reader__next(&reader, copy);
	return err == -ENOENT ? 0 : err;
}

bool prog_array__next(int fd, const struct bpf_map_info *info, u32 *next, u32 *prog_id)
{
	while (info->type == BPF_MAP_TYPE_PROG_ARRAY && *next < info->max_entries) {
		u32 slot = (*next)++;

		if (!bpf_map_lookup_elem(fd, &slot, prog_id))
			return true;
	}
	return false;
}
