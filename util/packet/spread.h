/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each packet a CPU by its flow, as a network card does. */
#ifndef PACKET_SPREAD_H
#define PACKET_SPREAD_H

#include "packet/packets.h"

/*
 * The CPUs work at the same time, so afterwards their packets take turns, each CPU's in their order.
 * With fewer flows than CPUs, every CPU gets all packets: the same ones, or with @apart as if from a
 * sender of its own. It reports its errors.
 */
int packets__spread(struct packets *packets, u32 nr_cpus, bool apart);

/* Keeps about @most packets, in stretches from all parts of the list. */
void packets__thin_out(struct packets *packets, size_t most);

#endif
