/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the keys set, map and map-size, by the types that the objects have. */
#ifndef SUITE_STATE_READER_H
#define SUITE_STATE_READER_H

#include "suite/object.h"
#include "suite/state_summary.h"
#include "value/map_file.h"

/* Where the keys of a scenario come from. A later one has the last word. */
enum layer {
	LAYER_TOP,
	LAYER_OWN,
	LAYER_OPTIONS,
};

struct state_reader {
	const struct objects *objects;
	int cpu;       /* as in struct map_shape */
	bool optional; /* what the objects lack is a doubt and no error */
	struct doubts *doubts;

	/* Where a map can be given its size. */
	struct node *const *layers;
	const struct node *scenarios; /* that share this state; NULL if it is the own of one */

	struct state *state;
	struct state_summary summary;
};

/* These log their errors. */
int state_reader__read(struct state_reader *reader, const struct node *mapping);

/* Finds maps that are given more entries than they hold. */
int layers__check(struct layers layers, const struct objects *objects);

/* The rest is shared with variable_reader.c. */

/* @path is a variable's name, or that of a part of it, such as "cfg.ports[2]". */
int state_reader__read_variable(struct state_reader *reader, const char *path, struct node *value);

/* Sets all variables of a section that @object has, such as ".rodata", from a dump of it. */
int state_reader__read_section(struct state_reader *reader, const struct object *object,
			       const char *name, struct node *value);

/* Says that the objects lack the @what that @nearest has looked for. Returns 0 if that is a doubt. */
int state_reader__lack(struct state_reader *reader, const char *what,
		       const struct nearest *nearest);

struct map_shape state_reader__shape_of(const struct state_reader *reader,
					const struct object *object, const struct bpf_map *map);

#endif
