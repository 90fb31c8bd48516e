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

#endif
