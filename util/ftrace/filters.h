/* SPDX-License-Identifier: GPL-2.0-only */
/* Which functions are traced: the patterns of -T, -N, -G and -g. */
#ifndef FTRACE_FILTERS_H
#define FTRACE_FILTERS_H

#include "base/base.h"

enum filter_kind {
	FILTER_TRACE,
	FILTER_NOTRACE,
	FILTER_GRAPH,
	FILTER_NOGRAPH,
	NR_FILTER_KINDS
};

#define FILTER_PATTERNS_MAX 256

struct filters {
	char *patterns[NR_FILTER_KINDS]; /* one a line, or NULL */
};

/* Takes patterns with commas or blanks between them. */
int filters__add(struct filters *filters, enum filter_kind kind, const char *list);
void filters__exit(struct filters *filters);

struct claim;

/* Replaces whatever filters there were. Returns the number of functions that -T chose, if any. */
int filters__apply(const struct filters *filters, struct claim *claim);

#endif
