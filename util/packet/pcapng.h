/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes Ethernet frames with comments as pcapng. The owner of the stream checks it for errors. */
#ifndef PACKET_PCAPNG_H
#define PACKET_PCAPNG_H

#include "base/hashmap.h"
#include "packet/pcap.h"

struct pcapng {
	FILE *out;
	u8 *block;
	struct hashmap interfaces; /* by ifindex */
};

void pcapng__init(struct pcapng *pcapng, FILE *out);
void pcapng__exit(struct pcapng *pcapng);

/* @ifindex is 0 for a packet that is on no known device. */
void pcapng__add(struct pcapng *pcapng, u32 ifindex, const struct pcap_packet *packet);

#endif
