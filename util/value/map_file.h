/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the entries of a map: from lines of KEY = VALUE, a JSON dump, or a list in a suite. */
#ifndef VALUE_MAP_FILE_H
#define VALUE_MAP_FILE_H

#include <linux/bpf.h>

#include "value/btf_value.h"
#include "value/map_entries.h"

#define MAP_FILE_MAX_SIZE (512 * MIB)

/* All that a reader has to know about the map. */
struct map_shape {
	const char *name;
	enum bpf_map_type type;
	struct btf_target key, value;
	const struct map_shape *inner;	/* for a map of maps */
	int cpu;			/* whose values are taken, where CPUs have their own */
	u32 room;			/* the most entries that it can come to hold */
	const struct btf_type *section; /* if the value is a section of global variables */
};

/*
 * @node is the name of a file, or a list of entries. Both functions log their errors, and
 * set *@entries also on failure.
 */
int map_file__read(const struct map_shape *shape, struct node *node, struct map_entries **entries);
int map_file__parse(const struct map_shape *shape, struct blob *text, const char *path,
		    struct map_entries **entries);

/* Returns the path that the scalar @node names. In a file, that is relative to the file. */
char *node__path(const struct node *node);

#endif
