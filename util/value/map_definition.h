/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds a map's definition in the BTF of a program that uses it. The kernel keeps only 15 characters
 * of a map's name, and often none of its types.
 */
#ifndef VALUE_MAP_DEFINITION_H
#define VALUE_MAP_DEFINITION_H

#include <bpf/btf.h>
#include <linux/bpf.h>

#include "base/base.h"

/* What the source leaves out is 0. */
struct map_definition {
	const char *name;
	u32 type, max_entries;
	u32 key_size, value_size;
	u32 key_type, value_type;
	u32 inner; /* the struct that defines the maps in a map of maps */
};

/* Returns how many definitions fit the map equally well. @result is one of them. */
int map_definition__find(const struct btf *btf, u32 btf_id, const struct bpf_map_info *map,
			 struct map_definition *result);

struct map_definition map_definition__read(const struct btf *btf, u32 struct_id);

#endif
