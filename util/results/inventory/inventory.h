/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the objects define beside their cost: the maps, and what each program uses. An inventory is
 * kept as it is saved, and all of its texts are untrusted:
 *
 *	{ "map": { "flows": { "type": "hash", "key.port": "2 bytes at offset 4" } },
 *	  "program": { "filter": { "bpf_spin_lock()": "called" } } }
 */
#ifndef RESULTS_INVENTORY_INVENTORY_H
#define RESULTS_INVENTORY_INVENTORY_H

#include "base/vec.h"
#include "format/json.h"

#define INVENTORY_MAP  "map"
#define INVENTORY_PROG "program"

/* It points into the two inventories. */
struct difference {
	const char *kind, *name; /* INVENTORY_MAP or INVENTORY_PROG, and which one */
	const char *property;	 /* NULL if a map has come or gone; its type is then the value */
	const char *old, *new;	 /* NULL on the side that lacks it */
};

typedef VEC(struct difference) differences_t;

bool inventory__is_valid(json_t *inventory);

/* Finds none if either is NULL. If there are @progs, other programs are passed over. */
void differences__find(differences_t *differences, json_t *old, json_t *new,
		       const str_list_t *progs);

/* Returns a printable line, such as "map flows: max_entries: 1,024 -> 65,536". */
char *difference__describe(const struct difference *difference);

/* These print nothing if there are none. The first leaves out the end of a long list. */
void differences__print(FILE *out, const differences_t *differences, bool markdown);
void differences__print_json(FILE *out, const differences_t *differences);

#endif
