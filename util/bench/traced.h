/* SPDX-License-Identifier: GPL-2.0-only */
/* In the guest: runs a program further while the host traces it, for its estimates and its profile. */
#ifndef BENCH_TRACED_H
#define BENCH_TRACED_H

#include "bench/trial.h"

/* Adds the estimates to @result, which has the instructions. It needs QEMU's plugin. */
int trial__trace(struct trial *trial, struct result *result);

/* Takes the place of a method's ->sample in the guest of bench/contention.h. */
int trial__count_contention(struct method *method, struct trial *trial, struct result *result);

#endif
