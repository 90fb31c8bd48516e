// SPDX-License-Identifier: GPL-2.0-only
/* The values of --set and --map, and map files. */
#include "value/map_file.h"

#include "base/text.h"
#include "tests/unit/test.h"
#include "value/value.h"

#define GIVES(text, bytes)                     \
	{                                      \
		text, bytes, sizeof(bytes) - 1 \
	}

TEST(fields_give_their_bytes)
{
	static const struct {
		const char *text, *bytes;
		size_t size;
	} cases[] = {
		GIVES("258", "\2\1\0\0"),
		GIVES("010", "\x0a"),
		GIVES("-128", "\x80"),
		GIVES("true", "\1"),
		GIVES("0", "\0\0\0\0\0\0\0\0\0\0\0\0"),
		GIVES("0xffffffffffffffff", "\xff\xff\xff\xff\xff\xff\xff\xff"),
		GIVES(" be16:80\tu16:80 ", "\0P"
					   "P\0"),
		GIVES("10.1.0.0/16", "\x10\0\0\0\x0a\1\0\0"),
		GIVES("::1 u8:7", "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\7"),
		GIVES("02:00:00:00:Ab:01 hex:0a0B", "\2\0\0\0\xab\1\x0a\x0b"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		__free u8 *bytes = xcalloc(cases[i].size, 1);

		assert_int_equal(value__parse(cases[i].text, bytes, cases[i].size, "here", NULL),
				 0);
		assert_memory_equal(bytes, cases[i].bytes, cases[i].size);
	}
}

static struct doubts doubts;

static struct map_shape shape_of(enum bpf_map_type type, size_t key_size, size_t value_size)
{
	return (struct map_shape){ "m",
				   type,
				   { .size = key_size, .what = "the key", .doubts = &doubts },
				   .value = { .size = value_size, .what = "the value" },
				   .room = UINT_MAX };
}

static int parse(struct map_shape shape, const char *text, struct map_entries **entries)
{
	__cleanup(blob__exit) struct blob blob = blob__copy(text, strlen(text));

	capture_messages();
	return map_file__parse(&shape, &blob, "f", entries);
}

static void assert_refused(const char *text, const char *message)
{
	__cleanup(map_entries__free_p) struct map_entries *entries = NULL;

	assert_true(parse(shape_of(BPF_MAP_TYPE_HASH, 4, 1), text, &entries) < 0);
	assert_contains(messages, message);
}

/* @keys and @values are string literals with the bytes of all entries. */
#define assert_entries(shape, text, all_keys, all_values)                                 \
	do {                                                                              \
		__cleanup(map_entries__free_p) struct map_entries *entries = NULL;        \
                                                                                          \
		assert_int_equal(parse(shape, text, &entries), 0);                        \
		assert_int_equal(entries->nr * entries->key_size, sizeof(all_keys) - 1);  \
		assert_memory_equal(entries->keys, all_keys, sizeof(all_keys) - 1);       \
		assert_memory_equal(entries->values, all_values, sizeof(all_values) - 1); \
	} while (0)

TEST(a_range_gives_an_entry_for_each_value)
{
	assert_entries(shape_of(BPF_MAP_TYPE_HASH, 1, 1), "1..5 = 7..8", "\1\2\3\4\5",
		       "\7\10\7\10\7");
	assert_entries(shape_of(BPF_MAP_TYPE_HASH, 3, 1), "u8:9 be16:255..256 = 1",
		       "\11\0\377\11\1\0", "\1\1");
	assert_entries(shape_of(BPF_MAP_TYPE_HASH, 4, 1), "1.0.0.255..1.0.1.0 = 1",
		       "\1\0\0\377\1\0\1\0", "\1\1");
	assert_entries(shape_of(BPF_MAP_TYPE_LPM_TRIE, 8, 1), "1.0.0.0/16..1.1.0.0/16 = 1",
		       "\20\0\0\0\1\0\0\0\20\0\0\0\1\1\0\0", "\1\1");
	assert_refused("5..1 = 1", "has to go up");
	assert_refused("1..1.2.3.4 = 1", "of one kind");
	assert_refused("0..4000000000 = 1", "the limit is 67108864");
	assert_refused("1 = 1..2", "for only 1 key");
}

TEST(an_address_in_an_lpm_trie_is_one_host)
{
	assert_entries(shape_of(BPF_MAP_TYPE_LPM_TRIE, 8, 1), "1.2.3.4 = 1", "\40\0\0\0\1\2\3\4",
		       "\1");
	assert_entries(shape_of(BPF_MAP_TYPE_LPM_TRIE, 20, 1), "::1 = 1",
		       "\200\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1", "\1");
}

TEST(the_bits_after_a_prefix_do_not_count)
{
	__cleanup(map_entries__free_p) struct map_entries *entries = NULL;
	struct map_shape trie = shape_of(BPF_MAP_TYPE_LPM_TRIE, 8, 1);

	assert_true(parse(trie, "10.0.0.0/8 = 1\n10.1.0.0/8 = 2", &entries) < 0);
	assert_contains(messages, "line 2 repeats the key of line 1");
	assert_entries(trie, "10.127.0.1/9 = 1\n10.255.0.1/9 = 2",
		       "\11\0\0\0\12\0\0\0\11\0\0\0\12\200\0\0", "\1\2");
}

TEST(ranges_are_compared_with_the_map_before_they_are_written_out)
{
	__cleanup(map_entries__free_p) struct map_entries *entries = NULL;
	struct map_shape shape = shape_of(BPF_MAP_TYPE_HASH, 4, 1);

	shape.room = 1024;
	assert_true(parse(shape, "1..1024 = 1\n2000..16000000 = 1", &entries) < 0);
	assert_contains(messages, "more than the 1024 entries");
	assert_int_equal(entries->nr, 1024);
}

TEST(a_dump_may_have_numbers_of_64_bits)
{
	assert_entries(
		shape_of(BPF_MAP_TYPE_HASH, 1, 1),
		"[{\"key\": [\"0x01\"], \"value\": [\"0x02\"], \"formatted\": 18446744073709551615}]",
		"\1", "\2");
}

TEST(of_the_values_for_each_cpu_one_is_taken)
{
	struct map_shape shape = shape_of(BPF_MAP_TYPE_PERCPU_HASH, 1, 1);

	shape.cpu = 2;
	assert_entries(shape, "1 @ 0 = 4\n1 @ 2 = 5\n2 @ 3 = 6\n3 = 7\n4 @ 2 = 1\n4 = 2",
		       "\1\2\3\4", "\5\0\7\1");
	assert_refused("1 @ 0 = 1", "has no values for each CPU");
}

TEST(nothing_is_guessed)
{
	assert_refused("1 = 256", "out of range");
	assert_refused("1 = -129", "out of range");
	assert_refused("1.2.3.4/33 = 1", "out of range");
	assert_refused("1 2 = 1", "give each number its type");
	assert_refused("u16:1 = 1", "the key has 2 bytes and needs 4");
	assert_refused("1 =", "the value has 0 bytes");
	assert_refused("1,000 = 1", "not a value");
	assert_refused("1.5 = 1", "not a value");
	assert_refused("hex:123 = 1", "not a value");
	assert_refused("\r\n\r\n1 1", "line 3: '1 1' has no '='");
	assert_refused("1 = 1\r0x1 = 2", "line 2 repeats the key of line 1");
	assert_refused("[{\"key\": [\"1\"], \"value\": [\"1\"]}]", "entry 1 needs");
	assert_refused("[{\"key\": ", "cut short");
	assert_refused("[", "cut short");
	assert_refused("{a: 1} = 1", "has no BTF type");
}

/* Of ASCII, with a byte order mark. */
static struct blob to_utf16(const char *text, bool big_endian)
{
	struct blob blob = { xcalloc(strlen(text) + 2, 2), .len = 2 * (strlen(text) + 1) };

	blob.data[!big_endian] = (char)0xfe;
	blob.data[big_endian] = (char)0xff;
	for (size_t i = 0; text[i]; i++)
		blob.data[2 * (i + 1) + big_endian] = text[i];
	return blob;
}

TEST(order_line_ends_and_encoding_mean_nothing)
{
	static const char *const ends[] = { "\n", "\r\n", "\r", " \n\n", " # a = b\r\n" };
	static const char *const forms[] = { "%d=%d", "\t%d = u8:%d", "0x%x =\t%d" };

	for (int round = 0; round < 200; round++) {
		__cleanup(map_entries__free_p) struct map_entries *entries = NULL;
		struct map_shape shape = shape_of(BPF_MAP_TYPE_HASH, 1, 1);
		__cleanup(blob__exit) struct blob blob = {};
		int stride = 1 + 2 * (int)random_below(32), encoding = (int)random_below(4);
		__free char *text = xstrdup(encoding == 1 ? "\xef\xbb\xbf" : "");

		for (int i = 0; i < 64; i++)
			text__append(&text, i ? random_pick(ends) : "", random_pick(forms),
				     i * stride % 64, 255 - i * stride % 64);
		blob = encoding < 2 ? blob__copy(text, strlen(text)) :
				      to_utf16(text, encoding == 2);
		assert_int_equal(map_file__parse(&shape, &blob, "f", &entries), 0);
		assert_int_equal(entries->nr, 64);
		for (int i = 0; i < 64; i++) {
			assert_int_equal(entries->keys[i], i);
			assert_int_equal(entries->values[i], 255 - i);
		}
	}
}

TEST(utf16_becomes_utf8)
{
	__cleanup(blob__exit) struct blob blob = blob__copy("\xff\xfe\xe9\0\xac\x20", 6);
	__cleanup(blob__exit) struct blob pair = blob__copy("\xff\xfe\x3d\xd8\x1d\xdc", 6);

	assert_int_equal(blob__to_text(&blob), 0);
	assert_string_equal(blob.data, "\u00e9\u20ac");
	assert_int_equal(blob__to_text(&pair), -EILSEQ);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_give_their_bytes),
		cmocka_unit_test(a_range_gives_an_entry_for_each_value),
		cmocka_unit_test(an_address_in_an_lpm_trie_is_one_host),
		cmocka_unit_test(the_bits_after_a_prefix_do_not_count),
		cmocka_unit_test(ranges_are_compared_with_the_map_before_they_are_written_out),
		cmocka_unit_test(a_dump_may_have_numbers_of_64_bits),
		cmocka_unit_test(of_the_values_for_each_cpu_one_is_taken),
		cmocka_unit_test(nothing_is_guessed),
		cmocka_unit_test(order_line_ends_and_encoding_mean_nothing),
		cmocka_unit_test(utf16_becomes_utf8),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
