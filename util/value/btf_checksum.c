// SPDX-License-Identifier: GPL-2.0-only
/*
 * A checksum of what a typed value means, which does not depend on where its members lie.
 *
 * Each number that is not zero is hashed with its path, such as .pairs[1].b, and the hashes are
 * added up. So members may move, grow or be added, and enumerators may get other numbers, and the
 * sum stays. The same bytes in another layout give another sum, as they mean something else.
 */
#include "value/btf_value.h"

#include "base/hash.h"

struct checksum_walk {
	const struct btf *btf;
	const u8 *bytes;
	s64 visits_left; /* unions within unions can have any number of members for each byte */
};

static u64 sum_part(struct checksum_walk *walk, struct btf_place place, u64 path, int depth);

static u64 sum_bytes(u64 path, const void *data, size_t len)
{
	while (len && !((const u8 *)data)[len - 1])
		len--;
	return len ? hash__mix(hash__add(path, data, len)) : 0;
}

static u64 sum_scalar(const struct checksum_walk *walk, const struct btf_type *type,
		      struct btf_place place, u64 path)
{
	const char *name = NULL;
	u64 value = 0;

	if (place.size > 64)
		return sum_bytes(path, walk->bytes + place.offset / 8, place.size / 8);
	for (u64 i = 0, at = place.offset; i < place.size; i++, at++)
		value |= (u64)(walk->bytes[at / 8] >> at % 8 & 1) << i;
	if (!value)
		return 0;
	if (type && btf_is_any_enum(type))
		name = btf__enum_name(walk->btf, type, value);
	if (name)
		return sum_bytes(path, name, strlen(name));
	if (type && btf_is_int(type) && btf_int_encoding(type) & BTF_INT_SIGNED &&
	    value >> (place.size - 1))
		value |= ~0ULL << (place.size - 1);
	return sum_bytes(path, &value, sizeof(value));
}

static u64 sum_members(struct checksum_walk *walk, const struct btf_type *type,
		       struct btf_place whole, u64 path, int depth)
{
	u64 sum = 0;

	for (u32 i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *name = btf__name_at(walk->btf, member->name_off);
		u64 offset = btf_member_bit_offset(type, i);
		u64 size = btf_member_bitfield_size(type, i) ?: btf__bits(walk->btf, member->type);
		struct btf_place place = { member->type, whole.offset + offset, size, true };

		if (offset + size <= whole.size)
			sum += sum_part(walk, place,
					*name ? hash__add(path, name, strlen(name) + 1) : path,
					depth + 1);
	}
	return sum;
}

static u64 sum_elements(struct checksum_walk *walk, const struct btf_array *array,
			struct btf_place whole, u64 path, int depth)
{
	u64 size = btf__bits(walk->btf, array->type);
	u64 sum = 0;

	if (size <= 8)
		return sum_scalar(walk, NULL, whole, path);
	for (u32 i = 0; i < whole.size / size; i++) {
		struct btf_place place = { array->type, whole.offset + i * size, size, true };

		sum += sum_part(walk, place, hash__add(path, &i, sizeof(i)), depth + 1);
	}
	return sum;
}

/* What has no type, or is too deep or too large to walk, counts by its bytes. */
static u64 sum_part(struct checksum_walk *walk, struct btf_place place, u64 path, int depth)
{
	const struct btf_type *type = NULL;

	if (place.type && depth <= BTF_MAX_DEPTH && walk->visits_left-- > 0)
		type = btf__plain_type(walk->btf, place.type).type;
	if (type && btf_is_composite(type))
		return sum_members(walk, type, place, path, depth);
	if (type && btf_is_array(type))
		return sum_elements(walk, btf_array(type), place, path, depth);
	return sum_scalar(walk, type, place, path);
}

u64 btf_target__checksum(const struct btf_target *target, const struct btf_place *place,
			 const u8 *bytes)
{
	struct checksum_walk walk = { target->btf, bytes,
				      1000 + BTF_MAX_DEPTH * (s64)target->size };

	return sum_part(&walk, *place, HASH_START, 0);
}
