// SPDX-License-Identifier: GPL-2.0-only
#include "base/btf.h"

#include "base/text.h"

/* A struct's member, a section's variable or an array's element. */
struct part {
	const char *name;
	u32 type, start;
};

/* Returns one without a type if @type has no parts. */
static struct part find_part(const struct btf *btf, const struct btf_type *type, u32 offset)
{
	struct part part = { .name = "" };

	if (btf_is_array(type)) {
		size_t size = btf__size_of(btf, btf_array(type)->type);

		if (size)
			part = (struct part){ "", btf_array(type)->type, offset - offset % size };
	}
	for (int i = 0; btf_is_datasec(type) && i < btf_vlen(type); i++) {
		const struct btf_var_secinfo *variable = &btf_var_secinfos(type)[i];

		if (offset - variable->offset < variable->size)
			part = (struct part){ btf__name_of(btf, variable->type), variable->type,
					      variable->offset };
	}
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type) && !part.type; i++) {
		const struct btf_member *member = &btf_members(type)[i];
		u32 start = btf_member_bit_offset(type, i) / 8;

		if (offset - start < btf__size_of(btf, member->type))
			part = (struct part){ btf__name_at(btf, member->name_off), member->type,
					      start };
	}
	return part;
}

char *btf__member_at(const struct btf *btf, u32 id, u32 offset)
{
	char *path = NULL;

	while (id) {
		struct part part = find_part(btf, btf__resolved(btf, id), offset);

		if (*part.name)
			text__append(&path, ".", "%s", part.name);
		id = part.type;
		offset -= part.start;
	}
	return path;
}
