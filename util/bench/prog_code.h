/* SPDX-License-Identifier: GPL-2.0-only */
/* What a result has to say of its program's code beyond the runs. */
#ifndef BENCH_PROG_CODE_H
#define BENCH_PROG_CODE_H

#include "results/results.h"

/* For the program @id and its tail calls: adds their sizes if asked, and a doubt for callbacks. */
void result__describe_code(struct result *result, u32 id, bool sizes);

#endif
