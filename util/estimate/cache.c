// SPDX-License-Identifier: GPL-2.0-only
#include "estimate/cache.h"

#define CANDIDATES 8U

void cache__init(struct cache *cache, u32 capacity)
{
	int bits = 1;

	capacity = MAX(capacity, CANDIDATES);
	while (1UL << bits < 2UL * capacity)
		bits++;
	*cache = (struct cache){
		.entries = xcalloc(capacity + 1UL, sizeof(*cache->entries)),
		.buckets = xcalloc(1UL << bits, sizeof(*cache->buckets)),
		.capacity = capacity,
		.shift = 64 - bits,
	};
}

void cache__exit(struct cache *cache)
{
	free(take_ptr(cache->entries));
	free(take_ptr(cache->buckets));
}

static u32 evict(struct cache *cache)
{
	u32 first, oldest, *link;

	cache->random = cache->random * 6364136223846793005ULL + 1442695040888963407ULL;
	first = (cache->random >> 32) * cache->capacity >> 32;
	oldest = first + 1;
	for (u32 i = first + 1; i < first + CANDIDATES; i++) {
		u32 at = 1 + (i < cache->capacity ? i : i - cache->capacity);

		if (cache->entries[at].used < cache->entries[oldest].used)
			oldest = at;
	}

	link = cache__bucket(cache, cache->entries[oldest].key);
	while (*link != oldest)
		link = &cache->entries[*link].next;
	*link = cache->entries[oldest].next;
	return oldest;
}

struct cache_entry *cache__add(struct cache *cache, u64 key)
{
	u32 at = cache__is_full(cache) ? evict(cache) : ++cache->nr;
	u32 *bucket = cache__bucket(cache, key);

	cache->entries[at] = (struct cache_entry){ key, ++cache->uses, .next = *bucket };
	*bucket = at;
	return &cache->entries[at];
}
