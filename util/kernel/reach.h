/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs and maps that a run can get to, through tail calls and maps of maps. */
#ifndef KERNEL_REACH_H
#define KERNEL_REACH_H

#include "kernel/map.h"
#include "kernel/prog.h"

/* A zeroed one is empty. */
struct reach {
	VEC(u32) progs; /* their ids */
	VEC(struct bpf_map_info) maps;
	struct hashmap known_progs, known_maps;
	bool partial; /* we may not open some of them */
};

/* Adds the program, and all that it leads to. */
void reach__add(struct reach *reach, u32 prog_id);
void reach__exit(struct reach *reach);

/* Returns NULL if the map is not among them. */
const struct bpf_map_info *reach__find_map(const struct reach *reach, u32 id);

static inline bool reach__has_prog(const struct reach *reach, u32 id)
{
	return hashmap__has(&reach->known_progs, id);
}

/* dataflow/map_writes.c: false only if their instructions show that none can change a map. */
bool reach__may_write(const struct reach *reach);

#endif
