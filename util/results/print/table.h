/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the results of test runs as a table, CSV or JSON lines. */
#ifndef RESULTS_PRINT_TABLE_H
#define RESULTS_PRINT_TABLE_H

#include "report/print/printer.h"
#include "results/results.h"

struct results_table {
	const struct results *results;
	const char *title; /* untrusted */
	VEC(const struct event_info *) events;
	enum source source;
	u64 elapsed; /* in nanoseconds */
};

int results_table__print(const struct results_table *table, struct printer *printer);

#endif
