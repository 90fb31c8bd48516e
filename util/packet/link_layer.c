// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each link type has a function that finds the payload, and corrects in a made-up Ethernet header
 * what the packet's own header knows. The numbers and layouts are those of tcpdump.org's list.
 */
#include "packet/link_layer.h"

#include <byteswap.h>

#include "packet/packets.h"

#define ADDRESSES_LEN (2 * ETH_ALEN)

#define PPP_IPV4 0x21
#define PPP_IPV6 0x57

#define NFLOG_PACKET_HEADER 1
#define NFLOG_PAYLOAD	    9

#define DSA_WAS_TAGGED 0x20

struct conversion {
	const u8 *data; /* what is left of the packet, and in the end its payload */
	u32 len;
	bool swapped;
	u8 header[ETH_HLEN + 4]; /* with room for a VLAN tag */
	u32 header_len;
};

/* Returns the next @len bytes and passes them, or NULL if there are fewer. */
static const u8 *pull(struct conversion *packet, u32 len)
{
	if (len > packet->len)
		return NULL;
	packet->len -= len;
	packet->data += len;
	return packet->data - len;
}

/* Moves the next @len bytes to the header, at @offset. */
static bool pull_to(struct conversion *packet, u32 offset, u32 len)
{
	const u8 *bytes = pull(packet, len);

	if (bytes)
		memcpy(packet->header + offset, bytes, len);
	return bytes;
}

static bool pull_addresses(struct conversion *packet)
{
	return pull_to(packet, 0, ADDRESSES_LEN);
}

static bool pull_protocol(struct conversion *packet)
{
	return pull_to(packet, packet->header_len - ETH_TLEN, ETH_TLEN);
}

static bool from_ethernet(struct conversion *packet)
{
	return pull_to(packet, 0, ETH_HLEN);
}

static bool from_ip(struct conversion *packet)
{
	if (packet->len && *packet->data >> 4 == 6)
		frame__set_header(packet->header, ETH_P_IPV6);
	return true;
}

static bool from_cooked(struct conversion *packet, u32 len, int protocol_at, int address_at)
{
	const u8 *header = pull(packet, len);

	if (!header)
		return false;
	memcpy(packet->header + ADDRESSES_LEN, header + protocol_at, ETH_TLEN);
	if (header[address_at - 1] == ETH_ALEN)
		memcpy(packet->header + ETH_ALEN, header + address_at, ETH_ALEN);
	return true;
}

static bool from_sll(struct conversion *packet)
{
	return from_cooked(packet, 16, 14, 6);
}

static bool from_sll2(struct conversion *packet)
{
	return from_cooked(packet, 20, 0, 12);
}

static bool from_ipoib(struct conversion *packet)
{
	return pull_protocol(packet) && pull(packet, 2);
}

/* The address and control bytes may be left out, and so may the upper byte of the protocol. */
static bool from_ppp(struct conversion *packet)
{
	const u8 *protocol;

	if (packet->len >= 2 && packet->data[0] == 0xff && packet->data[1] == 0x03)
		pull(packet, 2);
	if (packet->len && !packet->data[0])
		pull(packet, 1);
	protocol = pull(packet, 1);
	return protocol && (*protocol == PPP_IPV4 || *protocol == PPP_IPV6) && from_ip(packet);
}

static bool from_broadcom_tag(struct conversion *packet)
{
	return pull_addresses(packet) && pull(packet, 4) && pull_protocol(packet);
}

/* Marvell's tag takes the place of a VLAN tag, which the kernel puts back. */
static bool from_marvell_tag(struct conversion *packet, u32 len)
{
	u8 *vlan = packet->header + ADDRESSES_LEN;
	const u8 *tag;

	if (!pull_addresses(packet) || !pull(packet, len))
		return false;
	tag = packet->data - 4;
	if (tag[0] & DSA_WAS_TAGGED) {
		vlan[0] = ETH_P_8021Q >> 8;
		vlan[1] = ETH_P_8021Q & 0xff;
		vlan[2] = (tag[2] & ~0x10) | (tag[1] & 1) << 4; /* "drop eligible" has moved */
		vlan[3] = tag[3];
		packet->header_len += 4;
	}
	return pull_protocol(packet);
}

static bool from_dsa(struct conversion *packet)
{
	return from_marvell_tag(packet, 4);
}

static bool from_edsa(struct conversion *packet)
{
	return from_marvell_tag(packet, 8);
}

/* A list of netlink attributes. The packet header has the protocol, except for local output. */
static bool from_nflog(struct conversion *packet)
{
	const u8 *protocol = NULL;

	for (const u8 *bytes; (bytes = pull(packet, 4));) {
		u16 len, type;

		memcpy(&len, bytes, sizeof(len));
		memcpy(&type, bytes + sizeof(len), sizeof(type));
		if (packet->swapped) {
			len = bswap_16(len);
			type = bswap_16(type);
		}
		if (len < 4)
			return false;
		len -= 4;
		if (type == NFLOG_PAYLOAD) {
			packet->len = MIN(packet->len, len);
			if (!protocol)
				return from_ip(packet);
			memcpy(packet->header + ADDRESSES_LEN, protocol, ETH_TLEN);
			return true;
		}
		bytes = pull(packet, roundup(len, 4));
		if (!bytes)
			return false;
		if (type == NFLOG_PACKET_HEADER && len >= ETH_TLEN && (bytes[0] || bytes[1]))
			protocol = bytes;
	}
	return false;
}

static const struct link_type {
	u32 type;
	u32 skip; /* bytes at the start that say nothing which a frame could hold */
	bool (*convert)(struct conversion *packet);
} link_types[] = {
	{ LINKTYPE_ETHERNET, 0, from_ethernet },
	{ 113, 0, from_sll },	       /* LINUX_SLL, from tcpdump -i any */
	{ 276, 0, from_sll2 },	       /* LINUX_SLL2 */
	{ 101, 0, from_ip },	       /* RAW */
	{ 12, 0, from_ip },	       /* RAW, by its number inside libpcap */
	{ 228, 0, from_ip },	       /* IPV4 */
	{ 229, 0, from_ip },	       /* IPV6 */
	{ 0, 4, from_ip },	       /* NULL, the loopback of BSD */
	{ 108, 4, from_ip },	       /* LOOP */
	{ 239, 4, from_nflog },	       /* NFLOG */
	{ 9, 0, from_ppp },	       /* PPP */
	{ 50, 0, from_ppp },	       /* PPP_HDLC */
	{ 51, 6, from_ppp },	       /* PPP_ETHER */
	{ 166, 2, from_ppp },	       /* PPP_PPPD */
	{ 204, 1, from_ppp },	       /* PPP_WITH_DIR */
	{ 242, 40, from_ipoib },       /* IPOIB */
	{ 281, 0, from_broadcom_tag }, /* DSA_TAG_BRCM */
	{ 282, 4, from_ethernet },     /* DSA_TAG_BRCM_PREPEND */
	{ 284, 0, from_dsa },	       /* DSA_TAG_DSA */
	{ 285, 0, from_edsa },	       /* DSA_TAG_EDSA */
};

static const struct link_type *find_link_type(u32 type)
{
	for (size_t i = 0; i < ARRAY_SIZE(link_types); i++) {
		if (link_types[i].type == type)
			return &link_types[i];
	}
	return NULL;
}

int link_packet__to_frame(const struct link_packet *packet, u8 *frame)
{
	struct conversion rest = { packet->data, packet->len, packet->swapped,
				   .header_len = ETH_HLEN };
	const struct link_type *link = find_link_type(packet->type);

	if (!link)
		return -EPROTONOSUPPORT;
	frame__set_header(rest.header, ETH_P_IP);
	if (!pull(&rest, link->skip) || !link->convert(&rest))
		return -EBADMSG;
	if (rest.len > PACKET_MAX_LEN - rest.header_len)
		return -EBADMSG;
	memcpy(mempcpy(frame, rest.header, rest.header_len), rest.data, rest.len);
	return (int)(rest.header_len + rest.len);
}
