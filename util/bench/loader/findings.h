/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs that a project's loader has left in the guest's kernel, and the maps that they reach. */
#ifndef BENCH_LOADER_FINDINGS_H
#define BENCH_LOADER_FINDINGS_H

#include <bpf/btf.h>

#include "base/blob.h"
#include "base/vec.h"
#include "kernel/prog.h"

struct found_map {
	struct bpf_map_info info;
	char *name; /* as the source has it; NULL unless it is the only one of that name */
	u32 key_type, value_type; /* in the findings' BTF, or 0 */
	bool is_section;	  /* of variables; its value's type is a DATASEC */
};

/* A zeroed one can be exited. */
struct findings {
	VEC(struct prog *) progs; /* the newest of each name */
	VEC(struct found_map) maps;
	struct btf *btf; /* all types of all of them */
};

/* It reports its errors. */
int findings__collect(struct findings *findings);
void findings__exit(struct findings *findings);

/* outline.c: returns an object file that describes them, and adds to their BTF. */
struct blob outline__write(struct findings *findings);

#endif
