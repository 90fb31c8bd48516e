/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs and maps that a run can get to, through tail calls and maps of maps. */
#ifndef KERNEL_REACH_H
#define KERNEL_REACH_H

#include <linux/bpf.h>

#include "base/hashmap.h"
#include "base/vec.h"

#define MAX_USED_MAPS 64 /* the kernel's limit */

struct used_maps {
	u32 ids[MAX_USED_MAPS];
	u32 nr;
};

/* Those that the program names itself. None, if it is not loaded. */
struct used_maps prog__used_maps(int prog_fd);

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
	return hashmap__find(&reach->known_progs, id) != HASHMAP_NONE;
}

/* Returns the instructions as the verifier has left them, to be freed; NULL if they are kept from us. */
struct bpf_insn *prog__read_insns(u32 id, size_t *nr);

#endif
