/* SPDX-License-Identifier: GPL-2.0-only */
/* Inserts instructions into a program that is about to be loaded, and moves what points past them. */
#ifndef BENCH_LOAD_INSN_EDITOR_H
#define BENCH_LOAD_INSN_EDITOR_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/vec.h"

/* A zeroed editor can be exited. */
struct insn_editor {
	struct bpf_program *prog;
	struct bpf_prog_load_opts *opts;
	const struct bpf_insn *insns; /* as they were */
	size_t nr;
	bool *is_target; /* of a jump or call, for each of them */

	VEC(struct bpf_insn) out;
	size_t copied;	/* of ->insns, to ->out */
	u32 *positions; /* of each of those in there */
	VEC(struct bpf_func_info) funcs;
	VEC(struct bpf_line_info) lines;
};

void insn_editor__init(struct insn_editor *editor, struct bpf_program *prog,
		       struct bpf_prog_load_opts *opts);

/* Only the instruction at @index leads to the new ones. Each call takes a greater @index. */
void insn_editor__insert_after(struct insn_editor *editor, size_t index,
			       const struct bpf_insn *insns, size_t nr);

/*
 * Changes the program and the options, which then point into the editor. What was inserted gets
 * the source line @line_number. Logs no error.
 */
int insn_editor__finish(struct insn_editor *editor, u32 line_number);

/* Returns the record that the instruction at @index falls under, or NULL. */
const struct bpf_line_info *insn_editor__line_at(const struct insn_editor *editor, size_t index);

/* Returns the instruction that gives @reg the value that it has at @index, if that is certain. */
const struct bpf_insn *insn_editor__find_setter(const struct insn_editor *editor, size_t index,
						int reg);

void insn_editor__exit(struct insn_editor *editor);

#endif
