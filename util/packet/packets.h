/* SPDX-License-Identifier: GPL-2.0-only */
/* The Ethernet frames that test runs are given, in turn. */
#ifndef PACKET_PACKETS_H
#define PACKET_PACKETS_H

#include <linux/if_ether.h>

#include "base/blob.h"
#include "base/vec.h"
#include "kernel/test_run.h"
#include "model/doubts.h"

#define PACKET_MAX_LEN	 (ETH_MAX_MTU + ETH_HLEN)
#define PACKETS_MAX_SIZE (1024 * MIB)

struct packet {
	u32 len;
	u32 context : 29;	/* its place among the list's contexts, from 1; 0 for none */
	u32 has_verdict : 1;	/* the capture says what the program returned for it */
	u32 for_other_host : 1; /* it says that the type was PACKET_OTHERHOST */
	u32 had_vlan_tag : 1; /* it says that the kernel had moved a tag from the frame to the skb */
	u32 verdict;
	u32 number; /* in its input, from 1; in a lone capture, as Wireshark counts */
	u64 time;   /* when it was captured, in nanoseconds; 0 if that is not known */
	u32 cpu;    /* that is to run it */
	u32 unused;
	u8 data[];
};

/* A zeroed list is empty. */
struct packets {
	struct blob all; /* one struct packet after the other */
	size_t nr;
	VEC(struct run_context) contexts;

	/* These stay on the host. */
	bool has_cpus;	      /* a capture says which have run them */
	size_t nr_cut;	      /* those that were captured only in part */
	struct doubts doubts; /* about their files */
	u32 checksum;	      /* from packets__finish() */
};

/* These log their errors. Exit the list also on failure. */
int packets__read_frame(struct packets *packets, const char *path);
int packets__read_capture(struct packets *packets, const char *path);
void packets__exit(struct packets *packets);

/* Appends a packet, whose data the caller fills. */
struct packet *packets__add(struct packets *packets, u32 len);

/* Gives the list's last packet a context. Packets in a row share one if they can. */
void packets__set_context(struct packets *packets, struct packet *packet,
			  const struct run_context *context);

/* Fills in an Ethernet header with made-up addresses. @protocol is in host order. */
void frame__set_header(u8 *frame, u16 protocol);

/* Call it after the last packet has been added. */
void packets__finish(struct packets *packets);

/* Tells one input from another, as in "3 packets, checksum 1a2b3c4d". */
char *packets__describe(const struct packets *packets);

static inline size_t packet__size(u32 len)
{
	return sizeof(struct packet) + roundup((size_t)len, sizeof(u64));
}

#define packets__for_each(packets, packet)                                        \
	for (struct packet *packet = (struct packet *)(packets)->all.data;        \
	     packet && (char *)packet < (packets)->all.data + (packets)->all.len; \
	     packet = (struct packet *)((char *)packet + packet__size(packet->len)))

/* The one after @packet; the first after the last, and after NULL. */
static inline const struct packet *packets__next(const struct packets *packets,
						 const struct packet *packet)
{
	size_t at = packet ? (char *)packet - packets->all.data + packet__size(packet->len) : 0;

	return (const struct packet *)(packets->all.data + (at < packets->all.len ? at : 0));
}

static inline struct run_input packets__input(const struct packets *packets,
					      const struct packet *packet)
{
	return (struct run_input){ packet->data, packet->len,
				   packet->context ? &packets->contexts.items[packet->context - 1] :
						     NULL,
				   packet->cpu };
}

/*
 * spread.c: gives each packet a CPU by its flow. The CPUs work at the same time, so afterwards
 * their packets take turns, each CPU's in their order. With fewer flows than CPUs, every CPU gets
 * all packets: the same ones, or with @apart as if from a sender of its own. It reports its errors.
 */
int packets__spread(struct packets *packets, u32 nr_cpus, bool apart);

/* Keeps about @most packets, in stretches from all parts of the list. */
void packets__thin_out(struct packets *packets, size_t most);

#endif
