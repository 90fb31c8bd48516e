/* SPDX-License-Identifier: GPL-2.0-only */
/* The maps whose state makes a test run cheaper than a real one. */
#ifndef BENCH_LOAD_MAP_DOUBTS_H
#define BENCH_LOAD_MAP_DOUBTS_H

#include "bench/load/loaded.h"
#include "kernel/reach.h"

/* For a program that we have loaded. */
void map_doubts__check(const struct loaded *loaded, const char *name, const struct reach *reach,
		       struct doubts *doubts);

/* For one that is somebody else's. */
void map_doubts__check_live(const char *name, u32 prog_id, struct doubts *doubts);

#endif
