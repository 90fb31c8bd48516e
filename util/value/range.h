/* SPDX-License-Identifier: GPL-2.0-only */
/* Scalars such as 1..100 or 10.0.0.1..10.0.0.9, which stand for each of their values in turn. */
#ifndef VALUE_RANGE_H
#define VALUE_RANGE_H

#include "value/node.h"

#define RANGES_MAX_COUNT (1ULL << 26)

struct range {
	struct node *node;
	char *text;	   /* that the node had */
	size_t start, end; /* of the range in it */
	int family;	   /* AF_UNSPEC for numbers */
	int prefix_len;	   /* -1 without one */
	unsigned __int128 first;
	int step_bits;
	u64 count;
};

/* A zeroed list has no ranges. */
struct ranges {
	VEC(struct range) all;
	u64 count; /* of their combinations; 1 if there are no ranges */
};

/* Finds those in and below @node. Logs its errors. Exit the list also on failure. */
int ranges__init(struct ranges *ranges, struct node *node);

/* Gives the nodes the texts of one combination. After the last comes the first again. */
void ranges__select(const struct ranges *ranges, u64 index);

/* Gives the nodes their own texts back. */
void ranges__exit(struct ranges *ranges);

#endif
