// SPDX-License-Identifier: GPL-2.0-only
#include "packet/packets.h"

#include <arpa/inet.h>

#include "base/hash.h"
#include "base/log.h"

struct packet *packets__add(struct packets *packets, u32 len)
{
	struct packet *packet = blob__extend(&packets->all, packet__size(len));

	packet->len = len;
	packet->number = ++packets->nr;
	return packet;
}

void packets__set_context(struct packets *packets, struct packet *packet,
			  const struct run_context *context)
{
	size_t nr = packets->contexts.nr;

	if (!nr || memcmp(&packets->contexts.items[nr - 1], context, sizeof(*context)) != 0)
		*vec__push(&packets->contexts) = *context;
	packet->context = packets->contexts.nr;
}

void frame__set_header(u8 *frame, u16 protocol)
{
	struct ethhdr eth = { { 2, 0, 0, 0, 0, 2 }, { 2, 0, 0, 0, 0, 1 }, htons(protocol) };

	memcpy(frame, &eth, sizeof(eth));
}

static bool is_capture(const struct blob *blob)
{
	static const u32 magics[] = { 0xa1b2c3d4, 0xa1b23c4d, 0x0a0d0d0a };
	u32 first;

	memcpy(&first, blob->data, sizeof(first));
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++) {
		if (first == magics[i] || first == __builtin_bswap32(magics[i]))
			return true;
	}
	return false;
}

int packets__read_frame(struct packets *packets, const char *path)
{
	__cleanup(blob__exit) struct blob frame = {};
	int err = blob__read(&frame, path, "packet", PACKET_MAX_LEN);

	if (err)
		return err;
	if (frame.len < ETH_HLEN)
		return pr_err(-EINVAL,
			      "the packet '%s' has %zu bytes, less than an Ethernet header" HINT
			      "--data takes the raw bytes of one frame",
			      path, frame.len);
	if (is_capture(&frame))
		return pr_err(-EINVAL,
			      "'%s' is a capture, not one packet" HINT "give it with --pcap", path);
	if (strspn(frame.data, "0123456789abcdefABCDEFx: \t\r\n") == frame.len)
		doubts__add(
			&packets->doubts, DOUBT_INPUT,
			"the packet '%s' looks like hexadecimal text, and is taken as raw bytes; convert it with 'xxd -r -p'",
			path);
	memcpy(packets__add(packets, frame.len)->data, frame.data, frame.len);
	return 0;
}

void packets__finish(struct packets *packets)
{
	u64 sum = HASH_START;

	packets__for_each(packets, packet) {
		sum = hash__add(sum, &packet->len, sizeof(packet->len));
		sum = hash__add(sum, packet->data, roundup(packet->len, sizeof(u32)));
		if (packet->context)
			sum = hash__add(sum, packets__input(packets, packet).context,
					sizeof(struct run_context));
	}
	packets->checksum = sum;
	if (packets->nr_cut)
		doubts__add(
			&packets->doubts, DOUBT_INPUT,
			"%zu of the %zu packets were captured only in part, and run so; capture them without --snaplen, or with 'tcpdump -s 0'",
			packets->nr_cut, packets->nr);
}

char *packets__describe(const struct packets *packets)
{
	return xasprintf("%zu packet%s, checksum %08x", packets->nr, packets->nr == 1 ? "" : "s",
			 packets->checksum);
}

void packets__exit(struct packets *packets)
{
	blob__exit(&packets->all);
	vec__free(&packets->contexts);
	doubts__exit(&packets->doubts);
	packets->nr = 0;
}
