/* SPDX-License-Identifier: GPL-2.0-only */
/* What the host knows of the code in a guest, and which instructions of the objects have run. */
#ifndef TRACE_GUEST_CODE_H
#define TRACE_GUEST_CODE_H

#include "profile/profile.h"
#include "trace/object_code.h"

/* The ->insn of a line record whose code bench has inserted, and which is no part of the program. */
#define INSN_INSERTED (~0U)

struct kernel_func {
	u64 start, end;
	char *name;
};

/* A zeroed one is empty. */
struct guest_code {
	struct object_code objects;	/* those that bench has sent into the guest */
	VEC(struct kernel_func) kernel; /* by address */
	map_usages_t maps;
	VEC(bool *) ran; /* for the main function of each program, by instruction; may be NULL */
};

void guest_code__exit(struct guest_code *code);

void guest_code__add_kernel_func(struct guest_code *code, const char *name, u64 start, u64 size);

/* The first returns NULL if the function at @address is not known. */
const struct kernel_func *guest_code__kernel_func(const struct guest_code *code, u64 address);
const struct kernel_func *guest_code__kernel_func_or_unknown(const struct guest_code *code,
							     u64 address);

/*
 * If @prog comes from one of the objects, gives its line records their source from there. Its ->id
 * is then its position in objects.funcs plus 1, and a record's ->insn a position in objects.insns.
 */
void guest_code__find_source(const struct guest_code *code, struct jit_prog *prog);

/* Notes that the code of @line has run. */
void guest_code__mark(struct guest_code *code, const struct jit_func *func,
		      const struct jit_line *line);

/* A jump that always goes the same way has no code, yet the run has come by it. */
void guest_code__mark_removed_jumps(struct guest_code *code, const struct jit_func *func);

/* Adds the coverage of every program of the objects. */
void guest_code__add_coverage(const struct guest_code *code, struct profiles *profiles);

#endif
