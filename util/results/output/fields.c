// SPDX-License-Identifier: GPL-2.0-only
#include "results/output/fields.h"

#include <linux/if_ether.h>
#include <netinet/in.h>

#include "base/hash.h"

/* Each of the first bytes is a field. After those, each range of offsets is twice the one before. */
#define SINGLE_BYTES 128
#define NR_RANGES    10

enum header {
	ETHERNET,
	VLAN,
	ETHER_TYPE,
	IPV4,
	IPV6,
	INNER_IPV4,
	INNER_IPV6,
	TCP,
	UDP,
	ICMP,
	NR_HEADERS
};

#define FIELDS_MAX 12

struct field {
	const char *name;
	size_t size;
};

/* clang-format off */
#define IPV4_FIELDS {									\
	{ "ihl", 1 }, { "tos", 1 }, { "tot_len", 2 }, { "id", 2 }, { "frag_off", 2 },	\
	{ "ttl", 1 }, { "protocol", 1 }, { "check", 2 }, { "saddr", 4 }, { "daddr", 4 } }
#define IPV6_FIELDS {									\
	{ "priority", 1 }, { "flow_lbl", 3 }, { "payload_len", 2 }, { "nexthdr", 1 },	\
	{ "hop_limit", 1 }, { "saddr", 16 }, { "daddr", 16 } }

/* The names are those of the kernel's structs, by which a program knows them. */
static const struct {
	const char *name;
	struct field fields[FIELDS_MAX];
} headers[NR_HEADERS] = {
	[ETHERNET] =	{ "eth", { { "h_dest", 6 }, { "h_source", 6 } } },
	[VLAN] =	{ "vlan", { { "proto", 2 }, { "tci", 2 } } },
	[ETHER_TYPE] =	{ "eth", { { "h_proto", 2 } } },
	[IPV4] =	{ "ip", IPV4_FIELDS },
	[IPV6] =	{ "ipv6", IPV6_FIELDS },
	[INNER_IPV4] =	{ "inner ip", IPV4_FIELDS },
	[INNER_IPV6] =	{ "inner ipv6", IPV6_FIELDS },
	[TCP] =		{ "tcp", { { "source", 2 }, { "dest", 2 }, { "seq", 4 }, { "ack_seq", 4 },
				   { "doff", 1 }, { "flags", 1 }, { "window", 2 }, { "check", 2 },
				   { "urg_ptr", 2 } } },
	[UDP] =		{ "udp", { { "source", 2 }, { "dest", 2 }, { "len", 2 }, { "check", 2 } } },
	[ICMP] =	{ "icmp", { { "type", 1 }, { "code", 1 }, { "checksum", 2 } } },
};
/* clang-format on */

#define FIRST_OFFSET (NR_FIELDS - SINGLE_BYTES - NR_RANGES)

struct reader {
	const u8 *frame;
	size_t len, at;
	u64 key, *hashes;
};

static int nr_fields(enum header header)
{
	int nr = 0;

	while (headers[header].fields[nr].name)
		nr++;
	return nr;
}

static void take_field(struct reader *reader, int field, size_t size)
{
	u64 *hash = &reader->hashes[field];

	size = MIN(size, reader->len - reader->at);
	if (size)
		*hash = hash__mix(hash__add(hash__pair(reader->key + *hash, field),
					    reader->frame + reader->at, size));
	reader->at += size;
}

static void take_header(struct reader *reader, enum header header)
{
	int first = 0;

	for (enum header before = 0; before < header; before++)
		first += nr_fields(before);
	for (int i = 0; i < nr_fields(header); i++)
		take_field(reader, first + i, headers[header].fields[i].size);
}

/* Takes the bytes up to the offset @end, which belong to no field that has a name. */
static void take_bytes(struct reader *reader, size_t end)
{
	end = MIN(end, reader->len);
	while (reader->at < MIN(end, SINGLE_BYTES))
		take_field(reader, FIRST_OFFSET + (int)reader->at, 1);
	for (int range = 0; range < NR_RANGES; range++) {
		size_t range_end = MIN(end, 2UL * SINGLE_BYTES << range);

		if (reader->at < range_end)
			take_field(reader, FIRST_OFFSET + SINGLE_BYTES + range,
				   range_end - reader->at);
	}
}

/* Both read 0 past the end of the frame. */
static u8 peek(const struct reader *reader, size_t offset)
{
	return reader->at + offset < reader->len ? reader->frame[reader->at + offset] : 0;
}

static u16 peek16(const struct reader *reader, size_t offset)
{
	return peek(reader, offset) << 8 | peek(reader, offset + 1);
}

/* Returns the protocol of what follows. It leaves anything but an IP header where it is. */
static int take_ip(struct reader *reader, int protocol, bool inner)
{
	size_t end = reader->at + 4UL * (peek(reader, 0) & 0xf);

	if (protocol == IPPROTO_IPIP) {
		bool later_fragment = peek16(reader, 6) & 0x1fff;

		protocol = later_fragment ? IPPROTO_NONE : peek(reader, 9);
		take_header(reader, inner ? INNER_IPV4 : IPV4);
		take_bytes(reader, end);
	} else if (protocol == IPPROTO_IPV6) {
		protocol = peek(reader, 6);
		take_header(reader, inner ? INNER_IPV6 : IPV6);
	}
	return protocol;
}

/* Returns what follows, as the IP protocol that would carry it. */
static int take_ethernet(struct reader *reader)
{
	u16 type;

	take_header(reader, ETHERNET);
	while ((type = peek16(reader, 0)) == ETH_P_8021Q || type == ETH_P_8021AD)
		take_header(reader, VLAN);
	take_header(reader, ETHER_TYPE);
	if (type == ETH_P_IP)
		return IPPROTO_IPIP;
	return type == ETH_P_IPV6 ? IPPROTO_IPV6 : IPPROTO_NONE;
}

void frame__hash_fields(const u8 *frame, size_t len, u64 key, u64 hashes[NR_FIELDS])
{
	struct reader reader = { frame, len, .key = key, .hashes = hashes };
	int protocol;

	memset(hashes, 0, NR_FIELDS * sizeof(*hashes));
	protocol = take_ethernet(&reader);
	protocol = take_ip(&reader, protocol, false);
	protocol = take_ip(&reader, protocol, true);
	if (protocol == IPPROTO_TCP)
		take_header(&reader, TCP);
	else if (protocol == IPPROTO_UDP)
		take_header(&reader, UDP);
	else if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6)
		take_header(&reader, ICMP);
	take_bytes(&reader, len);
}

char *field__name(int field)
{
	int offset = field - FIRST_OFFSET;

	for (enum header header = 0; header < NR_HEADERS; header++) {
		if (field < nr_fields(header))
			return xasprintf("%s.%s", headers[header].name,
					 headers[header].fields[field].name);
		field -= nr_fields(header);
	}
	if (offset < SINGLE_BYTES)
		return xasprintf("offset %d", offset);
	offset = SINGLE_BYTES << (offset - SINGLE_BYTES);
	return xasprintf("offsets %d to %d", offset, 2 * offset - 1);
}
