// SPDX-License-Identifier: GPL-2.0-only
/* Packets on their way to several CPUs. */
#include "packet/packets.h"

#include "tests/unit/test.h"

#define IP_AT	 ETH_HLEN
#define PORTS_AT (IP_AT + 20)
#define LENGTH	 (PORTS_AT + 8)

static void add_udp(struct packets *packets, u8 client, bool is_answer)
{
	u8 *frame = packets__add(packets, LENGTH)->data;

	frame__set_header(frame, ETH_P_IP);
	frame[IP_AT] = 0x45;
	frame[IP_AT + 9] = 17;
	frame[IP_AT + (is_answer ? 19 : 15)] = 1;
	frame[PORTS_AT + (is_answer ? 3 : 1)] = client;
}

TEST(a_flow_stays_on_one_cpu_and_in_order)
{
	for (int round = 0; round < 200; round++) {
		__cleanup(packets__exit) struct packets packets = {};
		u32 nr_cpus = 2 + random_below(7), flows = nr_cpus + random_below(40);
		u32 cpu_of[256] = {}, last_on[8] = {}, nr = flows + random_below(200);
		const struct packet *packet = NULL;

		for (u32 i = 0; i < nr; i++)
			add_udp(&packets, 1 + (i < flows ? i : random_below(flows)),
				random_below(2));
		assert_int_equal(packets__spread(&packets, nr_cpus, false), 0);
		assert_int_equal(packets.nr, nr);
		for (u32 i = 0; i < nr; i++) {
			u32 *cpu;

			packet = packets__next(&packets, packet);
			cpu = &cpu_of[packet->data[PORTS_AT + 1] | packet->data[PORTS_AT + 3]];
			*cpu = *cpu ?: packet->cpu + 1;
			assert_int_equal(*cpu, packet->cpu + 1);
			assert_true(take(last_on[packet->cpu], packet->number) < packet->number);
			assert_true(i >= nr_cpus || packet->cpu == i);
		}
	}
}

static u32 sum_of(const u8 *bytes, size_t len)
{
	u32 sum = 0;

	for (size_t i = 0; i < len; i++)
		sum += i % 2 ? bytes[i] : bytes[i] << 8;
	return sum % 0xffff;
}

TEST(the_twin_of_a_lone_flow_has_its_checksums)
{
	__cleanup(packets__exit) struct packets packets = {};
	const struct packet *first, *twin;

	add_udp(&packets, 9, false);
	assert_int_equal(packets__spread(&packets, 2, true), 0);
	first = packets__next(&packets, NULL);
	twin = packets__next(&packets, first);
	assert_int_equal(twin->cpu, 1);
	assert_memory_not_equal(first->data + IP_AT + 12, twin->data + IP_AT + 12, 4);
	assert_memory_not_equal(first->data + PORTS_AT, twin->data + PORTS_AT, 2);
	assert_int_equal(sum_of(first->data + IP_AT, 20), sum_of(twin->data + IP_AT, 20));
	assert_int_equal(sum_of(first->data + IP_AT + 12, 16), sum_of(twin->data + IP_AT + 12, 16));
}

TEST(no_frame_is_read_past_its_end)
{
	static const u16 types[] = { ETH_P_IP, ETH_P_IPV6, ETH_P_8021Q, ETH_P_ARP };

	for (int round = 0; round < 5000; round++) {
		__cleanup(packets__exit) struct packets packets = {};
		u32 len = ETH_HLEN + random_below(70);
		u8 *frame = packets__add(&packets, len)->data;

		for (u32 i = 0; i < len; i++)
			frame[i] = random_below(2) ? 17 * random_below(2) : random_below(256);
		frame__set_header(frame, types[random_below(ARRAY_SIZE(types))]);
		packets.all.data = xreallocarray(packets.all.data, packets.all.len, 1);
		assert_int_equal(packets__spread(&packets, 3, true), 0);
		assert_int_equal(packets.nr, 3);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_flow_stays_on_one_cpu_and_in_order),
		cmocka_unit_test(the_twin_of_a_lone_flow_has_its_checksums),
		cmocka_unit_test(no_frame_is_read_past_its_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
