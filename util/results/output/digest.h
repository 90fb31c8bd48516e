/* SPDX-License-Identifier: GPL-2.0-only */
/* What a program leaves in the packets of its input: enough to find a difference, and no contents. */
#ifndef RESULTS_OUTPUT_DIGEST_H
#define RESULTS_OUTPUT_DIGEST_H

#include "format/json.h"
#include "model/doubts.h"
#include "results/output/fields.h"

/* The sums over some packets in a row. */
struct digest_block {
	u32 weighted; /* of each packet's sum, times its place in the block */
	u32 fields[NR_FIELDS];
};

/* A zeroed digest is empty. */
struct output_digest {
	u64 key;		  /* from the input; only 32 bits of a hash of it are saved */
	VEC(char) verdicts, sums; /* a character for each packet */
	VEC(struct digest_block) blocks;
};

struct frame_bytes {
	const u8 *data;
	size_t len;
};

/* Set ->key first. Packets count from 1, and come in the order of their numbers. */
void output_digest__add(struct output_digest *digest, size_t number, u32 verdict,
			struct frame_bytes in, struct frame_bytes out);

/* Returns the form in which it is saved and compared, and leaves it empty. NULL for no packets. */
json_t *output_digest__finish(struct output_digest *digest);

/* Whether a file has a valid one. */
bool output_digest__is_valid(const json_t *json);

/* Adds a doubt if @prog leaves other bytes in a packet for which its verdict is the same. */
void output_digest__compare(const json_t *old, const json_t *new, const char *prog,
			    struct doubts *doubts);

#endif
