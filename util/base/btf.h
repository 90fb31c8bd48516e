/* SPDX-License-Identifier: GPL-2.0-only */
/* Shorthands for libbpf's BTF, which give a harmless answer for a type that is not there. */
#ifndef BASE_BTF_H
#define BASE_BTF_H

#include <bpf/btf.h>

#include "base/base.h"

DEFINE_CLEANUP(struct btf, btf__free)

/* Returns NULL if @id is 0, or cannot be read. */
static inline struct btf *btf__from_kernel(u32 id)
{
	return id ? btf__load_from_kernel_by_id(id) : NULL;
}

/* Returns "" for an offset that has no string. */
static inline const char *btf__name_at(const struct btf *btf, u32 offset)
{
	return btf__name_by_offset(btf, offset) ?: "";
}

/* Returns "" if there is no such type, or it has no name. */
static inline const char *btf__name_of(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	return type ? btf__name_at(btf, type->name_off) : "";
}

/* Returns the size of a type in bytes, or 0 if it has none. */
static inline size_t btf__size_of(const struct btf *btf, u32 id)
{
	s64 size = btf__resolve_size(btf, id);

	return MAX(size, 0);
}

/* Returns the type without its typedefs and qualifiers, or else void. */
static inline const struct btf_type *btf__resolved(const struct btf *btf, u32 id)
{
	int resolved = btf__resolve_type(btf, id);

	return btf__type_by_id(btf, MAX(resolved, 0));
}

/* Returns the member or variable at @offset in a type, as in "stats.bytes", to be freed; or NULL. */
char *btf__member_at(const struct btf *btf, u32 id, u32 offset);

#endif
