/* SPDX-License-Identifier: GPL-2.0-only */
/* The maps and variables of a live program and of the programs that it calls, at one moment. */
#ifndef CAPTURE_SNAPSHOT_H
#define CAPTURE_SNAPSHOT_H

#include "base/hashmap.h"
#include "base/vec.h"
#include "kernel/map.h"
#include "value/map_definition.h"
#include "capture/directory.h"
#include "value/value_text.h"

enum map_role {
	MAP_NAMED,     /* a program refers to it */
	MAP_INNER,     /* it is only found in a map of maps */
	MAP_VARIABLES, /* its value is a section of global variables */
	MAP_IGNORED,
};

struct saved_map {
	struct bpf_map_info info;
	enum map_role role;
	char *name;
	u32 outer_id;			  /* of an inner map: the first map that holds it */
	struct map_definition definition; /* zeroed if none was found */
	const struct btf *btf;		  /* that of the definition */
	struct value_type key, value;

	bool copied;
	off_t offset; /* of its entries in the spool */
	u64 nr;
};

/* Set ->skipped in a zeroed snapshot. */
struct snapshot {
	const str_list_t *skipped; /* patterns for the names of maps to leave out */
	struct directory *directory;
	FILE *spool; /* each key, and its values after it; without the zeroes of arrays */
	/* Their names in their objects, or NULL for one that has gone. The captured one is first. */
	VEC(char *) progs;
	VEC(struct saved_map) maps;
	VEC(struct btf *) btfs;
	struct hashmap prog_by_id, map_by_id, btf_by_id;
	VEC(char *) doubts;
};

/*
 * The first finds the maps. The second copies their entries, and does no more than that, since the
 * program goes on changing them until the first packet is recorded. Both log their errors.
 */
int snapshot__find(struct snapshot *snapshot, struct directory *directory, u32 prog_id);
int snapshot__copy(struct snapshot *snapshot);
void snapshot__exit(struct snapshot *snapshot);

/* Warns the user, and keeps the text for the suite. */
void snapshot__doubt(struct snapshot *snapshot, const char *fmt, ...) __printf(2, 3);

/* Reads back the entries of a map. The spool may be used for other maps in between. */
typedef int (*entry_visit_t)(const struct saved_map *map, const u8 *key, const u8 *values,
			     void *ctx);
int snapshot__for_each_entry(const struct snapshot *snapshot, const struct saved_map *map,
			     entry_visit_t visit, void *ctx);

/* What the ids in program arrays and maps of maps stand for, or NULL. */
const char *snapshot__prog_name(const struct snapshot *snapshot, u32 id);
const struct saved_map *snapshot__map(const struct snapshot *snapshot, u32 id);

#endif
