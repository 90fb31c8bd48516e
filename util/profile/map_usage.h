/* SPDX-License-Identifier: GPL-2.0-only */
/* How large the maps of a profile were, how full, and which of their members the CPUs share. */
#ifndef PROFILE_MAP_USAGE_H
#define PROFILE_MAP_USAGE_H

#include "base/vec.h"
#include "format/json.h"

struct map_usage {
	char *name; /* untrusted */
	u64 bytes;  /* of the kernel's memory */
	u64 max_entries;
	bool counted; /* an array has no number of entries, nor has a map that has gone */
	u64 entries;
	str_list_t shared; /* in cache lines that move between CPUs; untrusted, and its own */
};

/* A zeroed list is empty. It has each name once. */
typedef VEC(struct map_usage) map_usages_t;

/* Adds a copy of @size, in the place of any of that name. */
void map_usages__set(map_usages_t *sizes, const struct map_usage *size);

/* Adds @member to those that are shared in the map @name, if the list has that map. */
void map_usages__share(map_usages_t *sizes, const char *name, const char *member);

const struct map_usage *map_usages__find(const map_usages_t *sizes, const char *name);
void map_usages__exit(map_usages_t *sizes);

json_t *map_usage__to_json(const struct map_usage *size);

/* Both take a list of those, and the first returns NULL for an empty one. */
json_t *map_usages__to_json(const map_usages_t *sizes);
void map_usages__add_json(map_usages_t *sizes, const json_t *list);

#endif
