// SPDX-License-Identifier: GPL-2.0-only
/* Built packets, checked as a receiver would check them. */
#include "suite/packet_builder.h"

#include "base/text.h"
#include "tests/unit/test.h"

static u32 word_at(const u8 *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static u32 sum_of(const u8 *bytes, size_t len)
{
	u32 sum = 0;

	for (size_t i = 0; i < len; i++)
		sum += i % 2 ? bytes[i] : bytes[i] << 8;
	return sum;
}

static int build(struct packets *packets, const char *text)
{
	__cleanup(document__exit) struct document document = {};

	return packets__build(packets, document__parse_file(&document, text, "f"), NULL);
}

TEST(lengths_and_checksums_are_right)
{
	static const char *const protos[] = { "tcp", "udp", "icmp" };

	for (int round = 0; round < 500; round++) {
		__cleanup(packets__exit) struct packets packets = {};
		bool v6 = random_below(2), vlan = random_below(2);
		u32 len = 80 + random_below(1500), port = random_below(65536), rest, proto, pseudo;
		__free char *text = xasprintf("proto: %s\nsrc: %s%u\nlength: %u%s",
					      random_pick(protos), v6 ? "fe80::" : "10.1.2.",
					      (u32)random_below(256), len, vlan ? "\nvlan: 9" : "");
		const u8 *ip, *payload;

		if (!strstr(text, "icmp"))
			text__append(&text, "\n", "dport: %u", port);
		assert_int_equal(build(&packets, text), 0);
		assert_int_equal(packets__next(&packets, NULL)->len, len);
		ip = packets__next(&packets, NULL)->data + (vlan ? 18 : 14);
		payload = ip + (v6 ? 40 : 20);
		rest = len - (vlan ? 18 : 14) - (v6 ? 40 : 20);
		proto = ip[v6 ? 6 : 9];
		assert_int_equal(word_at(ip - 2), v6 ? ETH_P_IPV6 : ETH_P_IP);
		assert_int_equal(word_at(ip + (v6 ? 4 : 2)), v6 ? rest : rest + 20);
		assert_true(v6 || sum_of(ip, 20) % 0xffff == 0);
		pseudo = proto == 1 ? 0 : sum_of(ip + (v6 ? 8 : 12), v6 ? 32 : 8) + proto + rest;
		assert_int_equal((pseudo + sum_of(payload, rest)) % 0xffff, 0);
		assert_true(strstr(text, "icmp") || word_at(payload + 2) == port);
	}
}

TEST(ranges_give_each_combination_once)
{
	__cleanup(packets__exit) struct packets packets = {};
	const struct packet *packet = NULL;
	u32 seen = 0;

	assert_int_equal(
		build(&packets, "{proto: tcp, flags: syn+ack, sport: 1..4, dst: 9.0.0.0..9.0.0.7}"),
		0);
	assert_int_equal(packets.nr, 32);
	for (size_t i = 0; i < packets.nr; i++) {
		packet = packets__next(&packets, packet);
		seen |= 1U << (4 * packet->data[33] + packet->data[35] - 1);
		assert_int_equal(packet->data[47], 0x12);
	}
	assert_int_equal(seen, ~0U);
}

/* Returns the protocol of the packet, or -1 if it is refused. */
static int protocol_of(const char *text, const char *defaults)
{
	__cleanup(document__exit) struct document document = {};
	__cleanup(packets__exit) struct packets packets = {};

	capture_messages();
	if (packets__build(&packets, document__parse_file(&document, text, "f"),
			   document__parse_file(&document, defaults, "f")))
		return -1;
	return packets__next(&packets, NULL)->data[23];
}

TEST(keys_have_to_fit_the_protocol)
{
	assert_int_equal(protocol_of("{dport: 80}", "{}"), 17);
	assert_int_equal(protocol_of("{dport: 80, flags: syn}", "{}"), 6);
	assert_int_equal(protocol_of("{dport: 80}", "{flags: syn}"), 6);
	assert_int_equal(protocol_of("{proto: 132, dport: 80}", "{}"), 132);
	assert_int_equal(protocol_of("{proto: icmp}", "{flags: syn, dport: 80}"), 1);

	assert_int_equal(protocol_of("{proto: udp, flags: syn}", "{}"), -1);
	assert_contains(messages, "only a TCP packet has flags");
	assert_int_equal(protocol_of("{flags: syn}", "{proto: udp}"), -1);
	assert_int_equal(protocol_of("{}", "{proto: udp, flags: syn}"), -1);
	assert_int_equal(protocol_of("{proto: icmp, dport: 80}", "{}"), -1);
	assert_contains(messages, "protocol 1 has no ports");
	assert_int_equal(protocol_of("{proto: 47, sport: 80}", "{}"), -1);
}

/* Saved results have this text, and are compared by it. */
TEST(the_default_packet_stays_the_same)
{
	__cleanup(packets__exit) struct packets packets = {};
	__free char *text = NULL;

	packets__add_default(&packets);
	packets__finish(&packets);
	text = packets__describe(&packets);
	assert_string_equal(text, "1 packet, checksum 63adcd30");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lengths_and_checksums_are_right),
		cmocka_unit_test(keys_have_to_fit_the_protocol),
		cmocka_unit_test(the_default_packet_stays_the_same),
		cmocka_unit_test(ranges_give_each_combination_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
