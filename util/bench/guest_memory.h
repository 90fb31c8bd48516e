/* SPDX-License-Identifier: GPL-2.0-only */
/* How much memory a guest needs for the maps of a suite. */
#ifndef BENCH_GUEST_MEMORY_H
#define BENCH_GUEST_MEMORY_H

#include "suite/suite.h"

/* Sets *@mib. Logs its errors, such as maps that are larger than this machine's memory. */
int guest_memory__estimate(const struct suite *suite, long *mib);

#endif
