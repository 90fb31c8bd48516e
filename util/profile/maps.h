/* SPDX-License-Identifier: GPL-2.0-only */
/* What the runs of a profile do to the caches through each map, beside the size of that map. */
#ifndef PROFILE_MAPS_H
#define PROFILE_MAPS_H

#include "format/json.h"
#include "profile/profile.h"

struct map_row {
	const char *name;
	struct costs costs;	      /* of all runs; 0 for an event that the profile lacks */
	bool in_lru;		      /* it has transfers in the kernel's code for an LRU's lists */
	const struct map_usage *size; /* NULL if it is not known */
};

typedef VEC(struct map_row) map_rows_t;

/* There are rows only if the profile has the model's events. The most transfers and misses come first. */
void map_rows__init(map_rows_t *rows, const struct profiles *profiles,
		    const struct profile *profile);

static inline void map_rows__exit(map_rows_t *rows)
{
	vec__free(rows);
}

void map_rows__print(FILE *out, const map_rows_t *rows, const struct profile *profile);

/* Adds the figures of the map @name to a row of "report -j", if there are any. */
void map_rows__add_to_json(const map_rows_t *rows, const struct profile *profile, const char *name,
			   json_t *json);

#endif
