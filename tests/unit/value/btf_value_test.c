// SPDX-License-Identifier: GPL-2.0-only
/* Typed values, against the layout that the compiler gives the same struct. */
#include "value/btf_value.h"

#include <arpa/inet.h>

#include "base/text.h"
#include "tests/unit/test.h"
#include "tests/unit/value/sample_btf.h"

static struct btf *btf;
static struct btf_target target;
static struct doubts doubts;

static int encode(const char *text, struct sample *sample)
{
	__cleanup(document__exit) struct document document = {};
	struct btf_place whole = btf_target__whole(&target);
	struct node *node;

	capture_messages();
	memset(sample, 0, sizeof(*sample));
	node = document__parse_value(&document, text, (struct log_location){ "here", 0, NULL });
	return node ? btf_target__encode(&target, &whole, node, (u8 *)sample) : -EINVAL;
}

TEST(members_in_any_order_give_the_compiler_s_bytes)
{
	for (int round = 0; round < 500; round++) {
		struct sample wanted, got;
		__free char *text = NULL;
		__free char *whole = NULL;
		int first = (int)random_below(7);

		memset(&wanted, 0, sizeof(wanted));
		for (int i = first; i < first + 7; i++) {
			u32 value = random_below(1ULL << 32);

			switch (random_below(3) ? i % 7 : -1) {
			case 0:
				wanted.port = htons(value);
				text__append(&text, ", ", value & 1 ? "port: %u" : "port: be16:%u",
					     value & 0xffff);
				break;
			case 1:
				wanted.low = value % 8;
				text__append(&text, ", ", "low: %u", value % 8);
				break;
			case 2:
				wanted.wide = (int)(value % 2048) - 1024;
				text__append(&text, ", ", "wide: %d", wanted.wide);
				break;
			case 3:
				wanted.colour = value % 2 ? GREEN : BELOW;
				text__append(&text, ", ", "colour: %s",
					     value % 2 ? "GREEN" : "BELOW");
				break;
			case 4:
				snprintf(wanted.name, sizeof(wanted.name), "%u", value % 100000);
				text__append(&text, ", ", "name: '%s'", wanted.name);
				break;
			case 5:
				wanted.pairs[1].b = value;
				text__append(&text, ", ",
					     value & 1 ? "'pairs[1].b': %#x" :
							 "pairs: [0, {b: %u}]",
					     value);
				break;
			case 6:
				wanted.v4 = htonl(0x0a000000 | (value & 0xff));
				text__append(&text, ", ", "v4: 10.0.0.%u", value & 0xff);
				break;
			default:
				break;
			}
		}
		whole = xasprintf("{%s}", text ?: "");
		assert_int_equal(encode(whole, &got), 0);
		assert_memory_equal(&got, &wanted, sizeof(got));
	}
}

TEST(an_array_of_bytes_takes_an_address_or_a_word)
{
	struct sample got;

	assert_int_equal(encode("{v6: '::1'}", &got), 0);
	assert_memory_equal(got.v6, &in6addr_loopback, sizeof(got.v6));
	assert_int_equal(encode("{v6: sshd, name: abcdef}", &got), 0);
	assert_string_equal((char *)got.v6, "sshd");
	assert_memory_equal(got.name, "abcdef", sizeof(got.name));
	assert_int_equal(encode("{v6: 'deadbeef', name: yes}", &got), 0);
	assert_string_equal((char *)got.v6, "deadbeef");
	assert_string_equal(got.name, "yes");
}

TEST(padding_goes_where_no_member_is)
{
	struct sample got;

	assert_int_equal(encode("{pairs: [{a: 1, b: 2, (padding): [7, 0, 9]}]}", &got), 0);
	assert_memory_equal(got.pairs, "\1\7\0\11\2\0\0\0", sizeof(*got.pairs));
}

static u64 checksum_of(u32 type, const char *text)
{
	__cleanup(document__exit) struct document document = {};
	struct btf_target typed = { btf, type, btf__resolve_size(btf, type), "it", &doubts, false };
	struct btf_place whole = btf_target__whole(&typed);
	struct node *node = document__parse_value(&document, text,
						  (struct log_location){ "", 0, NULL });
	__free u8 *bytes = xcalloc(typed.size, 1);

	assert_int_equal(btf_target__encode(&typed, &whole, node, bytes), 0);
	return btf_target__checksum(&typed, &whole, bytes);
}

/* The sample's members in another order and wider, with a new one and other enumerators. */
static u32 add_changed_type(void)
{
	int byte = btf__add_int(btf, "u8", 1, 0), word = btf__add_int(btf, "u64", 8, 0);
	int wide = btf__add_int(btf, "long", 8, BTF_INT_SIGNED);
	int name = btf__add_array(btf, word, btf__add_int(btf, "char", 1, BTF_INT_SIGNED), 16);
	int colour, pairs, changed;

	colour = btf__add_enum(btf, NULL, 4);
	btf__add_enum_value(btf, "GREEN", 1);
	btf__add_enum_value(btf, "BELOW", 7);
	pairs = btf__add_struct(btf, NULL, 16);
	btf__add_field(btf, "b", word, 0, 0);
	btf__add_field(btf, "a", byte, 64, 0);
	pairs = btf__add_array(btf, word, pairs, 3);

	changed = btf__add_struct(btf, "changed", 96);
	btf__add_field(btf, "pairs", pairs, 0, 0);
	btf__add_field(btf, "added", word, 8 * 48, 0);
	btf__add_field(btf, "name", name, 8 * 56, 0);
	btf__add_field(btf, "wide", wide, 8 * 72, 0);
	btf__add_field(btf, "low", word, 8 * 80, 0);
	btf__add_field(btf, "colour", colour, 8 * 88, 0);
	return changed;
}

TEST(the_checksum_follows_the_values_and_not_the_layout)
{
	static const char *const values[] = {
		"{}",
		"{low: 1}",
		"{wide: 1}",
		"{wide: -1}",
		"{low: 1, wide: 2}",
		"{low: 2, wide: 1}",
		"{colour: GREEN}",
		"{colour: BELOW}",
		"{name: ab}",
		"{name: ba}",
		"{pairs: [{a: 1}]}",
		"{pairs: [{b: 1}]}",
		"{pairs: [0, {a: 1}]}",
		"{pairs: [{a: 1, b: 256}, {b: 7}], name: abcdef, wide: -1024}",
	};
	u32 changed = add_changed_type();

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(values); j++)
			assert_int_equal(checksum_of(target.type, values[i]) ==
						 checksum_of(changed, values[j]),
					 i == j);
	}
}

TEST(a_bool_takes_the_words_of_yaml)
{
	static const char *const words[] = { "False", "True", "no", "yes", "OFF", "ON" };
	int type = btf__add_typedef(btf, "bool", btf__add_int(btf, "_Bool", 1, BTF_INT_BOOL));
	struct btf_target flag = { btf, type, 1, .what = "it" };
	struct btf_place whole = btf_target__whole(&flag);

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		struct node node = { NODE_SCALAR, .text = (char *)words[i] };
		u8 byte = 0;

		assert_int_equal(btf_target__encode(&flag, &whole, &node, &byte), 0);
		assert_int_equal(byte, i % 2);
	}
}

TEST(a_mistake_shows_the_type)
{
	static const char *const cases[][2] = {
		{ "{prot: 1}", "did you mean 'port'? its members are {port: __be16, low: u32," },
		{ "7", "v4: u32, v6: u8[16]}" },
		{ "{colour: GREN}", "did you mean 'GREEN'? its names are BELOW, GREEN" },
		{ "{low: 8}", "a bit field of 3 bits" },
		{ "{port: 65536}", "out of range" },
		{ "{name: abcdefg}", "longer than its 6 bytes" },
		{ "{v6: '2001:db8:::1'}", "is not a value" },
		{ "{v6: 10.0.0.1}", "has 4 bytes and needs 16" },
		{ "{pairs: [0, 0, 0]}", "an array of 2 elements" },
		{ "{port: [1]}", "not an array" },
		{ "{port: {a: 1}}", "takes a single value" },
		{ "{v6: deadbeef}", "can be text or hexadecimal" },
		{ "{v4: 10.0.0.1, v6: '::1'}", "only one member of a union" },
		{ "{low: yes}", "a bit field of 3 bits" },
		{ "{port: 1, port: 1}", "given twice" },
	};
	struct sample got;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(encode(cases[i][0], &got) < 0);
		assert_contains(messages, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(members_in_any_order_give_the_compiler_s_bytes),
		cmocka_unit_test(an_array_of_bytes_takes_an_address_or_a_word),
		cmocka_unit_test(padding_goes_where_no_member_is),
		cmocka_unit_test(the_checksum_follows_the_values_and_not_the_layout),
		cmocka_unit_test(a_bool_takes_the_words_of_yaml),
		cmocka_unit_test(a_mistake_shows_the_type),
	};

	btf = btf__new_empty();
	target = (struct btf_target){
		btf, add_sample_type(btf), sizeof(struct sample), "it", &doubts, false
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
