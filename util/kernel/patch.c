// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/patch.h"

#include "base/vec.h"
#include "bpf_skel/patch.h"
#include "kernel/insn.h"

/* The number of the setting that @insn stands for, or -1. */
static int setting_of(const struct bpf_insn *insn)
{
	if (BPF_CLASS(insn->code) == BPF_LDX && (insn->off & ~PATCH_NUMBER) == PATCH_OFF)
		return insn->off & PATCH_NUMBER;
	return (insn->imm & ~PATCH_NUMBER) == PATCH_IMM ? insn->imm & PATCH_NUMBER : -1;
}

void insns__patch(struct bpf_insn *insns, size_t nr, const int *values)
{
	for (struct bpf_insn *insn = insns; insn < insns + nr; insn++) {
		int setting = setting_of(insn), value = setting < 0 ? PATCH_LATER : values[setting];

		if (value == PATCH_LATER)
			continue;
		if (BPF_CLASS(insn->code) == BPF_JMP)
			*insn = (struct bpf_insn){ .code = OP_GOTO, .off = value ? 0 : insn->off };
		else if (BPF_CLASS(insn->code) == BPF_LDX)
			insn->off = (__s16)value;
		else
			insn->imm = value;
		if (insn->code == OP_WIDE_LOAD)
			insn->src_reg = take(insn[1].imm, 0);
	}
}

/* Where the instruction @at leads, past any unconditional jumps. */
static int skip_gotos(const struct bpf_insn *insns, int at)
{
	while (insns[at].code == OP_GOTO)
		at += 1 + insns[at].off;
	return at;
}

struct jump {
	int from; /* in the new program */
	int to;	  /* in the old one */
};

struct layout {
	const struct bpf_insn *old;
	int *moved_to; /* by old position; -1 until it is placed */
	VEC(struct bpf_insn) insns;
	VEC(struct jump) jumps;
};

static void emit(struct layout *layout, struct bpf_insn insn, int target)
{
	if (insn__is_jump(&insn))
		*vec__push(&layout->jumps) = (struct jump){ (int)layout->insns.nr,
							    skip_gotos(layout->old, target) };
	*vec__push(&layout->insns) = insn;
}

/* Places the code that runs from @at on if no branch is taken, until it joins what has been placed. */
static void place_path(struct layout *layout, int at)
{
	for (; layout->moved_to[at] < 0; at = skip_gotos(layout->old, at + 1)) {
		struct bpf_insn insn = layout->old[at];

		layout->moved_to[at] = (int)layout->insns.nr;
		emit(layout, insn, at + 1 + insn.off);
		if (insn.code == OP_EXIT)
			return;
	}
	emit(layout, (struct bpf_insn){ .code = OP_GOTO }, at);
}

struct bpf_insn *insns__prune(const struct bpf_insn *insns, size_t *nr)
{
	__free int *moved_to = memset(xcalloc(*nr, sizeof(int)), -1, *nr * sizeof(int));
	struct layout layout = { insns, moved_to, {}, {} };

	place_path(&layout, skip_gotos(insns, 0));
	for (size_t i = 0; i < layout.jumps.nr; i++) {
		struct jump jump = layout.jumps.items[i];

		if (moved_to[jump.to] < 0)
			place_path(&layout, jump.to);
		layout.insns.items[jump.from].off = (__s16)(moved_to[jump.to] - jump.from - 1);
	}
	vec__free(&layout.jumps);
	*nr = layout.insns.nr;
	return layout.insns.items;
}
