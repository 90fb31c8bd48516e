/* SPDX-License-Identifier: GPL-2.0-only */
/* What a scenario puts into one map, as the bytes that the kernel takes. */
#ifndef VALUE_MAP_ENTRIES_H
#define VALUE_MAP_ENTRIES_H

#include "base/blob.h"
#include "base/vec.h"

#define MAP_ENTRIES_MAX_DATA (1024 * MIB)

#define ALL_CPUS (-1)

struct entry_origin {
	u32 line; /* or its position in a dump */
	int cpu;
};

/* What a value stands for in a program array or a map of maps. With neither, its slot is empty. */
struct map_ref {
	char *name;		     /* of a program, or of a map of the objects; or NULL */
	struct map_entries *entries; /* of a new inner map; or NULL */
};

struct map_entries {
	char *map;
	char *source, *unit; /* where they come from, as in struct log_location */
	u32 key_size, value_size;
	bool fixed; /* they cannot be taken out again, so other entries need another load */
	size_t nr, cap;
	u8 *keys, *values;
	struct entry_origin *origins;
	struct map_entries *by_cpu; /* if CPUs have their own values: all that were given, sorted */
	VEC(struct map_ref) refs;   /* if there are any, each value is a position in here */
};

static inline u8 *map_entries__key(const struct map_entries *entries, size_t index)
{
	return entries->keys + index * entries->key_size;
}

static inline u8 *map_entries__value(const struct map_entries *entries, size_t index)
{
	return entries->values + index * entries->value_size;
}

/* Returns NULL if the values are plain bytes. */
static inline struct map_ref *map_entries__ref(const struct map_entries *entries, size_t index)
{
	u32 at;

	if (!entries->refs.nr)
		return NULL;
	memcpy(&at, map_entries__value(entries, index), sizeof(at));
	return &entries->refs.items[at];
}

/* Returns the bytes that they take in memory, with those of inner maps. */
size_t map_entries__size(const struct map_entries *entries);

/* Makes room for so many more, unless that is past the limit. Logs its errors. */
int map_entries__reserve(struct map_entries *entries, u64 more);

/* Logs that @nr entries are too many for a map that holds @room, if they are. */
int map_entries__check_room(const struct map_entries *entries, u64 nr, u32 room);

/* Appends a zeroed entry, for which there is room, and returns its index. */
size_t map_entries__add(struct map_entries *entries, struct entry_origin origin);

/*
 * Sorts them by key, so that their order in a file means nothing. Of the entries for one key on
 * several CPUs it keeps that for @cpu. It reports a key that comes twice, with @hint if it is set.
 */
int map_entries__finish(struct map_entries *entries, int cpu, const char *hint);

void map_entries__free(struct map_entries *entries);
DEFINE_CLEANUP(struct map_entries, map_entries__free)

#endif
