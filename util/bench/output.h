/* SPDX-License-Identifier: GPL-2.0-only */
/* What programs leave in their packets, from runs of their own that are not measured. */
#ifndef BENCH_OUTPUT_H
#define BENCH_OUTPUT_H

#include "bench/trial.h"

/* Whether any program of the type can write to its packet. */
bool output__can_differ(const struct prog_type_info *type_info);

/* Makes one pass over the input, and adds a result that has nothing but its digest. */
int output__record(struct bench *bench, const struct bench_prog *prog);

#endif
