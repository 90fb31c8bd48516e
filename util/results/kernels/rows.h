/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the name of a kernel on what is printed for it alone. */
#ifndef RESULTS_KERNELS_ROWS_H
#define RESULTS_KERNELS_ROWS_H

#include "format/output.h"

struct kernel_rows {
	const char *release; /* untrusted */
	output_print_t print;
	void *ctx;
	bool json, markdown;
	const char *separator; /* of CSV */
};

/* An output_print_t for a struct kernel_rows. JSON lines get a key, CSV a first column, and anything else a heading. */
void kernel_rows__print(FILE *out, void *ctx);

#endif
