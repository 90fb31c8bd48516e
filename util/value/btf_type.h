/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Looks into the BTF types of an object. The kernel has not checked them yet, so none of their
 * sizes and offsets is trusted, and they may go round in a circle.
 */
#ifndef VALUE_BTF_TYPE_H
#define VALUE_BTF_TYPE_H

#include "base/btf.h"
#include "base/text.h"

#define BTF_MAX_DEPTH 16

/* What a type comes to without its typedefs and qualifiers. */
struct plain_type {
	const struct btf_type *type; /* NULL if there is none */
	const char *name;	     /* the outermost */
	bool big_endian, is_const, is_volatile;
};

#define is_a(plain, is_kind) ((plain).type && is_kind((plain).type))

struct plain_type btf__plain_type(const struct btf *btf, u32 id);

/* Returns the enumerator of the enum @type that has this value, or NULL. */
const char *btf__enum_name(const struct btf *btf, const struct btf_type *type, u64 value);

/* Returns the size of a type in bits, or 0 if it has none. */
u64 btf__bits(const struct btf *btf, u32 id);

/* Whether @type holds something that only the kernel may touch, such as a lock or a pointer. */
bool btf__has_kernel_fields(const struct btf *btf, u32 type);

/* A part of a value. Its offset and size are in bits. */
struct btf_place {
	u32 type;
	u64 offset, size;
	bool inner; /* it is a member or an element */
};

/* Visits the members that can be named, and so those of anonymous members too. */
struct member_walk {
	const struct btf *btf;
	bool (*visit)(struct member_walk *walk, const char *name, struct btf_place member);
	int visits;
	const char *wanted;
	struct btf_place found;
	struct nearest *nearest;
	char *listing;
	u8 *mask;
};

/* Returns true if a visit has. Start with a @depth of 0. */
bool member_walk__run(struct member_walk *walk, const struct btf_place *place, int depth);

/* Returns as many bytes as the struct or union has, with the bits set that no member covers. */
u8 *btf__padding(const struct btf *btf, u32 type);

#endif
