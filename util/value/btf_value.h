/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes from a node, by a BTF type: a mapping for a struct, a list for an array, names for an enum. */
#ifndef VALUE_BTF_VALUE_H
#define VALUE_BTF_VALUE_H

#include "model/doubts.h"
#include "value/btf_type.h"
#include "value/node.h"

/* In the mapping for a struct, it has a list with a number for each byte that holds padding. */
#define PADDING_KEY "(padding)"

/* A key, a value or a variable. */
struct btf_target {
	const struct btf *btf; /* may be NULL if ->type is 0 */
	u32 type;	       /* 0 if there is none */
	size_t size;
	const char *what; /* for messages: "the key" */
	struct doubts *doubts;
	bool optional; /* a member that the type lacks is a doubt and no error */
};

static inline struct btf_place btf_target__whole(const struct btf_target *target)
{
	return (struct btf_place){ target->type, 0, 8 * (u64)target->size, false };
}

/*
 * Moves @place along @path, such as ".ports[2]". Returns 1 if an optional member is not there.
 * Both functions log their errors.
 */
int btf_target__follow(const struct btf_target *target, const char *path, struct btf_place *place);

/* Writes @node to its @place in @bytes, which are the target's and are zero there. */
int btf_target__encode(const struct btf_target *target, const struct btf_place *place,
		       const struct node *node, u8 *bytes);

/*
 * btf_checksum.c: a checksum of the meaning of the part of @bytes, which are the target's, at
 * @place. Saved results hold sums of these.
 */
u64 btf_target__checksum(const struct btf_target *target, const struct btf_place *place,
			 const u8 *bytes);

#endif
