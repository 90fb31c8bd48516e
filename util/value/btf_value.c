// SPDX-License-Identifier: GPL-2.0-only
#include "value/btf_value.h"

#include <ctype.h>
#include <stdint.h>

#include "base/text.h"
#include "value/value.h"

#define LISTING_MAX 600

static bool match_member(struct member_walk *walk, const char *name, struct btf_place member)
{
	walk->found = member;
	return streq(name, walk->wanted);
}

static char *describe_type(const struct btf *btf, u32 id)
{
	struct plain_type plain = btf__plain_type(btf, id);

	if (!*plain.name && is_a(plain, btf_is_array))
		return xasprintf("%s[%u]", btf__plain_type(btf, btf_array(plain.type)->type).name,
				 btf_array(plain.type)->nelems);
	if (*plain.name)
		return xstrdup(plain.name);
	return xstrdup(is_a(plain, btf_is_ptr) ? "pointer" : "...");
}

static void add_to_listing(char **listing, const char *name, const char *type)
{
	if (!*listing || strlen(*listing) < LISTING_MAX)
		text__append(listing, ", ", "%.64s%s%.64s", name, *type ? ": " : "", type);
	else if (!streq(*listing + strlen(*listing) - 3, "..."))
		text__append(listing, ", ", "...");
}

static bool list_member(struct member_walk *walk, const char *name, struct btf_place member)
{
	__free char *type = describe_type(walk->btf, member.type);

	if (walk->nearest)
		nearest__offer(walk->nearest, name);
	add_to_listing(&walk->listing, name, type);
	return false;
}

static const char *enumerator_name(const struct btf *btf, const struct btf_type *type, int i)
{
	if (btf_is_enum64(type))
		return btf__name_at(btf, btf_enum64(type)[i].name_off);
	return btf__name_at(btf, btf_enum(type)[i].name_off);
}

/* Says what the type takes, after the name that is nearest to @word. NULL for a plain number. */
static char *advise(const struct btf_target *target, const struct btf_place *place,
		    const char *word)
{
	struct plain_type plain = btf__plain_type(target->btf, place->type);
	struct nearest nearest = { .word = word ?: "" };
	struct member_walk walk = { target->btf, list_member, .nearest = word ? &nearest : NULL };
	__free char *listing = NULL;
	char *advice = NULL;

	member_walk__run(&walk, place, 0);
	listing = walk.listing;
	for (int i = 0; is_a(plain, btf_is_any_enum) && i < btf_vlen(plain.type); i++) {
		const char *name = enumerator_name(target->btf, plain.type, i);

		nearest__offer(&nearest, name);
		add_to_listing(&listing, name, "");
	}
	if (word && *nearest.best)
		advice = xasprintf("did you mean '%s'?", nearest.best);
	if (listing && is_a(plain, btf_is_any_enum)) {
		text__append(&advice, " ", "its names are %s", listing);
	} else if (listing) {
		text__append(&advice, " ", "its members are {%s}", listing);
	} else if (is_a(plain, btf_is_array)) {
		listing = describe_type(target->btf, place->type);
		text__append(&advice, " ", "its type is %s, which takes a list such as [1, 2]",
			     listing);
	}
	return advice;
}

static int enter_member(const struct btf_target *target, const char *name, struct btf_place *place)
{
	struct member_walk walk = { target->btf, match_member, .wanted = name };
	__free char *advice = NULL;

	if (member_walk__run(&walk, place, 0)) {
		*place = walk.found;
		return 0;
	}
	if (target->optional) {
		doubts__add(target->doubts, DOUBT_STATE,
			    "%s has no member '%.64s' any more, so that is not set", target->what,
			    name);
		return 1;
	}
	advice = advise(target, place, name);
	if (!advice && place->type)
		advice = xstrdup("it takes a single value");
	return pr_err(-EINVAL, "%s has no member '%.64s'" HINT "%s", target->what, name,
		      advice ?: "it has no BTF type; give fields, as in 10.0.0.1 be16:80 u16:0");
}

static int enter_element(const struct btf_target *target, u64 index, struct btf_place *place)
{
	struct plain_type plain = btf__plain_type(target->btf, place->type);
	__free char *advice = NULL;
	u64 size;

	if (!is_a(plain, btf_is_array)) {
		advice = advise(target, place, NULL);
		return pr_err(-EINVAL, "%s is not an array there" HINT "%s", target->what,
			      advice ?: "it takes a single value");
	}
	size = btf__bits(target->btf, btf_array(plain.type)->type);
	if (!size || index >= place->size / size)
		return pr_err(-EINVAL, "%s has an array of %llu elements, and so no element %llu",
			      target->what, size ? place->size / size : 0, index);
	*place = (struct btf_place){ btf_array(plain.type)->type, place->offset + index * size,
				     size, true };
	return 0;
}

static int check_bounds(const struct btf_target *target, const struct btf_place *place)
{
	bool is_bytes = place->offset % 8 == 0 && place->size % 8 == 0;

	if (place->offset + place->size > 8 * (u64)target->size || (!is_bytes && place->size > 64))
		return pr_err(-EINVAL, "the BTF type of %s does not fit into its %zu bytes",
			      target->what, target->size);
	return 0;
}

int btf_target__follow(const struct btf_target *target, const char *path, struct btf_place *place)
{
	int err = 0;

	while (*path && !err) {
		size_t len = *path == '[' ? strcspn(path + 1, "]") : 0;
		__free char *word = NULL;
		u64 index;

		if (*path != '[') {
			path += *path == '.';
			word = xstrndup(path, strcspn(path, ".["));
			path += strlen(word);
			err = enter_member(target, word, place);
			continue;
		}
		word = xstrndup(path + 1, len);
		if (!path[1 + len] || text__to_u64(word, 0, &index))
			return pr_err(-EINVAL, "%s: '%.64s' is not an index such as [2]",
				      target->what, path);
		path += len + 2;
		err = enter_element(target, index, place);
	}
	return err ?: check_bounds(target, place);
}

static void put_bits(u8 *bytes, const struct btf_place *place, u64 value)
{
	for (u64 i = 0, at = place->offset; i < MIN(place->size, 64); i++, at++)
		bytes[at / 8] |= (value >> i & 1) << at % 8;
}

static bool find_enumerator(const struct btf *btf, struct plain_type plain, const char *name,
			    u64 *value)
{
	for (int i = 0; is_a(plain, btf_is_any_enum) && i < btf_vlen(plain.type); i++) {
		if (btf_is_enum64(plain.type))
			*value = btf_enum64_value(&btf_enum64(plain.type)[i]);
		else
			*value = (u64)btf_enum(plain.type)[i].val;
		if (streq(name, enumerator_name(btf, plain.type, i)))
			return true;
	}
	return false;
}

static bool put_float(const char *text, u8 *bytes, size_t size)
{
	char *end;
	double wide = strtod(text, &end);
	float narrow = (float)wide;

	if (end == text || *end || (size != sizeof(wide) && size != sizeof(narrow)))
		return false;
	memcpy(bytes, size == sizeof(wide) ? (void *)&wide : &narrow, size);
	return true;
}

/* An array of __u8 more often holds an address, and a mistake in one must not pass for text. */
static bool is_string(const struct btf *btf, struct plain_type plain, const struct node *node,
		      u8 *bytes, size_t size)
{
	const char *text = node->text;
	struct plain_type element;

	if (!is_a(plain, btf_is_array))
		return false;
	element = btf__plain_type(btf, btf_array(plain.type)->type);
	if (!is_a(element, btf_is_int) || element.type->size != 1 || text__after(text, "hex:"))
		return false;
	if (node->quoted && streq(element.name, "char"))
		return true;
	if (value__try(text, bytes, size))
		return false;
	return streq(element.name, "char") || !*text ||
	       (!strchr(text, ':') && !isdigit((u8)*text) && *text != '-');
}

/* Such as deadbeef, which could be eight letters or four bytes. */
static bool may_be_hex(const struct btf *btf, struct plain_type array, const struct node *node)
{
	size_t len = strlen(node->text);

	if (node->quoted || streq(btf__plain_type(btf, btf_array(array.type)->type).name, "char"))
		return false;
	return len && len % 2 == 0 && strspn(node->text, HEX_DIGITS) == len;
}

static int put_string(const struct btf_target *target, const char *text, u8 *bytes, size_t size)
{
	if (strlen(text) > size)
		return pr_err(-EINVAL, "%s: the string '%.64s' is longer than its %zu bytes",
			      target->what, text, size);
	for (size_t i = 0; i < size; i++)
		bytes[i] = *text ? *text++ : 0;
	return 0;
}

static int put_bit_field(const struct btf_target *target, const struct btf_place *place,
			 const char *text, u8 *bytes)
{
	__free char *advice = NULL;
	u64 value;

	if (!value__to_integer(text, place->size, &value)) {
		put_bits(bytes, place, value);
		return 0;
	}
	advice = advise(target, place, text);
	return pr_err(-EINVAL, "%s: '%.64s' does not fit into a bit field of %llu bits" HINT "%s",
		      target->what, text, place->size, advice ?: "it takes a plain number");
}

static int put_scalar(const struct btf_target *target, const struct btf_place *place,
		      const struct node *node, u8 *all)
{
	struct plain_type plain = btf__plain_type(target->btf, place->type);
	size_t size = place->size / 8;
	u8 *bytes = all + place->offset / 8;
	const char *text = node->text;
	__free char *advice = NULL;
	bool truth;
	u64 value;

	if (is_a(plain, btf_is_int) && btf_int_encoding(plain.type) & BTF_INT_BOOL &&
	    value__to_bool(text, &truth)) {
		put_bits(all, place, truth);
		return 0;
	}
	if (find_enumerator(target->btf, plain, text, &value)) {
		put_bits(all, place, value);
		return 0;
	}
	if (place->offset % 8 || place->size % 8 ||
	    (plain.big_endian && place->size != btf__bits(target->btf, place->type)))
		return put_bit_field(target, place, text, all);
	if (is_a(plain, btf_is_float) && put_float(text, bytes, size))
		return 0;
	if (is_string(target->btf, plain, node, bytes, size)) {
		if (!may_be_hex(target->btf, plain, node))
			return put_string(target, text, bytes, size);
		return pr_err(-EINVAL,
			      "%s: '%.64s' can be text or hexadecimal" HINT
			      "quote it for text, or write hex: and then all of the %zu bytes",
			      target->what, text, size);
	}
	if (plain.big_endian && size && size <= sizeof(value) &&
	    !value__to_integer(text, place->size, &value)) {
		u64 swapped = __builtin_bswap64(value) >> (64 - place->size);
		/* In a capture, a plain number is from a member that was in host order. */
		bool swaps = place->inner && !target->optional;

		if (!swaps && swapped != value)
			doubts__add(
				target->doubts, DOUBT_STATE,
				"%s %s a %s, and a number by itself is taken in host order; write be%llu: before it for network order, or u%llu: to keep it so",
				target->what, place->inner ? "has" : "is", plain.name, place->size,
				place->size);
		put_bits(all, place, swaps ? swapped : value);
		return 0;
	}
	if (value__try(text, bytes, size))
		return 0;
	advice = advise(target, place, is_a(plain, btf_is_any_enum) ? text : NULL);
	return value__parse(text, bytes, size, target->what, advice);
}

/* The numbers go to the bytes that have padding, in their order. Another layout may have fewer. */
static int put_padding(const struct btf_target *target, const struct btf_place *place,
		       const struct node *list, u8 *bytes)
{
	__free u8 *mask = NULL;
	size_t used = 0;
	u64 byte;

	if (node__expect(list, NODE_LIST, PADDING_KEY))
		return -EINVAL;
	if (!is_a(btf__plain_type(target->btf, place->type), btf_is_composite) ||
	    btf__bits(target->btf, place->type) != place->size)
		return pr_err(-EINVAL, "%s is not a struct there, and has no padding",
			      target->what);
	mask = btf__padding(target->btf, place->type);
	for (u64 at = 0; at < place->size / 8 && used < list->items.nr; at++) {
		if (!mask[at])
			continue;
		if (node__to_u64(list->items.items[used++].value, PADDING_KEY, UINT8_MAX, &byte))
			return -EINVAL;
		bytes[place->offset / 8 + at] |= byte & mask[at];
	}
	return 0;
}

static bool is_set(const u8 *bytes, const struct btf_place *place)
{
	for (u64 at = place->offset; at < place->offset + place->size; at++) {
		if (bytes[at / 8] >> at % 8 & 1)
			return true;
	}
	return false;
}

int btf_target__encode(const struct btf_target *target, const struct btf_place *place,
		       const struct node *node, u8 *bytes)
{
	log__at_node(node);
	int err = check_bounds(target, place);

	if (!err && node->type == NODE_SCALAR && place->inner && is_set(bytes, place))
		return pr_err(-EINVAL,
			      "%s: '%.64s' goes where another member has its value" HINT
			      "give only one member of a union",
			      target->what, node->text);
	if (!err && node->type == NODE_SCALAR)
		return put_scalar(target, place, node, bytes);
	for (size_t i = 0; i < node->items.nr && err >= 0; i++) {
		const struct node_item *item = &node->items.items[i];
		struct btf_place inner = *place;

		log__locate((item->key ?: item->value)->at);
		if (item->key && streq(item->key->text, PADDING_KEY)) {
			err = put_padding(target, place, item->value, bytes);
			continue;
		}
		err = item->key ? btf_target__follow(target, item->key->text, &inner) :
				  enter_element(target, i, &inner);
		err = err ?: btf_target__encode(target, &inner, item->value, bytes);
	}
	return MIN(err, 0);
}
