// SPDX-License-Identifier: GPL-2.0-only
/*
 * libbpf appends to a program each function that it refers to. The object tells which function a
 * call is to, and the same call in the linked program tells where that function has been put.
 */
#include "bench/verifier/linked.h"

static void place(struct linked_prog *linked, const struct object_func *func, u32 start)
{
	if (vec__any(&linked->funcs, known, known->func == func))
		return;
	*vec__push(&linked->funcs) = (struct linked_func){ func, start };
}

static void place_callees(struct linked_prog *linked, struct linked_func caller,
			  const struct bpf_program *prog)
{
	const struct bpf_insn *insns = bpf_program__insns(prog);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a callee is one of the functions */
	size_t end = MIN(caller.start + (size_t)caller.func->nr, bpf_program__insn_cnt(prog));

	for (size_t at = caller.start; at < end; at++) {
		u32 callee =
			linked->code.insns.items[caller.func->first + at - caller.start].callee;

		if (callee)
			place(linked, &linked->code.funcs.items[callee - 1],
			      at + 1 + insns[at].imm);
	}
}

static const struct blob *file_of(const struct bpf_program *prog, const struct objects *objects,
				  const object_files_t *files)
{
	size_t at = 0;

	while (bpf_object__find_program_by_name(objects->all.items[at].bpf,
						bpf_program__name(prog)) != prog)
		at++;
	return &files->items[at].contents;
}

void linked_prog__init(struct linked_prog *linked, const struct bpf_program *prog,
		       const struct objects *objects, const object_files_t *files)
{
	*linked = (struct linked_prog){};
	object_code__read(&linked->code, file_of(prog, objects, files));
	vec__for_each(&linked->code.funcs, func) {
		if (func->is_prog && streq(func->name, bpf_program__name(prog)))
			place(linked, func, 0);
	}
	for (size_t i = 0; i < linked->funcs.nr; i++)
		place_callees(linked, linked->funcs.items[i], prog);
}

void linked_prog__exit(struct linked_prog *linked)
{
	object_code__exit(&linked->code);
	vec__free(&linked->funcs);
}

const struct object_insn *linked_prog__insn(const struct linked_prog *linked, u32 index,
					    const struct object_func **func)
{
	vec__for_each(&linked->funcs, at) {
		*func = at->func;
		if (index >= at->start && index - at->start < at->func->nr)
			return &linked->code.insns.items[at->func->first + index - at->start];
	}
	return NULL;
}
