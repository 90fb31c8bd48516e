/* SPDX-License-Identifier: GPL-2.0-only */
/* What the host knows of the code in a guest, and which instructions of the objects have run. */
#ifndef TRACE_GUEST_CODE_H
#define TRACE_GUEST_CODE_H

#include "trace/attribute.h"
#include "trace/object_code.h"
#include "format/json.h"

/* A zeroed one is empty. */
struct guest_code {
	struct object_code objects;
	VEC(struct kernel_func) kernel; /* by address */

	/* Of the last trace. An id is a position in objects.funcs plus 1, and ->insn one in ->insns. */
	struct jit_progs progs;

	VEC(bool *) ran; /* for the main function of each program, by instruction; may be NULL */
};

/* Takes in the guest's message "code". Returns false if that does not fit the objects. */
bool guest_code__update(struct guest_code *code, const json_t *message);
void guest_code__exit(struct guest_code *code);

const struct kernel_func *guest_code__kernel_func(const struct guest_code *code, u64 address);

/* Notes that the code of @line has run. */
void guest_code__mark(struct guest_code *code, const struct jit_func *func,
		      const struct jit_line *line);

/* A jump that always goes the same way has no code, yet the run has come by it. */
void guest_code__mark_removed_jumps(struct guest_code *code);

/* Adds the coverage of every program of the objects. */
void guest_code__add_coverage(const struct guest_code *code, struct profiles *profiles);

#endif
