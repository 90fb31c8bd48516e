/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares results kernel by kernel, and judges the programs that a kernel has refused. */
#ifndef RESULTS_KERNELS_COMPARE_H
#define RESULTS_KERNELS_COMPARE_H

#include "results/comparison.h"

/* As comparison__init(), for results of any number of kernels. With several, it has ->parts. */
void comparison__init_all(struct comparison *comparison, const struct results *old,
			  const struct results *new, const struct rules *rules);

typedef void (*part_print_t)(FILE *out, const struct comparison *part, enum diff_style style,
			     const void *ctx);

/* Calls @print for each kernel's comparison. With several, it names the kernel of what is printed. */
void comparison__print_parts(FILE *out, const struct comparison *comparison, enum diff_style style,
			     part_print_t print, const void *ctx);

#endif
