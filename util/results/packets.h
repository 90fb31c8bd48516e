/* SPDX-License-Identifier: GPL-2.0-only */
/* How the cost of a run varies over the packets of the input. */
#ifndef RESULTS_PACKETS_H
#define RESULTS_PACKETS_H

#include "base/vec.h"
#include "format/json.h"
#include "model/rules.h"

#define COSTLIEST_PACKETS 5

/* So many take up to half a megabyte of a file. */
#define PACKET_RANGES_MAX 100000

struct packet_cost {
	u64 number, cost;
};

/* Packets with consecutive numbers and the same cost. */
struct packet_range {
	u64 first, nr, cost;
};

struct packet_costs {
	struct hist *hist; /* NULL if that was not asked for */
	int nr;
	struct packet_cost costliest[COSTLIEST_PACKETS];

	/* From the emulator: what each packet costs in its cheapest run, in the order of the input. */
	VEC(struct packet_range) each;
	bool cut; /* ->each lacks the last packets */
};

void packet_costs__append(struct packet_costs *packets, struct packet_cost packet);
void packet_costs__exit(struct packet_costs *packets);

struct packet_growth {
	struct packet_cost packet; /* its number is 0 if there is none */
	bool has_grown;
	u64 old_cost;
};

/* Of the packets that have grown by half, by 100 and by more than @limit, the one that has most. */
struct packet_growth packet_costs__find_growth(const struct packet_costs *old,
					       const struct packet_costs *new,
					       const struct limit *limit);

json_t *json__packet_cost(const struct packet_cost *packet);

/* Returns NULL if there is nothing to save. */
json_t *packet_costs__to_json(const struct packet_costs *packets);

/* Returns the key that is wrong, or NULL. */
const char *packet_costs__from_json(struct packet_costs *packets, const json_t *json);

#endif
