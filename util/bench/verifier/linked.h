/* SPDX-License-Identifier: GPL-2.0-only */
/* The source of the instructions that the verifier sees: a program and the functions that it calls. */
#ifndef BENCH_VERIFIER_LINKED_H
#define BENCH_VERIFIER_LINKED_H

#include "suite/object.h"
#include "trace/object_code.h"

struct linked_func {
	const struct object_func *func;
	u32 start; /* in the linked program */
};

/* A zeroed one knows no instruction. */
struct linked_prog {
	struct object_code code;
	VEC(struct linked_func) funcs;
};

/* libbpf has to have loaded @prog, or tried to, without shims. @objects were opened from @files. */
void linked_prog__init(struct linked_prog *linked, const struct bpf_program *prog,
		       const struct objects *objects, const object_files_t *files);
void linked_prog__exit(struct linked_prog *linked);

/* Returns the instruction at @index and sets @func to its function; or NULL if it is not known. */
const struct object_insn *linked_prog__insn(const struct linked_prog *linked, u32 index,
					    const struct object_func **func);

#endif
