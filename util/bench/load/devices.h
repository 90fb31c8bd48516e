/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The network devices that contexts name. A test run takes only the index of a device that exists,
 * and the loopback device stands in for any other. So does queue 0 for a queue that a device lacks.
 */
#ifndef BENCH_LOAD_DEVICES_H
#define BENCH_LOAD_DEVICES_H

#include "suite/suite.h"

/* For a guest of our own. Those that the kernel cannot create stay missing, without a message. */
void devices__create(const struct suite *suite);

enum {
	READS_DEVICE = 1 << 0,
	READS_QUEUE = 1 << 1,
};

/* Returns what the program, or one that it calls, may look at. */
u32 devices__find_reads(u32 prog_id, enum bpf_prog_type type);

/* Returns how many packets of @input are for this host but not for their device, or the reverse. */
size_t devices__count_mistyped(const struct input *input);

#endif
