// SPDX-License-Identifier: GPL-2.0-only
#include "value/value_text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <linux/if_ether.h>

#include "base/text.h"
#include "value/btf_value.h"

/* More bytes than this are no list that anybody would read. */
#define BYTE_LIST_MAX 64

/* A walk clears in ->rest each bit that it prints. The first has no stream, and shows if that is all. */
struct value_walk {
	const struct btf *btf;
	FILE *out;
	const u8 *bytes;
	u8 *rest;
};

/* A part of the value. */
struct value_part {
	u32 id;
	size_t bit;
	u32 width; /* of a bit field; otherwise 0 */
};

#define emit(walk, ...) ((walk)->out ? fprintf((walk)->out, __VA_ARGS__) : 0)

static void print_part(const struct value_walk *walk, struct value_part part);

bool bytes__are_zero(const u8 *bytes, size_t size)
{
	return !size || (!*bytes && !memcmp(bytes, bytes + 1, size - 1));
}

/* Whether the type, or a typedef on the way to it, has this name. */
static bool is_named(const struct btf *btf, u32 id, const char *name)
{
	for (const struct btf_type *type;; id = type->type) {
		type = btf__type_by_id(btf, id);
		if (streq(btf__name_by_offset(btf, type->name_off), name))
			return true;
		if (!btf_is_mod(type) && !btf_is_typedef(type))
			return false;
	}
}

static u32 width_of(const struct value_walk *walk, struct value_part part)
{
	return part.width ?: 8 * btf__size_of(walk->btf, part.id);
}

/* Both architectures are little-endian. */
static u64 read_bits(const struct value_walk *walk, struct value_part part)
{
	u64 value = 0;

	if (!part.width)
		memcpy(&value, walk->bytes + part.bit / 8, width_of(walk, part) / 8);
	for (size_t i = 0, at = part.bit; i < MIN(part.width, 64); i++, at++)
		value |= (u64)(walk->bytes[at / 8] >> at % 8 & 1) << i;
	return value;
}

static bool is_zero(const struct value_walk *walk, struct value_part part)
{
	if (part.width)
		return !read_bits(walk, part);
	return bytes__are_zero(walk->bytes + part.bit / 8, btf__size_of(walk->btf, part.id));
}

static void mark_printed(const struct value_walk *walk, struct value_part part)
{
	if (!part.width)
		memset(walk->rest + part.bit / 8, 0, btf__size_of(walk->btf, part.id));
	for (size_t at = part.bit; at < part.bit + MIN(part.width, 64); at++)
		walk->rest[at / 8] &= ~(1 << at % 8);
}

static void print_hex(FILE *out, const u8 *bytes, size_t size)
{
	fputs("\"hex:", out);
	for (size_t i = 0; i < size; i++)
		fprintf(out, "%02x", bytes[i]);
	fputc('"', out);
}

static void print_number(const struct value_walk *walk, struct value_part part,
			 const struct btf_type *type)
{
	const u8 *bytes = walk->bytes + part.bit / 8;
	u32 spare = 64 - MIN(width_of(walk, part), 64);
	u64 value = read_bits(walk, part);
	const char *name = btf_is_any_enum(type) ? btf__enum_name(walk->btf, type, value) : NULL;

	if (name)
		fputs(name, walk->out);
	else if (!part.width && is_named(walk->btf, part.id, "__be16"))
		fprintf(walk->out, "\"be16:%u\"", ntohs(value));
	else if (!part.width && is_named(walk->btf, part.id, "__be32"))
		fprintf(walk->out, "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
	else if (!part.width && is_named(walk->btf, part.id, "__be64"))
		fprintf(walk->out, "\"be64:%llu\"", (u64)be64toh(value));
	else if (btf_is_int(type) && btf_int_encoding(type) & BTF_INT_SIGNED)
		fprintf(walk->out, "%lld", (s64)(value << spare) >> spare);
	else
		fprintf(walk->out, "%llu", value);
}

static void print_scalar(const struct value_walk *walk, struct value_part part,
			 const struct btf_type *type)
{
	size_t size = btf__size_of(walk->btf, part.id);

	mark_printed(walk, part);
	if (!walk->out)
		return;
	if (!part.width && (size > sizeof(u64) || btf_is_float(type)))
		print_hex(walk->out, walk->bytes + part.bit / 8, size);
	else
		print_number(walk, part, type);
}

/* Only a word, since other text could be taken for a number or an address, or need quoting. */
static bool is_word(const char *text, size_t size)
{
	size_t len = strnlen(text, size);

	for (size_t i = 0; i < len; i++) {
		if (!isalnum((u8)text[i]) && text[i] != '_' && text[i] != '-')
			return false;
	}
	return len < size && isalpha((u8)*text) && !streq(text, "true") && !streq(text, "false") &&
	       bytes__are_zero((const u8 *)text + len, size - len);
}

static void print_array(const struct value_walk *walk, struct value_part part,
			const struct btf_array *array)
{
	size_t size = btf__size_of(walk->btf, array->type), nr = array->nelems;
	bool is_text = is_named(walk->btf, array->type, "char");
	const u8 *bytes = walk->bytes + part.bit / 8;

	if (is_text && is_word((const char *)bytes, nr)) {
		mark_printed(walk, part);
		emit(walk, "%s", bytes);
		return;
	}
	if (!is_text && size == 1 && nr == ETH_ALEN) {
		mark_printed(walk, part);
		emit(walk, "\"%02x:%02x:%02x:%02x:%02x:%02x\"", bytes[0], bytes[1], bytes[2],
		     bytes[3], bytes[4], bytes[5]);
		return;
	}
	while (nr && bytes__are_zero(bytes + (nr - 1) * size, size))
		nr--;
	if (size == 1 && nr > BYTE_LIST_MAX) {
		mark_printed(walk, part);
		if (walk->out)
			print_hex(walk->out, bytes, array->nelems);
		return;
	}
	for (size_t i = 0; i < nr; i++) {
		emit(walk, "%s", i ? ", " : "[");
		print_part(walk, (struct value_part){ .id = array->type,
						      .bit = part.bit + 8 * i * size });
	}
	emit(walk, "]");
}

static struct value_part member_of(struct value_part whole, const struct btf_type *type, int index)
{
	return (struct value_part){ btf_members(type)[index].type,
				    whole.bit + btf_member_bit_offset(type, index),
				    btf_member_bitfield_size(type, index) };
}

/* The first member that holds all which is set, as an IPv4 address does beside an IPv6 one. */
static int choose_member(const struct value_walk *walk, struct value_part whole,
			 const struct btf_type *type)
{
	const u8 *bytes = walk->bytes + whole.bit / 8;

	for (int i = 0; i < btf_vlen(type); i++) {
		size_t size = width_of(walk, member_of(whole, type, i)) / 8;

		if (bytes__are_zero(bytes + size, type->size - size))
			return i;
	}
	return 0;
}

/* The members of a member without a name count as its parent's, as they do in C. */
static void print_members(const struct value_walk *walk, struct value_part whole,
			  const char **separator)
{
	const struct btf_type *type = btf__resolved(walk->btf, whole.id);
	int first = btf_is_union(type) ? choose_member(walk, whole, type) : 0;
	int end = btf_is_union(type) ? MIN(first + 1, btf_vlen(type)) : btf_vlen(type);

	for (int i = first; i < end; i++) {
		const char *name = btf__name_by_offset(walk->btf, btf_members(type)[i].name_off);
		struct value_part member = member_of(whole, type, i);

		if (is_zero(walk, member))
			continue;
		if (*name) {
			emit(walk, "%s%s: ", take(*separator, ", "), name);
			print_part(walk, member);
		} else if (btf_is_composite(btf__resolved(walk->btf, member.id))) {
			print_members(walk, member, separator);
		}
	}
}

/* After the members. A loader that builds entries on its stack leaves anything there. */
static void print_padding(const struct value_walk *walk, struct value_part part,
			  const char *separator)
{
	size_t size = btf__size_of(walk->btf, part.id);
	u8 *rest = walk->rest + part.bit / 8;
	const char *comma = "";
	__free u8 *mask = NULL;

	if (bytes__are_zero(rest, size))
		return;
	mask = btf__padding(walk->btf, part.id);
	emit(walk, "%s" PADDING_KEY ": [", separator);
	for (size_t i = 0; i < size; i++) {
		if (mask[i])
			emit(walk, "%s%u", take(comma, ", "), rest[i] & mask[i]);
		rest[i] &= ~mask[i];
	}
	emit(walk, "]");
}

static void print_part(const struct value_walk *walk, struct value_part part)
{
	const struct btf_type *type = btf__resolved(walk->btf, part.id);
	const char *separator = "{";
	char address[INET6_ADDRSTRLEN];

	if (!btf_is_any_enum(type) && is_zero(walk, part)) {
		emit(walk, "0");
	} else if (is_named(walk->btf, part.id, "in6_addr") &&
		   btf__size_of(walk->btf, part.id) == sizeof(struct in6_addr)) {
		mark_printed(walk, part);
		emit(walk, "\"%s\"",
		     inet_ntop(AF_INET6, walk->bytes + part.bit / 8, address, sizeof(address)));
	} else if (btf_is_composite(type)) {
		print_members(walk, part, &separator);
		print_padding(walk, part, separator);
		emit(walk, "}");
	} else if (btf_is_array(type)) {
		print_array(walk, part, btf_array(type));
	} else {
		print_scalar(walk, part, type);
	}
}

static void print_untyped(FILE *out, const u8 *bytes, size_t size)
{
	u64 value = 0;

	if (size > sizeof(value) && !bytes__are_zero(bytes, size)) {
		print_hex(out, bytes, size);
		return;
	}
	memcpy(&value, bytes, MIN(size, sizeof(value)));
	fprintf(out, "%llu", value);
}

bool value_text__print(FILE *out, const struct value_type *type, const u8 *bytes)
{
	__free u8 *rest = xmemdup(bytes, type->size);
	struct value_walk walk = { type->btf, NULL, bytes, rest };
	const struct value_part whole = { .id = type->id };

	if (!type->btf || !type->id) {
		print_untyped(out, bytes, type->size);
		return true;
	}
	print_part(&walk, whole);
	if (!bytes__are_zero(rest, type->size)) {
		print_hex(out, bytes, type->size);
		return false;
	}
	memcpy(rest, bytes, type->size);
	walk.out = out;
	print_part(&walk, whole);
	return true;
}

static bool has_kernel_objects(const struct btf *btf, u32 id)
{
	static const char *const names[] = { "bpf_timer", "bpf_wq", "bpf_list_head",
					     "bpf_rb_root" };
	const struct btf_type *type = btf__resolved(btf, id);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (is_named(btf, id, names[i]))
			return true;
	}
	if (btf_is_ptr(type))
		return btf_is_type_tag(btf__type_by_id(btf, type->type));
	if (btf_is_array(type))
		return has_kernel_objects(btf, btf_array(type)->type);
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		if (has_kernel_objects(btf, btf_members(type)[i].type))
			return true;
	}
	return false;
}

bool value_type__has_kernel_objects(const struct value_type *type)
{
	return type->btf && type->id && has_kernel_objects(type->btf, type->id);
}
