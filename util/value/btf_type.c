// SPDX-License-Identifier: GPL-2.0-only
#include "value/btf_type.h"

#define MAX_VISITS 100000 /* of members in one search */

struct plain_type btf__plain_type(const struct btf *btf, u32 id)
{
	struct plain_type plain = { .name = "" };

	for (int depth = 0; id && depth < 2 * BTF_MAX_DEPTH; depth++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		const char *name;

		if (!type)
			break;
		name = btf_is_var(type) || btf_is_mod(type) ? "" :
							      btf__name_at(btf, type->name_off);
		plain.name = *plain.name ? plain.name : name;
		plain.big_endian |= streq(name, "__be16") || streq(name, "__be32") ||
				    streq(name, "__be64");
		plain.is_const |= btf_is_const(type);
		plain.is_volatile |= btf_is_volatile(type);
		if (!btf_is_var(type) && !btf_is_mod(type) && !btf_is_typedef(type)) {
			plain.type = type;
			break;
		}
		id = type->type;
	}
	return plain;
}

const char *btf__enum_name(const struct btf *btf, const struct btf_type *type, u64 value)
{
	for (int i = 0; i < btf_vlen(type); i++) {
		if (btf_is_enum(type) && (u32)btf_enum(type)[i].val == value)
			return btf__name_by_offset(btf, btf_enum(type)[i].name_off);
		if (btf_is_enum64(type) && btf_enum64_value(&btf_enum64(type)[i]) == value)
			return btf__name_by_offset(btf, btf_enum64(type)[i].name_off);
	}
	return NULL;
}

u64 btf__bits(const struct btf *btf, u32 id)
{
	return 8 * (u64)btf__size_of(btf, id);
}

bool member_walk__run(struct member_walk *walk, const struct btf_place *place, int depth)
{
	struct plain_type plain = btf__plain_type(walk->btf, place->type);

	if (!is_a(plain, btf_is_composite) || depth > BTF_MAX_DEPTH)
		return false;
	for (u32 i = 0; i < btf_vlen(plain.type) && walk->visits++ < MAX_VISITS; i++) {
		const struct btf_member *member = &btf_members(plain.type)[i];
		const char *name = btf__name_at(walk->btf, member->name_off);
		struct btf_place inner = { member->type,
					   place->offset + btf_member_bit_offset(plain.type, i),
					   btf_member_bitfield_size(plain.type, i) ?:
						   btf__bits(walk->btf, member->type),
					   true };

		if (*name ? walk->visit(walk, name, inner) :
			    member_walk__run(walk, &inner, depth + 1))
			return true;
	}
	return false;
}

/* ->found is the whole struct. */
static bool clear_member(struct member_walk *walk, const char *name __maybe_unused,
			 struct btf_place member)
{
	for (u64 at = member.offset; at < MIN(member.offset + member.size, walk->found.size); at++)
		walk->mask[at / 8] &= ~(1 << at % 8);
	return false;
}

u8 *btf__padding(const struct btf *btf, u32 type)
{
	struct btf_place whole = { type, .size = btf__bits(btf, type) };
	struct member_walk walk = { btf, clear_member, .found = whole };

	walk.mask = memset(xcalloc(whole.size / 8 + 1, 1), 0xff, whole.size / 8);
	member_walk__run(&walk, &whole, 0);
	return walk.mask;
}

/* What is too deep or too large to tell counts as having some. */
static bool has_kernel_fields(const struct btf *btf, u32 id, int depth, int *visits)
{
	struct plain_type plain = btf__plain_type(btf, id);

	if (depth > BTF_MAX_DEPTH || ++*visits > MAX_VISITS || is_a(plain, btf_is_ptr))
		return true;
	if (is_a(plain, btf_is_array))
		return has_kernel_fields(btf, btf_array(plain.type)->type, depth + 1, visits);
	if (!is_a(plain, btf_is_composite))
		return false;
	for (int i = 0; i < btf_vlen(plain.type); i++) {
		if (has_kernel_fields(btf, btf_members(plain.type)[i].type, depth + 1, visits))
			return true;
	}
	return text__after(btf__name_at(btf, plain.type->name_off), "bpf_");
}

bool btf__has_kernel_fields(const struct btf *btf, u32 type)
{
	return has_kernel_fields(btf, type, 0, &(int){ 0 });
}
