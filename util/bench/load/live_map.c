// SPDX-License-Identifier: GPL-2.0-only
/* Under emulation a system call for each entry is slow, so this goes by batches or by memory. */
#include "bench/load/live_map.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>

#include "base/log.h"

#define BLOCK_SIZE 4096
#define BATCH_SIZE MIB
#define BATCH_MIN  256 /* entries */

enum keeping {
	KEEP_NOTHING,
	KEEP_ARRAY,
	KEEP_TABLE,
	KEEP_QUEUE,
};

static enum keeping keeping_of(const struct live_map *map)
{
	u32 type = map->info.type;

	if (map_type__is_array(type))
		return KEEP_ARRAY;
	if (map_type__is_hash(type) || type == BPF_MAP_TYPE_LPM_TRIE)
		return KEEP_TABLE;
	if (type == BPF_MAP_TYPE_QUEUE || type == BPF_MAP_TYPE_STACK)
		return KEEP_QUEUE;
	return KEEP_NOTHING;
}

bool live_map__is_one_way(const struct live_map *map)
{
	u32 type = map->info.type;

	return type == BPF_MAP_TYPE_BLOOM_FILTER || type == BPF_MAP_TYPE_STACK_TRACE ||
	       type == BPF_MAP_TYPE_TASK_STORAGE || type == TYPE_CGRP_STORAGE || type == TYPE_ARENA;
}

static size_t stride_of(const struct live_map *map)
{
	return roundup((size_t)map->info.value_size, sizeof(u64));
}

int live_map__init(struct live_map *map, const char *name, int fd)
{
	struct entry_layout layout;

	*map = (struct live_map){ .name = xstrdup(name), .fd = fd };
	if (map__info(fd, &map->info))
		return pr_errno("cannot open the map %s", name);
	layout = entry_layout__of(&map->info);
	if (layout.nr_values < 1)
		return pr_err(-EIO, "cannot count the CPUs: %s", strerror(-layout.nr_values));
	map->value_size = layout.stride * layout.nr_values;
	if (map->info.type != BPF_MAP_TYPE_ARRAY || !(map->info.map_flags & BPF_F_MMAPABLE))
		return 0;
	map->memory_size = roundup(map->info.max_entries * stride_of(map), BLOCK_SIZE);
	map->memory = mmap(NULL, map->memory_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (map->memory != MAP_FAILED)
		return 0;
	map->memory = NULL;
	return pr_errno("cannot map %s into memory", name);
}

void live_map__exit(struct live_map *map)
{
	if (map->memory)
		munmap(take_ptr(map->memory), map->memory_size);
	close_fd(&map->fd);
	free(take_ptr(map->name));
}

static size_t batch_length(const struct live_map *map)
{
	return MAX(BATCH_SIZE / (map->info.key_size + map->value_size), BATCH_MIN);
}

/* Some types and kernels have no batches. *@done is how many the kernel took. It logs no error. */
static int update(const struct live_map *map, const u8 *keys, const u8 *values, size_t nr,
		  size_t *done)
{
	size_t key_size = map->info.key_size;
	u32 count = nr;
	int err = 0;

	*done = nr;
	if (!nr || (key_size && !bpf_map_update_batch(map->fd, keys, values, &count, NULL)))
		return 0;
	for (*done = count < nr ? count : 0; *done < nr && !err; *done += !err)
		err = bpf_map_update_elem(map->fd, key_size ? keys + *done * key_size : NULL,
					  values + *done * map->value_size, BPF_ANY);
	return err;
}

static int write_memory(const struct live_map *map, const u8 *keys, const u8 *values, size_t nr,
			size_t *done)
{
	for (*done = 0; *done < nr; ++*done) {
		u32 index;

		memcpy(&index, keys + *done * sizeof(index), sizeof(index));
		if (index >= map->info.max_entries)
			return -E2BIG;
		memcpy(map->memory + index * stride_of(map), values + *done * map->value_size,
		       map->value_size);
	}
	return 0;
}

static int fill_batch(const struct live_map *map, const u8 *keys, const u8 *values, size_t nr,
		      size_t *done)
{
	size_t size = map->info.value_size;
	__free u8 *copies = NULL;

	if (map->memory)
		return write_memory(map, keys, values, nr, done);
	if (map->value_size == size)
		return update(map, keys, values, nr, done);
	copies = xcalloc(nr, map->value_size);
	for (size_t at = 0; at < nr * map->value_size; at += stride_of(map))
		memcpy(copies + at, values + at / map->value_size * size, size);
	return update(map, keys, copies, nr, done);
}

bool live_map__is_lru(const struct live_map *map)
{
	return map->info.type == BPF_MAP_TYPE_LRU_HASH ||
	       map->info.type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

/* An LRU map starts to evict some time before it is full. */
static bool may_evict(const struct live_map *map, size_t nr_entries)
{
	size_t margin = 2UL * 128 * libbpf_num_possible_cpus();

	return nr_entries + margin >= map->info.max_entries ||
	       map->info.map_flags & BPF_F_NO_COMMON_LRU;
}

size_t live_map__count_evicted(const struct live_map *map, const struct map_entries *entries)
{
	__free void *value = xcalloc(1, map->value_size);
	size_t lost = 0;

	if (!live_map__is_lru(map) || !may_evict(map, entries->nr))
		return 0;
	for (size_t i = 0; i < entries->nr; i++)
		lost += bpf_map_lookup_elem(map->fd, map_entries__key(entries, i), value) ==
			-ENOENT;
	return lost;
}

int live_map__fill(const struct live_map *map, const struct map_entries *entries, size_t first,
		   size_t nr, const void *values)
{
	for (size_t at = 0, done; at < nr; at += done) {
		int err = fill_batch(map, map_entries__key(entries, first + at),
				     (const u8 *)values + at * map->info.value_size,
				     MIN(nr - at, batch_length(map)), &done);

		if (!err)
			continue;
		log__at(entries->source, entries->origins[first + at + done].line, entries->unit);
		return pr_err(-EINVAL, "the map %s does not take it: %s", map->name,
			      err == -E2BIG ? "the key is past its end, or it is full" :
					      strerror(-err));
	}
	return 0;
}

int live_map__fill_by_cpu(const struct live_map *map, const struct map_entries *by_cpu)
{
	int nr_cpus = (int)(map->value_size / stride_of(map));
	__free u8 *values = xcalloc(1, map->value_size);

	for (size_t i = 0; i < by_cpu->nr; i++) {
		const u8 *key = map_entries__key(by_cpu, i);
		int wanted = by_cpu->origins[i].cpu;

		for (int cpu = 0; cpu < nr_cpus; cpu++) {
			if (wanted == cpu || wanted == ALL_CPUS)
				memcpy(values + cpu * stride_of(map), map_entries__value(by_cpu, i),
				       by_cpu->value_size);
		}
		if (i + 1 < by_cpu->nr && !memcmp(key, key + by_cpu->key_size, by_cpu->key_size))
			continue;
		/* An LRU map may have evicted the key, which is a doubt. */
		if (bpf_map_update_elem(map->fd, key, values, BPF_EXIST) && errno != ENOENT)
			return pr_errno("the map %s does not take its values for each CPU",
					map->name);
		memset(values, 0, map->value_size);
	}
	return 0;
}

static bool is_zero(const u8 *block)
{
	const u64 *words = (const u64 *)block;
	u64 any = 0;

	for (size_t i = 0; i < BLOCK_SIZE / sizeof(u64); i += 4)
		any |= words[i] | words[i + 1] | words[i + 2] | words[i + 3];
	return !any;
}

static void copy_memory(const struct live_map *map, struct map_copy *copy)
{
	for (size_t at = 0; at < map->memory_size; at += BLOCK_SIZE) {
		if (is_zero(map->memory + at))
			continue;
		map_copy__make_room(copy, 1, sizeof(at), BLOCK_SIZE);
		((size_t *)copy->keys)[copy->nr] = at;
		memcpy(copy->values + copy->nr++ * BLOCK_SIZE, map->memory + at, BLOCK_SIZE);
	}
}

static void restore_memory(const struct live_map *map, const struct map_copy *copy)
{
	for (size_t at = 0, next = 0; at < map->memory_size; at += BLOCK_SIZE) {
		if (next < copy->nr && ((const size_t *)copy->keys)[next] == at)
			memcpy(map->memory + at, copy->values + next++ * BLOCK_SIZE, BLOCK_SIZE);
		else if (!is_zero(map->memory + at))
			memset(map->memory + at, 0, BLOCK_SIZE);
	}
}

/* A queue or stack is left empty. */
static int read_entries(const struct live_map *map, struct map_copy *copy)
{
	if (map->info.key_size)
		return map__read(map->fd, &map->info, false, copy);
	for (;; copy->nr++) {
		int err;

		map_copy__make_room(copy, 1, 0, map->value_size);
		err = bpf_map_lookup_and_delete_elem(map->fd, NULL,
						     copy->values + copy->nr * map->value_size);
		if (err)
			return err == -ENOENT ? 0 : err;
	}
}

bool live_map__is_evicting(const struct live_map *map)
{
	__cleanup(map_copy__exit) struct map_copy now = {};

	return read_entries(map, &now) || (now.nr && may_evict(map, now.nr));
}

static void reverse(u8 *items, size_t nr, size_t size)
{
	__free u8 *spare = xcalloc(1, size);

	for (size_t i = 0; i < nr / 2; i++) {
		memcpy(spare, items + i * size, size);
		memcpy(items + i * size, items + (nr - 1 - i) * size, size);
		memcpy(items + (nr - 1 - i) * size, spare, size);
	}
}

/*
 * Gives the entries in the order in which they have to be put back. A new entry goes to the top of
 * a stack, and to the head of a hash bucket, where its place decides what a look-up costs.
 */
static int read_for_update(const struct live_map *map, struct map_copy *copy)
{
	int err = read_entries(map, copy);

	if (keeping_of(map) == KEEP_TABLE || map->info.type == BPF_MAP_TYPE_STACK) {
		reverse(copy->keys, copy->nr, map->info.key_size);
		reverse(copy->values, copy->nr, map->value_size);
	}
	return err;
}

static int put_back(const struct live_map *map, const struct map_copy *copy)
{
	return update(map, copy->keys, copy->values, copy->nr, &(size_t){ 0 });
}

int live_map__copy(const struct live_map *map, struct map_copy *copy)
{
	int err = 0;

	*copy = (struct map_copy){};
	if (map->memory)
		copy_memory(map, copy);
	else if (keeping_of(map) != KEEP_NOTHING)
		err = read_for_update(map, copy);
	if (keeping_of(map) == KEEP_QUEUE)
		err = err ?: put_back(map, copy);
	return err ? pr_err(-EIO, "cannot read the map %s: %s", map->name, strerror(-err)) : 0;
}

static int delete_entries(const struct live_map *map, const struct map_copy *copy)
{
	u32 count = copy->nr;
	int err = 0;

	if (!count || !bpf_map_delete_batch(map->fd, copy->keys, &count, NULL))
		return 0;
	for (size_t i = 0; i < copy->nr && (!err || err == -ENOENT); i++)
		err = bpf_map_delete_elem(map->fd, copy->keys + i * map->info.key_size);
	return err == -ENOENT ? 0 : err;
}

static int restore_entries(const struct live_map *map, const struct map_copy *copy)
{
	__cleanup(map_copy__exit) struct map_copy now = {};
	enum keeping keeping = keeping_of(map);
	int err = keeping == KEEP_ARRAY ? 0 : read_for_update(map, &now);

	if (err || keeping != KEEP_TABLE)
		return err ?: put_back(map, copy);
	if (now.nr == copy->nr && !memcmp(now.keys, copy->keys, now.nr * map->info.key_size) &&
	    !memcmp(now.values, copy->values, now.nr * map->value_size))
		return 0;
	return delete_entries(map, &now) ?: put_back(map, copy);
}

int live_map__restore(const struct live_map *map, const struct map_copy *copy)
{
	int err = 0;

	if (map->memory)
		restore_memory(map, copy);
	else if (keeping_of(map) != KEEP_NOTHING)
		err = restore_entries(map, copy);
	return err ? pr_err(-EIO, "cannot put the map %s back: %s", map->name, strerror(-err)) : 0;
}
