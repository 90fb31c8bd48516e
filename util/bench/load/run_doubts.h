/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What makes a test run take another path than a real one: the state of some maps, and the members
 * of the context that a program reads and a test run leaves at 0 or gets wrong.
 */
#ifndef BENCH_LOAD_RUN_DOUBTS_H
#define BENCH_LOAD_RUN_DOUBTS_H

#include "bench/load/loaded.h"
#include "kernel/reach.h"

/* For a program that we have loaded, and that has been run on @input. */
void run_doubts__check(const struct loaded *loaded, const struct bpf_program *prog,
		       const struct reach *reach, const struct input *input, struct doubts *doubts);

/* For one that is somebody else's. */
void run_doubts__check_live(const char *name, u32 prog_id, struct doubts *doubts);

#endif
