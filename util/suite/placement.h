/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides on which CPU each packet of a suite runs. */
#ifndef SUITE_PLACEMENT_H
#define SUITE_PLACEMENT_H

#include "suite/suite.h"

/* Sets ->placement. Packets that have no captured CPU go to @nr_cpus by flow. It logs its errors. */
int suite__place(struct suite *suite, u32 nr_cpus);

/* Puts a sample of all packets on two CPUs, which have no flow in common. It logs its errors. */
int suite__place_apart(struct suite *suite);

/* Moves the packets whose CPU is not @available, and adds a doubt to their scenarios. */
void suite__move_from(struct suite *suite, u64 available, const char *why);

#endif
