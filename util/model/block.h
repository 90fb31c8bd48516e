/* SPDX-License-Identifier: GPL-2.0-only */
/* Machine code as an emulated guest has run it: in blocks, which only their last instruction leaves. */
#ifndef MODEL_BLOCK_H
#define MODEL_BLOCK_H

#include "base/base.h"

enum guest_arch {
	ARCH_X86_64,
	ARCH_ARM64,
};

struct block {
	u64 address;
	u32 index; /* blocks are numbered from 0, in the order in which they were first seen */
	u32 nr_insns;
	u8 *code;
	u16 offsets[]; /* of each instruction in ->code, and then of the end */
};

static inline u64 block__insn_address(const struct block *block, u32 insn)
{
	return block->address + block->offsets[insn];
}

/* Both architectures have the kernel in the upper half of the address space. */
static inline bool is_kernel_address(u64 address)
{
	return (s64)address < 0;
}

struct access {
	u64 address; /* virtual */
	u16 insn;    /* its position in the block */
	u8 size;
	bool is_store;
};

/* One execution of a block. A fault or an access to a device can end it early. */
struct step {
	const struct block *block;
	u32 nr_insns; /* that were begun */
	u32 cpu;
	const struct access *accesses; /* in their order */
	size_t nr_accesses;
};

#endif
