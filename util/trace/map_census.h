/* SPDX-License-Identifier: GPL-2.0-only */
/* In the guest: the sizes of the traced programs' maps, and how full they are. */
#ifndef TRACE_MAP_CENSUS_H
#define TRACE_MAP_CENSUS_H

#include "format/json.h"
#include "model/jit.h"

/* A zeroed one knows no map. */
struct map_census {
	VEC(struct jit_map) maps; /* it owns their names */
};

/* Takes note of the maps of @prog. Returns the sizes of the new ones, for map_usages__add_json(). */
json_t *map_census__add(struct map_census *census, const struct jit_prog *prog);

/* Returns the sizes of those that are still there, with their numbers of entries. */
json_t *map_census__count(struct map_census *census);

#endif
