// SPDX-License-Identifier: GPL-2.0-only
/* Digests of packets find a difference that was planted, and nothing else. */
#include "results/output/digest.h"
#include "tests/unit/test.h"

#define FRAME_LEN 300

/* What a made-up program does beside writing the source address of each frame. */
struct fault {
	size_t first, last; /* it changes a byte of these packets */
	size_t offset;
	size_t dropped; /* this packet gets another verdict, and other bytes */
};

static json_t *digest_of(size_t nr, struct fault fault)
{
	struct output_digest digest = { .key = nr };
	json_t *json;

	for (size_t number = 1; number <= nr; number++) {
		u8 in[FRAME_LEN] = { [12] = 0x08, [14] = 0x45, [23] = 17 }, out[FRAME_LEN];
		size_t len = fault.offset < 64 ? 64 : FRAME_LEN;

		memcpy(in + 26, &number, 4);
		memcpy(out, in, len);
		out[6] = 0x42;
		out[fault.offset] ^= number >= fault.first && number <= fault.last;
		out[0] ^= number == fault.dropped;
		output_digest__add(&digest, number, number == fault.dropped ? 1 : 2 + number % 2,
				   (struct frame_bytes){ in, len },
				   (struct frame_bytes){ out, len });
	}
	json = output_digest__finish(&digest);
	assert_true(output_digest__is_valid(json));
	return json;
}

/* @wanted is the end of the doubt, or NULL if there must be none. */
static void check(size_t nr, struct fault fault, const char *wanted)
{
	json_auto_t *old = digest_of(nr, (struct fault){ .offset = fault.offset });
	json_auto_t *new = digest_of(nr, fault);
	__cleanup(doubts__exit) struct doubts doubts = {};

	output_digest__compare(old, new, "prog", &doubts);
	assert_int_equal(doubts.all.nr, !!wanted);
	if (wanted)
		assert_contains(doubts.all.items[0].text, wanted);
}

TEST(the_field_is_named)
{
	check(1, (struct fault){}, NULL);
	check(1, (struct fault){ 1, 1, .offset = 5 }, "packet 1, first in eth.h_dest [output]");
	check(1, (struct fault){ 1, 1, .offset = 22 }, "first in ip.ttl [");
	check(1, (struct fault){ 1, 1, .offset = 41 }, "first in udp.check [");
	check(1, (struct fault){ 1, 1, .offset = 42 }, "first in offset 42 [");
	check(1, (struct fault){ 1, 1, .offset = 299 }, "first in offsets 256 to 511 [");
	check(900, (struct fault){ 500, 900, .offset = 24 }, "packet 500, first in ip.check; ");
}

/* Among so many, some have a sum whose saved bits stay the same. */
TEST(any_single_packet_is_found)
{
	for (size_t number = 1; number <= 200; number++) {
		__free char *wanted = xasprintf("packet %zu, first in ip.daddr [", number);

		check(200, (struct fault){ number, number, .offset = 33 }, wanted);
	}
}

TEST(a_packet_with_another_verdict_is_not_compared)
{
	check(100, (struct fault){ .dropped = 70 }, NULL);
	check(100, (struct fault){ 20, 20, 33, .dropped = 70 }, "packet 20, first in ip.daddr [");
	check(100, (struct fault){ 71, 71, 33, .dropped = 70 }, "packet 71 [");
}

TEST(a_digest_takes_two_bytes_a_packet_at_most)
{
	json_auto_t *json = digest_of(20000, (struct fault){});

	assert_in_range(json_dumpb(json, NULL, 0, 0), 1, 2 * 20000 + 2000);
}

TEST(any_bytes_are_a_frame_and_any_change_shows)
{
	static const u8 ip_types[][2] = { { 0x08, 0x00 }, { 0x86, 0xdd } };
	static const u8 likely[] = { 0, 4, 6, 8, 17, 41, 0x45, 0x4f, 0x81, 0x86, 0xdd };

	for (int round = 0; round < 3000; round++) {
		size_t len = 1 + random_below(160);
		__free u8 *frame = xcalloc(len, 1);
		u64 before[NR_FIELDS], after[NR_FIELDS];

		for (size_t i = 0; i < len; i++)
			frame[i] = random_pick(likely);
		if (len > 14 && round % 2)
			memcpy(frame + 12, random_pick(ip_types), 2);
		frame__hash_fields(frame, len, 1, before);
		frame[random_below(len)] ^= 1 << random_below(8);
		frame__hash_fields(frame, len, 1, after);
		assert_memory_not_equal(before, after, sizeof(before));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_field_is_named),
		cmocka_unit_test(any_single_packet_is_found),
		cmocka_unit_test(a_packet_with_another_verdict_is_not_compared),
		cmocka_unit_test(a_digest_takes_two_bytes_a_packet_at_most),
		cmocka_unit_test(any_bytes_are_a_frame_and_any_change_shows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
