/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cache of lines or of pages. It has no sets, so that what it holds does not depend on where the
 * kernel has put a map. When it is full, the least recently used of a few entries makes room.
 */
#ifndef ESTIMATE_CACHE_H
#define ESTIMATE_CACHE_H

#include "base/base.h"

struct cache_entry {
	u64 key;
	u64 used;  /* by the cache's ->uses */
	u64 value; /* the caller's; 0 in a new entry */
	u32 next;  /* in its bucket; positions count from 1 */
};

struct cache {
	struct cache_entry *entries;
	u32 *buckets;
	u32 nr, capacity;
	int shift; /* from a hash to a bucket */
	u64 uses, random;
};

void cache__init(struct cache *cache, u32 capacity);
void cache__exit(struct cache *cache);

static inline u32 *cache__bucket(const struct cache *cache, u64 key)
{
	return &cache->buckets[key * 0x9e3779b97f4a7c15ULL >> cache->shift];
}

/* Counts as a use. Returns NULL on a miss. */
static inline struct cache_entry *cache__find(struct cache *cache, u64 key)
{
	for (u32 at = *cache__bucket(cache, key); at; at = cache->entries[at].next) {
		if (cache->entries[at].key == key) {
			cache->entries[at].used = ++cache->uses;
			return &cache->entries[at];
		}
	}
	return NULL;
}

/* @key must be new. */
struct cache_entry *cache__add(struct cache *cache, u64 key);

/* Returns whether @key was there. Afterwards it is. */
static inline bool cache__touch(struct cache *cache, u64 key)
{
	if (cache__find(cache, key))
		return true;
	cache__add(cache, key);
	return false;
}

static inline bool cache__is_full(const struct cache *cache)
{
	return cache->nr == cache->capacity;
}

#endif
