/* SPDX-License-Identifier: GPL-2.0-only */
/* Sampling inside the emulator, where a nanosecond is an instruction. */
#ifndef BENCH_EMULATED_H
#define BENCH_EMULATED_H

#include "bench/trial.h"

struct emulated {
	struct method method;
	struct ticks ticks;
};

/* Logs its errors. */
int emulated__init(struct emulated *emulated);

/* traced.c: adds the estimates to @result, which has the instructions. It needs QEMU's plugin. */
int trial__trace(struct trial *trial, struct result *result);

/* Takes the place of a method's ->sample in the guest of bench/contention.c. */
int trial__count_contention(struct method *method, struct trial *trial, struct result *result);

#endif
