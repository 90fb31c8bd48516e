/* SPDX-License-Identifier: GPL-2.0-only */
/* The members of its context that a program reads, and that a test run leaves at 0 or gets wrong. */
#ifndef BENCH_LOAD_CONTEXT_DOUBTS_H
#define BENCH_LOAD_CONTEXT_DOUBTS_H

#include "bench/load/loaded.h"
#include "kernel/reach.h"

/* @prog is one that we have loaded, and has been run on @input. */
void context_doubts__check(const struct bpf_program *prog, const struct reach *reach,
			   const struct input *input, struct doubts *doubts);

#endif
