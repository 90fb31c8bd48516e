/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table like base/hashmap.h for keys of any bytes, which it copies. A zeroed one is empty. */
#ifndef BASE_KEYMAP_H
#define BASE_KEYMAP_H

#include "base/hashmap.h"
#include "base/vec.h"

struct keymap {
	struct hashmap by_hash;
	VEC(struct keymap_entry *) entries;
};

/* Returns HASHMAP_NONE if the key is not there. */
u32 keymap__find(const struct keymap *map, const void *key, size_t len);

/* Returns whether the key is new. One that is not keeps the value that it has. */
bool keymap__add(struct keymap *map, const void *key, size_t len, u32 value);

void keymap__exit(struct keymap *map);

/* A string as the two arguments for a key. */
#define TEXT_KEY(text) (text), strlen(text)

#endif
