// SPDX-License-Identifier: GPL-2.0-only
#include "packet/pcapng.h"

#include <net/if.h>

#include "packet/packets.h"

#define APPLICATION "perf-bpf " PERF_BPF_VERSION

/* A block is put together here, since a call of stdio for each field would take most of our time. */
#define BLOCK_MAX (PACKET_MAX_LEN + PCAP_COMMENT_MAX + 64)

static u8 *put(u8 *at, const void *data, size_t len)
{
	memset(at + len, 0, 4);
	memcpy(at, data, len);
	return at + roundup(len, 4);
}

#define put_words(at, ...) put(at, (u32[]){ __VA_ARGS__ }, sizeof((u32[]){ __VA_ARGS__ }))
#define put_pair(at, a, b) put(at, (u16[]){ a, b }, 2 * sizeof(u16))

static u8 *put_option(u8 *at, enum pcapng_option code, const void *value, size_t len)
{
	return len ? put(put_pair(at, code, len), value, len) : at;
}

static u8 *start_block(const struct pcapng *pcapng, enum pcapng_block type)
{
	return put_words(pcapng->block, type, 0);
}

/* Its size stands at both of its ends. */
static void end_block(const struct pcapng *pcapng, u8 *at)
{
	u32 size = at - pcapng->block + 2 * sizeof(u32);

	put_words(at, PCAPNG_END, size);
	memcpy(pcapng->block + sizeof(u32), &size, sizeof(size));
	fwrite_unlocked(pcapng->block, 1, size, pcapng->out);
}

void pcapng__init(struct pcapng *pcapng, FILE *out)
{
	u8 *at;

	*pcapng = (struct pcapng){ .out = out, .block = xcalloc(BLOCK_MAX, 1) };
	at = put_words(start_block(pcapng, PCAPNG_SECTION), PCAPNG_BYTE_ORDER);
	at = put_pair(at, 1, 0);      /* the version */
	at = put_words(at, ~0U, ~0U); /* the section's length is not known */
	end_block(pcapng, put_option(at, PCAPNG_APPLICATION, APPLICATION, strlen(APPLICATION)));
}

void pcapng__exit(struct pcapng *pcapng)
{
	hashmap__exit(&pcapng->interfaces);
	free(take_ptr(pcapng->block));
}

static u32 add_interface(struct pcapng *pcapng, u32 ifindex)
{
	const u8 nanoseconds = 9;
	char name[IF_NAMESIZE];
	u8 *at = put_pair(start_block(pcapng, PCAPNG_INTERFACE), LINKTYPE_ETHERNET, 0);

	at = put_words(at, 0); /* no snaplen */
	if (if_indextoname(ifindex, name))
		at = put_option(at, PCAPNG_IF_NAME, name, strlen(name));
	end_block(pcapng, put_option(at, PCAPNG_IF_RESOLUTION, &nanoseconds, sizeof(nanoseconds)));
	return hashmap__add(&pcapng->interfaces, ifindex, pcapng->interfaces.nr);
}

void pcapng__add(struct pcapng *pcapng, u32 ifindex, const struct pcap_packet *packet)
{
	u32 interface = hashmap__find(&pcapng->interfaces, ifindex);
	u8 *at;

	if (interface == HASHMAP_NONE)
		interface = add_interface(pcapng, ifindex);
	at = put_words(start_block(pcapng, PCAPNG_PACKET), interface, packet->time >> 32,
		       packet->time, packet->len, packet->wire_len);
	at = put(at, packet->frame, packet->len);
	end_block(pcapng, put_option(at, PCAPNG_COMMENT, packet->comment, strlen(packet->comment)));
}
