/* SPDX-License-Identifier: GPL-2.0-only */
/* The description of a machine: the numbers that the model takes, and their file. */
#ifndef ESTIMATE_HARDWARE_H
#define ESTIMATE_HARDWARE_H

#include "base/blob.h"
#include "format/json.h"

/* It goes up with each change of util/estimate that changes an estimate. */
#define MODEL_VERSION 1

#define HARDWARE_NAME_MAX 80

/* The manual of calibrate says what each means. All but the first five are in cycles. */
enum parameter {
	HW_GHZ,
	HW_WIDTH,
	HW_L1_KIB,
	HW_L2_KIB,
	HW_L3_KIB,
	HW_L1,
	HW_L2,
	HW_L3,
	HW_MEMORY,
	HW_TRANSFER,
	HW_PAGE_WALK,
	HW_FORWARDING,
	HW_STACK_FORWARDING,
	HW_BRANCH_MISS,
	HW_TAKEN_BRANCH,
	HW_RETURN,
	HW_INDIRECT,
	HW_DIVISION,
	HW_ATOMIC,
	HW_CLOCK,
	HW_OVERLAP,
	NR_PARAMETERS
};

struct parameter_info {
	const char *key;
	double least, most;
	double typical; /* of the built-in description */
};

extern const struct parameter_info parameters[NR_PARAMETERS];

struct hardware {
	char name[HARDWARE_NAME_MAX + 1]; /* untrusted, but UTF-8 */
	double of[NR_PARAMETERS];
};

/* Without @path, it is the built-in description. Both log their errors. */
int hardware__read(struct hardware *hardware, const char *path);
int hardware__parse(struct hardware *hardware, struct blob *text, const char *path);

json_t *hardware__to_json(const struct hardware *hardware);

/* "NAME (model VERSION, CHECKSUM)". Estimates are comparable if they agree in it. */
char *hardware__describe(const struct hardware *hardware);

#endif
