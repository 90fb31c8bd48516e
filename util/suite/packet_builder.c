// SPDX-License-Identifier: GPL-2.0-only
#include "suite/packet_builder.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <strings.h>

#include "base/text.h"
#include "value/range.h"

#define DEFAULT_LEN 64
#define VLAN_LEN    4
#define VLAN_ID_MAX 4095
#define TCP_LEN	    20
#define TCP_ACK	    0x10
#define UDP_LEN	    8 /* and that of an echo request */
#define TTL	    64

static const char *const keys[] = { "proto", "src",    "dst",  "sport", "dport",
				    "flags", "length", "vlan", NULL };

struct description {
	bool is_v6, has_vlan;
	u8 src[sizeof(struct in6_addr)], dst[sizeof(struct in6_addr)];
	u64 proto, sport, dport, flags, length, vlan;
};

static int read_number(const struct node *spec, const char *key, u64 most, u64 *value)
{
	const struct node *node = node__get(spec, key);

	return node ? node__to_u64(node, key, most, value) : 0;
}

static int read_address(const struct node *spec, const char *key, bool is_v6, const char *fallback,
			u8 *bytes)
{
	const struct node *node = node__get(spec, key) ?: spec;
	const char *text = node == spec ? fallback : node->text;

	if (text && inet_pton(is_v6 ? AF_INET6 : AF_INET, text, bytes) == 1)
		return 0;
	log__at_node(node);
	return pr_err(-EINVAL, "%s has to be an IPv%d address, not '%.64s'", key, is_v6 ? 6 : 4,
		      text ?: "a list");
}

static bool is_v6(const struct node *node)
{
	return node && node->text && strchr(node->text, ':');
}

static int read_proto(const struct node *spec, struct description *packet)
{
	const struct node *node = node__get(spec, "proto");
	const char *text;

	if (!node) {
		packet->proto = node__get(spec, "flags") ? IPPROTO_TCP : IPPROTO_UDP;
		return 0;
	}
	text = node->text ?: "";
	if (!strcasecmp(text, "tcp"))
		packet->proto = IPPROTO_TCP;
	else if (!strcasecmp(text, "udp"))
		packet->proto = IPPROTO_UDP;
	else if (!strcasecmp(text, "icmp"))
		packet->proto = packet->is_v6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP;
	else if (text__to_u64(text, 0, &packet->proto) || packet->proto > UINT8_MAX) {
		log__at_node(node);
		return pr_err(-EINVAL, "proto has to be tcp, udp, icmp or a number, not '%.64s'",
			      text);
	}
	return 0;
}

static int add_flag(const char *word, u64 *flags)
{
	static const char *const names[] = {
		"fin", "syn", "rst", "psh", "ack", "urg", "ece", "cwr"
	};
	u64 number;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(word, names[i])) {
			*flags |= 1U << i;
			return 0;
		}
	}
	if (text__to_u64(word, 0, &number) || number > UINT8_MAX)
		return pr_err(
			-EINVAL,
			"TCP has no flag '%.64s'" HINT
			"join fin, syn, rst, psh, ack, urg, ece and cwr with +, as in syn+ack",
			word);
	*flags |= number;
	return 0;
}

static int read_flags(struct node *node, u64 *flags)
{
	int err = 0;

	*flags = node ? 0 : TCP_ACK;
	node__for_each(node, item) {
		log__at_node(item);
		for_each_word(word, item->text ?: "?", "+|, ") {
			if (*word && !err)
				err = add_flag(word, flags);
		}
	}
	return err;
}

static u32 ip_offset(const struct description *packet)
{
	return ETH_HLEN + (packet->has_vlan ? VLAN_LEN : 0);
}

static u32 transport_offset(const struct description *packet)
{
	return ip_offset(packet) + (packet->is_v6 ? 40 : 20);
}

static int describe(const struct node *spec, struct description *packet)
{
	bool v6 = is_v6(node__get(spec, "src")) || is_v6(node__get(spec, "dst"));
	u32 least;
	int err;

	*packet = (struct description){ v6, node__get(spec, "vlan"), .sport = 49152, .dport = 9 };
	err = first_of(
		read_address(spec, "src", v6, v6 ? "2001:db8::1" : "192.0.2.1", packet->src),
		read_address(spec, "dst", v6, v6 ? "2001:db8:1::1" : "198.51.100.1", packet->dst),
		read_proto(spec, packet), read_flags(node__get(spec, "flags"), &packet->flags));
	least = transport_offset(packet) + (packet->proto == IPPROTO_TCP ? TCP_LEN : UDP_LEN);
	packet->length = MAX(DEFAULT_LEN, least);
	err = first_of(err, read_number(spec, "sport", UINT16_MAX, &packet->sport),
		       read_number(spec, "dport", UINT16_MAX, &packet->dport),
		       read_number(spec, "vlan", VLAN_ID_MAX, &packet->vlan),
		       read_number(spec, "length", PACKET_MAX_LEN, &packet->length));
	if (!err && packet->length < least)
		return pr_err(-EINVAL, "a length of %llu is less than the %u bytes of the headers",
			      packet->length, least);
	return err;
}

static bool has_ports(u64 proto)
{
	return proto == IPPROTO_TCP || proto == IPPROTO_UDP || proto == IPPROTO_UDPLITE ||
	       proto == IPPROTO_SCTP || proto == IPPROTO_DCCP;
}

static int check_protocol_keys(const struct node *spec, const struct description *packet)
{
	const struct node *port = node__get(spec, "dport") ?: node__get(spec, "sport");
	const struct node *flags = node__get(spec, "flags");

	if (flags && packet->proto != IPPROTO_TCP) {
		log__at_node(flags);
		return pr_err(-EINVAL, "only a TCP packet has flags" HINT
				       "leave them out, or set proto to tcp");
	}
	if (port && !has_ports(packet->proto)) {
		log__at_node(port);
		return pr_err(-EINVAL,
			      "a packet of protocol %llu has no ports" HINT
			      "leave out sport and dport, or set proto to tcp or udp",
			      packet->proto);
	}
	return 0;
}

static void put16(u8 *at, u64 value)
{
	at[0] = value >> 8;
	at[1] = value;
}

/* The Internet checksum of an even number of bytes, on top of @sum. */
static u16 checksum(const u8 *data, size_t len, u32 sum)
{
	for (size_t at = 0; at < len; at += 2)
		sum += data[at] << 8 | data[at + 1];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

/* Returns the sum of the pseudo header. */
static u32 put_ip(const struct description *packet, u8 *ip, u32 payload_len)
{
	size_t size = packet->is_v6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
	u8 *addresses = ip + (packet->is_v6 ? 8 : 12);

	memcpy(mempcpy(addresses, packet->src, size), packet->dst, size);
	if (packet->is_v6) {
		ip[0] = 0x60;
		put16(ip + 4, payload_len);
		ip[6] = packet->proto;
		ip[7] = TTL;
	} else {
		ip[0] = 0x45;
		put16(ip + 2, 20 + payload_len);
		ip[8] = TTL;
		ip[9] = packet->proto;
		put16(ip + 10, checksum(ip, 20, 0));
	}
	return (u16)~checksum(addresses, 2 * size, packet->proto + payload_len);
}

/* The payload is zeroes, which add nothing to a checksum. */
static void put_transport(const struct description *packet, u8 *header, u32 len, u32 pseudo)
{
	if (packet->proto == IPPROTO_ICMP || packet->proto == IPPROTO_ICMPV6) {
		header[0] = packet->proto == IPPROTO_ICMP ? 8 : 128;
		put16(header + 4, packet->sport);
		put16(header + 2,
		      checksum(header, UDP_LEN, packet->proto == IPPROTO_ICMP ? 0 : pseudo));
		return;
	}
	put16(header, packet->sport);
	put16(header + 2, packet->dport);
	if (packet->proto == IPPROTO_TCP) {
		header[12] = TCP_LEN / 4 << 4;
		header[13] = packet->flags;
		put16(header + 14, UINT16_MAX);
		put16(header + 16, checksum(header, TCP_LEN, pseudo));
	} else if (packet->proto == IPPROTO_UDP) {
		put16(header + 4, len);
		put16(header + 6, checksum(header, UDP_LEN, pseudo) ?: 0xffff);
	}
}

static u8 *add_packet(struct packets *packets, const struct description *packet)
{
	u32 payload_len = packet->length - transport_offset(packet);
	u16 protocol = packet->is_v6 ? ETH_P_IPV6 : ETH_P_IP;
	u8 *frame = packets__add(packets, packet->length)->data;

	frame__set_header(frame, packet->has_vlan ? ETH_P_8021Q : protocol);
	/* Test runs receive on the loopback device, and its address makes this PACKET_HOST. */
	memset(frame, 0, ETH_ALEN);
	if (packet->has_vlan) {
		put16(frame + ETH_HLEN, packet->vlan);
		put16(frame + ETH_HLEN + 2, protocol);
	}
	put_transport(packet, frame + transport_offset(packet), payload_len,
		      put_ip(packet, frame + ip_offset(packet), payload_len));
	return frame;
}

void packets__add_default(struct packets *packets)
{
	struct description packet;

	describe(&(struct node){ .type = NODE_MAPPING }, &packet);
	frame__set_header(add_packet(packets, &packet), ETH_P_IP);
}

/* @checked is the part of @spec whose keys have to fit the protocol. */
static int build(struct packets *packets, struct node *spec, const struct node *checked)
{
	__cleanup(ranges__exit) struct ranges ranges = {};
	int err = ranges__init(&ranges, spec);

	for (u64 i = 0; i < ranges.count && !err; i++) {
		struct description packet;

		ranges__select(&ranges, i);
		err = first_of(describe(spec, &packet), check_protocol_keys(checked, &packet));
		if (!err && packets->all.len + (ranges.count - i) * packet__size(packet.length) >
				    PACKETS_MAX_SIZE)
			err = pr_err(-EFBIG,
				     "these are too many packets: the limit is %lu MiB of them",
				     PACKETS_MAX_SIZE / MIB);
		if (!err)
			add_packet(packets, &packet);
	}
	return err;
}

int packets__build(struct packets *packets, struct node *spec, struct node *defaults)
{
	struct node merged = { .type = NODE_MAPPING, .at = spec->at };
	int err = first_of(node__check_keys(spec, keys, "a packet"),
			   defaults ? node__check_keys(defaults, keys, "a packet") : 0);

	if (err)
		return err;
	log__at_node(spec);
	vec__for_each(&spec->items, item)
		*vec__push(&merged.items) = *item;
	for (size_t i = 0; defaults && i < defaults->items.nr; i++) {
		if (!node__get(spec, defaults->items.items[i].key->text))
			*vec__push(&merged.items) = defaults->items.items[i];
	}
	/* A packet that names its own protocol takes only the defaults which that has. */
	err = build(packets, &merged, node__get(spec, "proto") ? spec : &merged);
	vec__free(&merged.items);
	return err;
}
