/* SPDX-License-Identifier: GPL-2.0-only */
/* Maps in the kernel: what they are, and what they hold. Nothing here logs an error. */
#ifndef KERNEL_MAP_H
#define KERNEL_MAP_H

#include <linux/bpf.h>

#include "base/keymap.h"

/* Newer than the oldest headers that we build with. */
#define TYPE_CGRP_STORAGE 32
#define TYPE_ARENA	  33

int map__info(int fd, struct bpf_map_info *info);

/* Returns an fd, or a negative errno with a zeroed @info. */
int map__open(u32 id, struct bpf_map_info *info);

/* Visits each map, whose fd is open for the time of the call. */
void maps__for_each(void (*visit)(int fd, const struct bpf_map_info *info, void *ctx), void *ctx);

static inline bool map__holds_maps(const struct bpf_map_info *info)
{
	return info->type == BPF_MAP_TYPE_ARRAY_OF_MAPS || info->type == BPF_MAP_TYPE_HASH_OF_MAPS;
}

static inline bool map__is_event_buffer(const struct bpf_map_info *info)
{
	return info->type == BPF_MAP_TYPE_RINGBUF || info->type == BPF_MAP_TYPE_PERF_EVENT_ARRAY;
}

/* The first two mean those that hold plain data, per-CPU or not. */
bool map_type__is_array(u32 type);
bool map_type__is_hash(u32 type);
bool map_type__is_per_cpu(u32 type);

/* Of a key's values, each CPU has one in a per-CPU map, and they are ->stride bytes apart. */
struct entry_layout {
	size_t key_size, stride;
	int nr_values; /* a negative errno if the CPUs cannot be counted */
};

struct entry_layout entry_layout__of(const struct bpf_map_info *map);

/* Entries, as two arrays. The value of a map of maps or of a program array is an id. */
struct map_copy {
	size_t nr, room;
	u8 *keys, *values;
};

void map_copy__make_room(struct map_copy *copy, size_t more, size_t key_size, size_t value_size);
void map_copy__exit(struct map_copy *copy);

/* Set the first three members, and zero the rest. */
struct map_reader {
	int fd;
	const struct bpf_map_info *info;
	bool in_use; /* programs may change it meanwhile; no key comes twice all the same */

	u32 slots_done; /* roughly how many of ->max_entries */
	bool started, no_batches;
	u8 *position, *last_key;
	struct keymap seen;
};

/* Adds some more entries to @copy. It returns -ENOENT with the last ones, if there are any. */
int map_reader__next(struct map_reader *reader, struct map_copy *copy);
void map_reader__exit(struct map_reader *reader);

/* Adds all entries of a map that has keys to @copy; on failure, those up to there. */
int map__read(int fd, const struct bpf_map_info *info, bool in_use, struct map_copy *copy);

/* Finds the next program from slot *@next on. A map of another type has none. */
bool prog_array__next(int fd, const struct bpf_map_info *info, u32 *next, u32 *prog_id);

#endif
