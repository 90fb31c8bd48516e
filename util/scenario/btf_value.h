/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Bytes from a node, by a BTF type: a mapping for a struct, a list for an array, names for an enum.
 * The kernel has not checked these types yet, so none of their sizes and offsets is trusted.
 */
#ifndef SCENARIO_BTF_VALUE_H
#define SCENARIO_BTF_VALUE_H

#include <bpf/btf.h>

#include "model/doubts.h"
#include "scenario/node.h"

/* A key, a value or a variable. */
struct btf_target {
	const struct btf *btf; /* may be NULL if ->type is 0 */
	u32 type;	       /* 0 if there is none */
	size_t size;
	const char *what; /* for messages: "the key" */
	struct doubts *doubts;
	bool optional; /* a member that the type lacks is a doubt and no error */
};

/* A part of a target. Its offset and size are in bits. */
struct btf_place {
	u32 type;
	u64 offset, size;
	bool inner; /* it is a member or an element */
};

static inline struct btf_place btf_target__whole(const struct btf_target *target)
{
	return (struct btf_place){ target->type, 0, 8 * (u64)target->size, false };
}

/*
 * Moves @place along @path, such as ".ports[2]". Returns 1 if an optional member is not there.
 * Both functions report their errors.
 */
int btf_target__follow(const struct btf_target *target, const char *path, struct btf_place *place);

/* Writes @node to its @place in @bytes, which are the target's and are zero there. */
int btf_target__encode(const struct btf_target *target, const struct btf_place *place,
		       const struct node *node, u8 *bytes);

/* Returns the type without its typedefs and qualifiers, or NULL. */
const struct btf_type *btf__plain_type(const struct btf *btf, u32 id);

/* Returns "" if there is no such type, or it has no name. */
const char *btf__name_of(const struct btf *btf, u32 id);

/* Returns the size of a type in bits, or 0 if it has none. */
u64 btf__bits(const struct btf *btf, u32 id);

/* Whether @type holds something that only the kernel may touch, such as a lock or a pointer. */
bool btf__has_kernel_fields(const struct btf *btf, u32 type);

#endif
