// SPDX-License-Identifier: GPL-2.0-only
#include "capture/entries.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/blob.h"
#include "base/hash.h"
#include "base/hashmap.h"
#include "value/value_text.h"

#define BATCH_SIZE (MIB / 4)

struct entry_copy {
	int fd;
	const struct bpf_map_info *map;
	size_t values_size;
	FILE *out;
	struct watcher *watcher;
	const char *name;
	u64 nr;
};

static bool is_per_cpu(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_PERCPU_ARRAY || type == BPF_MAP_TYPE_PERCPU_HASH ||
	       type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

static bool has_batches(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_LRU_HASH ||
	       type == BPF_MAP_TYPE_ARRAY || is_per_cpu(type);
}

bool entries__can_be_read(enum bpf_map_type type)
{
	switch (type) {
	case BPF_MAP_TYPE_LPM_TRIE:
	case BPF_MAP_TYPE_PROG_ARRAY:
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
	case BPF_MAP_TYPE_DEVMAP:
	case BPF_MAP_TYPE_DEVMAP_HASH:
		return true;
	default:
		return has_batches(type);
	}
}

struct entry_layout entry_layout__of(const struct bpf_map_info *map)
{
	if (is_per_cpu(map->type))
		return (struct entry_layout){ map->key_size, roundup(map->value_size, sizeof(u64)),
					      libbpf_num_possible_cpus() };
	return (struct entry_layout){ map->key_size, map->value_size, 1 };
}

static void put_entry(struct entry_copy *copy, const u8 *key, const u8 *values)
{
	enum bpf_map_type type = copy->map->type;

	if ((type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_PERCPU_ARRAY) &&
	    bytes__are_zero(values, copy->values_size))
		return;
	fwrite_unlocked(key, 1, copy->map->key_size, copy->out);
	fwrite_unlocked(values, 1, copy->values_size, copy->out);
	copy->nr++;
}

static int show_progress(const struct entry_copy *copy, u64 slots)
{
	double fraction = (double)slots / MAX(copy->map->max_entries, 1);

	return copy->watcher->progress(copy->watcher, copy->name, MIN(fraction, 1));
}

/* A hash map gives whole buckets, so no key comes twice however the program changes the map. */
static int copy_batches(struct entry_copy *copy)
{
	size_t key_size = copy->map->key_size;
	u32 room = MAX(BATCH_SIZE / (key_size + copy->values_size), 1);
	__free u32 *position = xcalloc(1, key_size + sizeof(u32));
	__free u8 *keys = NULL;
	__free u8 *values = NULL;
	bool started = false;
	int err;

	do {
		u32 nr = room;

		keys = xreallocarray(keys, room, key_size);
		values = xreallocarray(values, room, copy->values_size);
		err = bpf_map_lookup_batch(copy->fd, started ? position : NULL, position, keys,
					   values, &nr, NULL);
		for (u32 i = 0; (!err || err == -ENOENT) && i < nr; i++)
			put_entry(copy, keys + i * key_size, values + i * copy->values_size);
		started |= !err;
		if (err == -ENOSPC)
			room *= 2;
		/* The position is an array's key or a hash map's bucket. */
		else if (!err)
			err = show_progress(copy, *position);
	} while (!err || err == -ENOSPC);
	return err == -ENOENT ? 0 : err;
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

/* A walk starts over when the key that it stands on is deleted. Only tries get large. */
static bool is_repeated(const struct entry_copy *copy, struct hashmap *seen, const u8 *key,
			const u8 *last)
{
	u64 hash = hash__add(HASH_START, key, copy->map->key_size);

	if (copy->map->type == BPF_MAP_TYPE_LPM_TRIE)
		return copy->nr && !trie_key_follows(key, last);
	if (hashmap__find(seen, hash) != HASHMAP_NONE)
		return true;
	hashmap__add(seen, hash, 0);
	return false;
}

static int copy_by_walk(struct entry_copy *copy)
{
	__cleanup(hashmap__exit) struct hashmap seen = {};
	__free u8 *key = xcalloc(1, copy->map->key_size);
	__free u8 *last = xcalloc(1, copy->map->key_size);
	__free u8 *value = xcalloc(1, copy->values_size);
	int err;

	for (err = bpf_map_get_next_key(copy->fd, NULL, key); !err;
	     err = bpf_map_get_next_key(copy->fd, key, key)) {
		err = bpf_map_lookup_elem(copy->fd, key, value);
		if (err && err != -ENOENT)
			return err;
		if (err || is_repeated(copy, &seen, key, last))
			continue;
		put_entry(copy, key, value);
		memcpy(last, key, copy->map->key_size);
		err = show_progress(copy, copy->nr);
		if (err)
			return err;
	}
	return err == -ENOENT ? 0 : err;
}

int entries__copy(int fd, const struct bpf_map_info *map, FILE *out, u64 *nr,
		  struct watcher *watcher, const char *name)
{
	struct entry_layout layout = entry_layout__of(map);
	struct entry_copy copy = {
		fd, map, layout.stride * layout.nr_values, out, watcher, name, 0
	};
	int err;

	if (layout.nr_values < 1)
		return layout.nr_values;
	err = has_batches(map->type) ? copy_batches(&copy) : copy_by_walk(&copy);
	*nr = copy.nr;
	return err;
}
