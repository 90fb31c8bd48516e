/* SPDX-License-Identifier: GPL-2.0-only */
/* What the model has to know of an instruction, beyond its accesses, which the trace has. */
#ifndef ESTIMATE_DECODER_H
#define ESTIMATE_DECODER_H

#include "model/block.h"

#define NR_REGISTERS 64

enum op_kind {
	OP_PLAIN,
	OP_MOVE, /* renaming does it, or its load or store is all that it does */
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_ATOMIC,
	OP_FENCE,
	OP_CLOCK,
	OP_BRANCH, /* conditional; this kind and those below end a block */
	OP_JUMP,   /* or a call, to a fixed address */
	OP_INDIRECT,
	OP_RETURN,
	OP_LEFT_OUT, /* not the decoder's: an instruction that the model is to pass over */
};

/* The sets have a bit for each register, and one for the flags. The stack pointer is never late. */
struct op {
	u64 reads, writes;
	u64 address; /* those that its accesses need, which are not in ->reads for that */
	u64 target;  /* of OP_BRANCH */
	enum op_kind kind;
	bool on_stack; /* its address is from the stack pointer or a frame pointer */
};

struct decoder;

/* The major version of Capstone that this build takes. */
int decoder__version(void);

/* Returns NULL if Capstone is not installed, and does not log that. */
struct decoder *decoder__new(enum guest_arch arch);
void decoder__free(struct decoder *decoder);

/* Returns one for each instruction, for the caller to free. An unknown one needs no register. */
struct op *decoder__decode(struct decoder *decoder, const struct block *block);

#endif
