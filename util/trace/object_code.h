/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The instructions of object files, and the source of each.
 *
 * The kernel tells the JITed address of each line record, and of nothing finer. So the object gets
 * a record for every instruction, whose column holds the low bits of its position here. The code
 * stays as it is, and we learn where each instruction has gone, or that the verifier removed it.
 */
#ifndef TRACE_OBJECT_CODE_H
#define TRACE_OBJECT_CODE_H

#include <linux/bpf.h>

#include "base/blob.h"
#include "model/jit.h"

#define COLUMN_MASK 0x3ff

struct object_insn {
	struct bpf_insn insn;
	bool is_half; /* the second half of a 64-bit load */
	bool has_record, begins_block;
	u32 file_offset, text_offset; /* in the BTF */
	u32 record_line;	      /* what its new record says; never 0 */
	u32 callee;		      /* the position of a function that it refers to, plus 1 */
	const char *kfunc;	      /* the kernel function that it calls, or NULL */
	struct source_line source;
	const struct inlined_call *inlined;
};

struct object_func {
	char *name;
	u32 first, nr; /* its instructions */
	bool is_prog;
	bool has_lines;
	u32 section;
	u64 offset; /* in that section */
};

/* A zeroed one is empty. */
struct object_code {
	VEC(struct object_insn) insns;
	VEC(struct object_func) funcs;
	VEC(struct btf *) btfs;
	VEC(void *) allocations;
};

/* Adds the code of @object, and rewrites its line records. What cannot be read is passed over. */
void object_code__add(struct object_code *code, struct blob *object);

/* The same, but the object stays as it is. */
void object_code__read(struct object_code *code, const struct blob *object);
void object_code__exit(struct object_code *code);

/* The first instruction of @func from @from on whose record has @line and @column, or -1. */
long object_func__find(const struct object_code *code, const struct object_func *func, u32 from,
		       u32 line, u32 column);

/* inlines.c: sets ->inlined from the DWARF of @elf, for the functions from @first_func on. */
struct Elf;
void object_code__read_inlines(struct object_code *code, struct Elf *elf, size_t first_func);

#endif
