/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads pcap and pcapng files, also compressed by gzip or joined by cat. libpcap would not do: it
 * hides the comments of packets, and refuses a file whose interfaces differ in their link types.
 */
#ifndef PACKET_PCAP_H
#define PACKET_PCAP_H

#include "model/doubts.h"
#include "packet/link_layer.h"

#define PCAP_COMMENT_MAX 1024

#define PCAPNG_BYTE_ORDER 0x1a2b3c4d

enum pcapng_block {
	PCAPNG_INTERFACE = 1,
	PCAPNG_OLD_PACKET = 2,
	PCAPNG_SIMPLE_PACKET = 3,
	PCAPNG_PACKET = 6,
	PCAPNG_SECTION = 0x0a0d0d0a,
};

enum pcapng_option {
	PCAPNG_END = 0,
	PCAPNG_COMMENT = 1,
	PCAPNG_IF_NAME = 2,
	PCAPNG_PACKET_FLAGS = 2,
	PCAPNG_APPLICATION = 4,
	PCAPNG_IF_RESOLUTION = 9,
	PCAPNG_IF_FCS_LEN = 13,
};

/* A packet of another link type has been given an Ethernet header. None has a declared FCS. */
struct pcap_packet {
	size_t number; /* from 1, as Wireshark counts */
	const u8 *frame;
	u32 len;
	u32 wire_len;	     /* more than ->len if it was captured only in part */
	u64 time;	     /* since 1970 */
	const char *comment; /* all of its comments, with blanks between them */
};

/* Returns 0 to go on, 1 to stop, or a negative errno that it has logged. */
typedef int (*pcap_visit_t)(const struct pcap_packet *packet, void *ctx);

/* Logs its errors, and adds a doubt for what it leaves out. It holds one packet at a time. */
int pcap__read(const char *path, pcap_visit_t visit, void *ctx, struct doubts *doubts);

#endif
