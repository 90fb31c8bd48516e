/* SPDX-License-Identifier: GPL-2.0-only */
/* What the registers of a program may point to, at each of its instructions. */
#ifndef KERNEL_DATAFLOW_POINTERS_H
#define KERNEL_DATAFLOW_POINTERS_H

#include <linux/bpf.h>

#include "base/base.h"

enum {
	TO_CONTEXT = 1 << 0, /* to its start */
	TO_STACK = 1 << 1,
	TO_MAP = 1 << 2, /* to a map, or into one; global variables are in maps */
};

#define NR_REGS	       16 /* the kernel has some of its own */
#define NR_STACK_SLOTS 64

/* Each has a bit for what it points to on any path. */
struct pointers {
	u8 regs[NR_REGS];
	u8 slots[NR_STACK_SLOTS];
};

/*
 * Returns those before each instruction, to be freed. @insns has all functions of the program, as
 * libbpf has linked them or as the kernel dumps them. *@lost is set if a jump could not be followed.
 */
struct pointers *pointers__follow(const struct bpf_insn *insns, size_t nr, bool *lost);

/* What the arguments of a call may point to. It is not known how many the function takes. */
static inline u8 pointers__arguments(const struct pointers *now)
{
	return now->regs[1] | now->regs[2] | now->regs[3] | now->regs[4] | now->regs[5];
}

#endif
