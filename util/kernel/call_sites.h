/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds which map each call of a BPF function is given, by following map pointers through it. */
#ifndef KERNEL_CALL_SITES_H
#define KERNEL_CALL_SITES_H

#include <linux/bpf.h>

#include "base/vec.h"

/* A map is known by its id, with these bits above it. */
#define MAP_INNER    (1ULL << 32) /* one of the maps that are in it */
#define MAP_OR_OTHER (1ULL << 33) /* with that: on some paths it is another map */

typedef VEC(u32) map_ids_t;

struct call_site {
	u32 insn;
	u64 map; /* 0 if it is given no map, or not the same one on every path */
	enum {
		SITE_CALL,
		SITE_LOOKUP, /* code that the verifier has put in the place of a call */
		SITE_TAIL_CALL,
		SITE_ACCESS, /* a load or store that is not of the stack; ->map has the value */
	} kind;
	int offset; /* of an access, in the value; -1 if it is not known */
};

typedef VEC(struct call_site) call_sites_t;

/* Appends the calls of one function in order. @insns are as the kernel dumps them. */
void call_sites__find(call_sites_t *sites, const struct bpf_insn *insns, u32 nr_insns,
		      const map_ids_t *maps_of_maps);

/*
 * Sets an item of @is_async for each function of a whole program that the kernel calls outside the
 * program's runs: the callback of a timer, a work queue or task work.
 */
void async_callbacks__find(bool *is_async, u32 nr_funcs, const struct bpf_insn *insns,
			   u32 nr_insns);

#endif
