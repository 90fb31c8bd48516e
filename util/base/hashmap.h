/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table from 64-bit keys to positions in an array. A zeroed one is empty. */
#ifndef BASE_HASHMAP_H
#define BASE_HASHMAP_H

#include "base/base.h"

#define HASHMAP_NONE 0xffffffffU

struct hashmap_slot {
	u64 key;
	u32 position; /* HASHMAP_NONE in a free slot */
};

struct hashmap {
	struct hashmap_slot *slots;
	size_t nr, cap; /* at most half of the slots are taken; their number is a power of two */
};

/* The slot that has @key, or the free one that would. */
static inline struct hashmap_slot *hashmap__slot(const struct hashmap *map, u64 key)
{
	size_t at = key * 0x9e3779b97f4a7c15ULL >> 40;

	for (;; at++) {
		struct hashmap_slot *slot = &map->slots[at & (map->cap - 1)];

		if (slot->key == key || slot->position == HASHMAP_NONE)
			return slot;
	}
}

static inline u32 hashmap__find(const struct hashmap *map, u64 key)
{
	return map->nr ? hashmap__slot(map, key)->position : HASHMAP_NONE;
}

/* @key must be new. Returns @position. */
u32 hashmap__add(struct hashmap *map, u64 key, size_t position);

void hashmap__exit(struct hashmap *map);

#define hashmap__has(map, key) (hashmap__find(map, key) != HASHMAP_NONE)

/* For a table that serves as a set. Returns whether @key is new. */
#define hashmap__mark(map, key) (!hashmap__has(map, key) && !hashmap__add(map, key, 0))

/* For a table of the positions in @vec: the item that has @key or NULL, and a new, zeroed one. */
#define hashmap__item(map, vec, key)                                           \
	({                                                                     \
		u32 hashmap_at = hashmap__find(map, key);                      \
		hashmap_at == HASHMAP_NONE ? NULL : &(vec)->items[hashmap_at]; \
	})
#define hashmap__push(map, vec, key) (hashmap__add(map, key, (vec)->nr), vec__push(vec))

#endif
