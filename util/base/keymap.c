// SPDX-License-Identifier: GPL-2.0-only
#include "base/keymap.h"

#include "base/hash.h"

struct keymap_entry {
	u32 value;
	size_t len;
	char key[];
};

/* Keys with the same hash take the hashes that follow it. *@hash is the key's, or a free one. */
static struct keymap_entry *find_entry(const struct keymap *map, const void *key, size_t len,
				       u64 *hash)
{
	for (*hash = hash__add(HASH_START, key, len);; ++*hash) {
		struct keymap_entry **entry = hashmap__item(&map->by_hash, &map->entries, *hash);

		if (!entry)
			return NULL;
		if ((*entry)->len == len && !memcmp((*entry)->key, key, len))
			return *entry;
	}
}

u32 keymap__find(const struct keymap *map, const void *key, size_t len)
{
	const struct keymap_entry *entry = find_entry(map, key, len, &(u64){ 0 });

	return entry ? entry->value : HASHMAP_NONE;
}

bool keymap__add(struct keymap *map, const void *key, size_t len, u32 value)
{
	struct keymap_entry *entry;
	u64 hash;

	if (find_entry(map, key, len, &hash))
		return false;
	entry = xcalloc(1, sizeof(*entry) + len);
	entry->value = value;
	entry->len = len;
	memcpy(entry->key, key, len);
	*hashmap__push(&map->by_hash, &map->entries, hash) = entry;
	return true;
}

void keymap__exit(struct keymap *map)
{
	hashmap__exit(&map->by_hash);
	vec__free_all(&map->entries, free);
}
