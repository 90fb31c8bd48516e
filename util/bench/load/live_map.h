/* SPDX-License-Identifier: GPL-2.0-only */
/* A map that we have made: filling it, copying what it holds, and putting that back. */
#ifndef BENCH_LOAD_LIVE_MAP_H
#define BENCH_LOAD_LIVE_MAP_H

#include "kernel/map.h"
#include "value/map_entries.h"

struct live_map {
	char *name;
	int fd;
	struct bpf_map_info info;
	size_t value_size; /* as the kernel takes it: for all CPUs, if each has its own */
	u8 *memory;	   /* of an array that can be mapped */
	size_t memory_size;
};

/* All of these log their errors. It takes @fd over. Exit the map also on failure. */
int live_map__init(struct live_map *map, const char *name, int fd);
void live_map__exit(struct live_map *map);

/* Adds @entries, but with the @values of the kernel's size for one CPU. */
int live_map__fill(const struct live_map *map, const struct map_entries *entries, size_t first,
		   size_t nr, const void *values);

/* Gives each CPU its own values for the keys of a per-CPU map that has been filled. */
int live_map__fill_by_cpu(const struct live_map *map, const struct map_entries *by_cpu);

bool live_map__is_lru(const struct live_map *map);

/* For an LRU map: how many of the @entries that it was given are gone, and whether any may be. */
size_t live_map__count_evicted(const struct live_map *map, const struct map_entries *entries);
bool live_map__is_evicting(const struct live_map *map);

/* Whether programs can change it in a way that live_map__restore() cannot undo. */
bool live_map__is_one_way(const struct live_map *map);

/*
 * Both do nothing for a map that programs cannot change. For a map with ->memory, the keys of the
 * copy are the offsets of the blocks that are not zero.
 */
int live_map__copy(const struct live_map *map, struct map_copy *copy);
int live_map__restore(const struct live_map *map, const struct map_copy *copy);

#endif
