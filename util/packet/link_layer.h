/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the packets of a capture into Ethernet frames, which is all that a test run takes. */
#ifndef PACKET_LINK_LAYER_H
#define PACKET_LINK_LAYER_H

#include "base/base.h"

#define LINKTYPE_ETHERNET 1

struct link_packet {
	u32 type; /* a LINKTYPE_ number */
	const u8 *data;
	u32 len;
	bool swapped; /* the machine that captured it had the other byte order */
};

/*
 * Writes to @frame, which has room for PACKET_MAX_LEN bytes, and returns the frame's length. It
 * returns -EPROTONOSUPPORT for a link type that it does not know, and -EBADMSG for a packet that
 * lacks its header, holds nothing that Ethernet could carry, or is too long. It reports neither.
 */
int link_packet__to_frame(const struct link_packet *packet, u8 *frame);

#endif
