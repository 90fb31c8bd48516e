/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs and maps that an outline stands for, which are in the kernel already. */
#ifndef BENCH_LOADER_ADOPTED_H
#define BENCH_LOADER_ADOPTED_H

#include "bench/load/live_map.h"
#include "suite/object.h"

struct adopted_map {
	struct live_map live;
	const struct bpf_map *map; /* in the outline, or NULL */
	struct map_copy found;
};

/* A zeroed one is empty. */
struct adopted {
	VEC(struct adopted_map) maps; /* but for those that are frozen */
};

/* Gives the programs of the open @outline their fds. It reports its errors. */
int adopted__init(struct adopted *adopted, struct objects *outline, bool with_maps);

/* Leaves the maps as they were found. */
void adopted__exit(struct adopted *adopted);

/* Nothing watches the calls of these programs, so their maps have to tell what may be wrong. */
void adopted__add_doubts(const struct adopted *adopted, const char *name, u32 prog_id,
			 struct doubts *doubts);

#endif
