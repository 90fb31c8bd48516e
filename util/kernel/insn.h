/* SPDX-License-Identifier: GPL-2.0-only */
/* What kind a BPF instruction is of, and where it leads. */
#ifndef KERNEL_INSN_H
#define KERNEL_INSN_H

#include <linux/bpf.h>

#include "base/base.h"

#define INSN(...) ((struct bpf_insn){ __VA_ARGS__ })

/* Opcodes. A wide load takes two instructions, for a constant of 64 bits. */
#define OP_CALL	     (BPF_JMP | BPF_CALL)
#define OP_EXIT	     (BPF_JMP | BPF_EXIT)
#define OP_GOTO	     (BPF_JMP | BPF_JA)
#define OP_WIDE_LOAD (BPF_LD | BPF_IMM | BPF_DW)

/* A jump or an exit, but no call. */
static inline bool insn__ends_block(const struct bpf_insn *insn)
{
	int class = BPF_CLASS(insn->code);

	return (class == BPF_JMP || class == BPF_JMP32) && BPF_OP(insn->code) != BPF_CALL;
}

static inline bool insn__is_jump(const struct bpf_insn *insn)
{
	return insn__ends_block(insn) && insn->code != OP_EXIT;
}

static inline bool insn__is_goto(const struct bpf_insn *insn)
{
	return insn__ends_block(insn) && BPF_OP(insn->code) == BPF_JA;
}

/* How many instructions a jump skips. The long jump keeps that in ->imm. */
static inline int insn__distance(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP32 | BPF_JA) ? insn->imm : insn->off;
}

/* Of a function of the program, and not of the kernel. */
static inline bool insn__is_bpf_call(const struct bpf_insn *insn)
{
	return insn->code == OP_CALL && insn->src_reg == BPF_PSEUDO_CALL;
}

/* @kind is one such as BPF_PSEUDO_MAP_FD, or 0 for a plain number. */
static inline bool insn__loads(const struct bpf_insn *insn, int kind)
{
	return insn->code == OP_WIDE_LOAD && insn->src_reg == kind;
}

#endif
