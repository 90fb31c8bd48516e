/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes packets from a description such as {proto: tcp, dport: 80, sport: 1024..1523}. */
#ifndef SUITE_PACKET_BUILDER_H
#define SUITE_PACKET_BUILDER_H

#include "packet/packets.h"
#include "value/node.h"

/*
 * Appends a packet for each combination of the ranges. Keys that @spec lacks are taken from
 * @defaults, which may be NULL. Logs its errors.
 */
int packets__build(struct packets *packets, struct node *spec, struct node *defaults);

/* Appends the packet of an empty description, but for another host. */
void packets__add_default(struct packets *packets);

#endif
