/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps test runs from changing the maps that real traffic depends on. */
#ifndef BENCH_IN_USE_H
#define BENCH_IN_USE_H

#include "target/progs.h"

/* Reports the first of @progs that can write to a map, and is attached or shares one that is in use. */
int progs__check_not_in_use(const struct progs *progs);

#endif
