// SPDX-License-Identifier: GPL-2.0-only
/* Reading captures: what we write comes back, and damage is an error and no more. */
#include "packet/pcap.h"

#include <sys/mman.h>
#include <zlib.h>

#include "packet/packets.h"
#include "packet/pcapng.h"
#include "tests/unit/test.h"

#define NR_PACKETS 20

static int read_bytes(struct packets *packets, const void *data, size_t len)
{
	__close int fd = memfd_create("capture", 0);
	__free char *path = xasprintf("/proc/self/fd/%d", fd);

	assert_int_equal(write(fd, data, len), len);
	capture_messages();
	return packets__read_capture(packets, path);
}

/* Packet N has N + 14 bytes of the value N, and the mark N. */
static struct blob make_capture(void)
{
	static const char *const forms[] = { "cpu=3 mark=%u verdict=XDP_TX",
					     "a note, mark = %u, verdict = XDP_TX",
					     "Verdict= XDP_TX;mark =%u" };
	struct blob file = {};
	FILE *out = open_memstream(&file.data, &file.len);
	struct pcapng pcapng;

	pcapng__init(&pcapng, out);
	for (u32 i = 0; i < NR_PACKETS; i++) {
		__free char *comment = xasprintf(forms[i % ARRAY_SIZE(forms)], i);
		u8 frame[ETH_HLEN + NR_PACKETS];

		pcapng__add(&pcapng, i % 3,
			    &(struct pcap_packet){ .frame = memset(frame, i, sizeof(frame)),
						   .len = ETH_HLEN + i,
						   .wire_len = ETH_HLEN + i,
						   .time = 1800000000123456789 + i,
						   .comment = comment });
	}
	pcapng__exit(&pcapng);
	fclose(out);
	return file;
}

TEST(packets_come_back_with_their_times_contexts_and_verdicts)
{
	__cleanup(packets__exit) struct packets packets = {};
	__cleanup(blob__exit) struct blob file = make_capture();
	const struct packet *packet = NULL;

	assert_int_equal(read_bytes(&packets, file.data, file.len), 0);
	assert_int_equal(packets.nr, NR_PACKETS);
	for (u32 i = 0; i < NR_PACKETS; i++) {
		packet = packets__next(&packets, packet);
		assert_int_equal(packet->number, i + 1);
		assert_int_equal(packet->len, ETH_HLEN + i);
		assert_int_equal(packet->data[packet->len - 1], i);
		assert_int_equal(packet->time, 1800000000123456789 + i);
		assert_int_equal(packets.contexts.items[packet->context - 1].mark, i);
		assert_true(packet->has_verdict);
		assert_int_equal(packet->verdict, XDP_TX);
	}
}

TEST(a_big_endian_file_reads_the_same)
{
	static const char file[] = "\xa1\xb2\xc3\xd4\0\2\0\4\0\0\0\0\0\0\0\0\0\0\xff\xff\0\0\0\1"
				   "\0\0\0\2\0\0\0\3\0\0\0\x0e\0\0\0\x0e"
				   "abcdefghijklmn";
	__cleanup(packets__exit) struct packets packets = {};

	assert_int_equal(read_bytes(&packets, file, sizeof(file) - 1), 0);
	assert_int_equal(packets__next(&packets, NULL)->time, 2000003000);
	assert_memory_equal(packets__next(&packets, NULL)->data, "abcdefghijklmn", ETH_HLEN);
}

static void put_compressed(FILE *out, const void *data, size_t len)
{
	z_stream stream = { .next_in = (u8 *)data, .avail_in = len };
	u8 buffer[8192];

	deflateInit2(&stream, (int)random_below(10), Z_DEFLATED, MAX_WBITS + 16, 8, 0);
	for (int status = Z_OK; status == Z_OK;) {
		stream.next_out = buffer;
		stream.avail_out = sizeof(buffer);
		status = deflate(&stream, Z_FINISH);
		fwrite(buffer, 1, sizeof(buffer) - stream.avail_out, out);
	}
	deflateEnd(&stream);
}

TEST(plain_and_compressed_files_may_be_joined_in_any_order)
{
	__cleanup(blob__exit) struct blob file = make_capture();

	for (int round = 0; round < 20; round++) {
		__cleanup(packets__exit) struct packets packets = {};
		__cleanup(blob__exit) struct blob joined = {};
		FILE *out = open_memstream(&joined.data, &joined.len);
		size_t nr_files = 1 + random_below(100);

		for (size_t i = 0; i < nr_files; i++) {
			size_t split = 1 + random_below(file.len);

			if (random_below(2)) {
				fwrite(file.data, 1, file.len, out);
				continue;
			}
			/* Some tools compress a file in several parts. */
			put_compressed(out, file.data, MAX(split, 100));
			put_compressed(out, file.data + MAX(split, 100),
				       file.len - MAX(split, 100));
		}
		fclose(out);
		assert_int_equal(read_bytes(&packets, joined.data, joined.len), 0);
		assert_int_equal(packets.nr, nr_files * NR_PACKETS);
	}
}

/* Reads a pcap file of one packet, whose time looks like the start of a gzip file. */
static int read_one(struct packets *packets, u32 link_type, const char *data, u32 len, u32 wire_len)
{
	u32 file[64] = {
		0xa1b2c3d4, 4 << 16 | 2, 0, 0, 65535, link_type, 0x088b1f, 0, len, wire_len
	};

	memcpy(&file[10], data, len);
	return read_bytes(packets, file, 10 * sizeof(u32) + len);
}

#define ADDRESSES \
	"dddddd"  \
	"ssssss"
#define MADE_UP "\2\0\0\0\0\2\2\0\0\0\0\1"
#define V4       \
	"\x08\0" \
	"Eip"
#define V6         \
	"\x86\xdd" \
	"`ip"
#define BECOMES(type, packet, frame)                                       \
	{                                                                  \
		type, packet, frame, sizeof(packet) - 1, sizeof(frame) - 1 \
	}

TEST(each_link_type_becomes_ethernet)
{
	static const struct {
		u32 type;
		const char *packet, *frame;
		u32 len, frame_len;
	} cases[] = {
		BECOMES(9,
			"\xff\3\0\x21"
			"Eip",
			MADE_UP V4),
		BECOMES(9, "\x57`ip", MADE_UP V6),
		BECOMES(51,
			"\x11\0\0\1\0\5\0\x21"
			"Eip",
			MADE_UP V4),
		BECOMES(239,
			"\n\0\0\0"
			"\5\0\n\0x\0\0\0"
			"\7\0\t\0`ip\0"
			"\4\0\1\0",
			MADE_UP V6),
		BECOMES(239,
			"\3\0\0\0"
			"\10\0\1\0\10\6\0\0"
			"\7\0\t\0arp\0",
			MADE_UP "\10\6arp"),
		BECOMES(242, "0123456789012345678901234567890123456789\x86\xdd\0\0`ip", MADE_UP V6),
		BECOMES(281, ADDRESSES "\0\0\0\1" V4, ADDRESSES V4),
		BECOMES(282, "\0\0\0\1" ADDRESSES V4, ADDRESSES V4),
		BECOMES(284, ADDRESSES "\xc0\10\0\1" V4, ADDRESSES V4),
		BECOMES(285, ADDRESSES "\xda\xda\0\0\xe0\11\x61\2" V4, ADDRESSES "\x81\0\x71\2" V4),
		/* The upper bits give the length of an FCS, and say whether they do. */
		BECOMES(0x24000001, ADDRESSES V4 "fcs!", ADDRESSES V4),
		BECOMES(0x20000001, ADDRESSES V4 "more", ADDRESSES V4 "more"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (u32 len = 0; len <= cases[i].len; len++) {
			__cleanup(packets__exit) struct packets packets = {};

			assert_int_equal(read_one(&packets, cases[i].type, cases[i].packet, len,
						  cases[i].len),
					 0);
			assert_int_equal(packets.nr + packets.doubts.all.nr, 1);
			if (len < cases[i].len)
				continue;
			assert_int_equal(packets.nr_cut, 0);
			assert_int_equal(packets__next(&packets, NULL)->len, cases[i].frame_len);
			assert_memory_equal(packets__next(&packets, NULL)->data, cases[i].frame,
					    cases[i].frame_len);
		}
	}
}

#define SECTION PCAPNG_SECTION, 28, PCAPNG_BYTE_ORDER, 1, ~0U, ~0U, 28

TEST(an_interface_or_a_packet_of_pcapng_may_declare_an_fcs)
{
	static const u32 file[] = {
		/* clang-format off */
		SECTION,
		PCAPNG_INTERFACE, 28, 1, 0, 1 << 16 | 13, 4, 28,
		PCAPNG_INTERFACE, 28, 1, 0, 1 << 16 | 13, 32, 28,
		PCAPNG_INTERFACE, 20, 1, 0, 20,
		PCAPNG_PACKET, 52, 0, 0, 0, 20, 20, 1, 2, 3, 4, 5, 52,
		PCAPNG_PACKET, 52, 1, 0, 0, 20, 20, 1, 2, 3, 4, 5, 52,
		PCAPNG_PACKET, 60, 2, 0, 0, 20, 20, 1, 2, 3, 4, 5, 4 << 16 | 2, 4 << 5, 60,
		PCAPNG_PACKET, 48, 2, 0, 0, 16, 16, 1, 2, 3, 4, 48,
		PCAPNG_PACKET, 48, 0, 0, 0, 16, 20, 1, 2, 3, 4, 48,
		/* clang-format on */
	};
	__cleanup(packets__exit) struct packets packets = {};
	const struct packet *packet = NULL;

	assert_int_equal(read_bytes(&packets, file, sizeof(file)), 0);
	assert_int_equal(packets.nr, 5);
	assert_int_equal(packets.nr_cut, 0);
	for (size_t i = 0; i < packets.nr; i++) {
		packet = packets__next(&packets, packet);
		assert_int_equal(packet->len, 16);
	}
}

TEST(a_file_that_is_mostly_no_packets_is_refused)
{
	static const u32 section[] = { SECTION };
	__cleanup(packets__exit) struct packets packets = {};
	__cleanup(blob__exit) struct blob file = {};
	FILE *out = open_memstream(&file.data, &file.len);
	__free u32 *unknown = xcalloc(MIB, 1);

	unknown[0] = 999;
	unknown[1] = unknown[MIB / sizeof(u32) - 1] = MIB;
	fwrite(section, sizeof(section), 1, out);
	for (int i = 0; i < 65; i++)
		put_compressed(out, unknown, MIB);
	fclose(out);
	assert_true(read_bytes(&packets, file.data, file.len) < 0);
	assert_contains(messages, "the limit is 64 MiB");
}

TEST(damage_gives_packets_or_a_message)
{
	for (int round = 0; round < 2000; round++) {
		__cleanup(packets__exit) struct packets packets = {};
		__cleanup(blob__exit) struct blob file = make_capture();

		for (int i = 0; i < 3; i++)
			file.data[random_below(file.len)] = (char)random_below(256);
		if (read_bytes(&packets, file.data, file.len - random_below(2) * random_below(200)))
			assert_true(*messages);
		assert_in_range(packets.nr, 0, NR_PACKETS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(packets_come_back_with_their_times_contexts_and_verdicts),
		cmocka_unit_test(a_big_endian_file_reads_the_same),
		cmocka_unit_test(plain_and_compressed_files_may_be_joined_in_any_order),
		cmocka_unit_test(each_link_type_becomes_ethernet),
		cmocka_unit_test(an_interface_or_a_packet_of_pcapng_may_declare_an_fcs),
		cmocka_unit_test(a_file_that_is_mostly_no_packets_is_refused),
		cmocka_unit_test(damage_gives_packets_or_a_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
