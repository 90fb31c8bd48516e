/* SPDX-License-Identifier: GPL-2.0-only */
/* Formats top's table, either cut to fit a screen or in full for a pipe. */
#ifndef TOP_TABLE_H
#define TOP_TABLE_H

#include "format/line.h"
#include "format/output.h"
#include "top/ranking.h"

enum top_column {
	/* The sort keys come first. */
	COLUMN_TREND = NR_SORT_KEYS,
	COLUMN_OWNER,
	COLUMN_WHERE,
	NR_TOP_COLUMNS
};

struct top_table {
	const struct ranking *ranking;
	bool plain;
	int widths[NR_TOP_COLUMNS]; /* 0 leaves a column out */
};

void top_table__fit(struct top_table *table, const struct ranking *ranking, int width);

void top_table__summary(const struct top_table *table, struct line *line);
void top_table__heading(const struct top_table *table, struct line *line);
void top_table__row(const struct top_table *table, const struct rank *rank, struct line *line);

/* Prints one plain interval. */
void top_table__print(const struct ranking *ranking, FILE *out);

/*
 * Writes plain intervals to stdout, and never waits long for the reader. A process that is stuck in
 * write(), as behind a pager, would neither handle signals nor release unloaded programs.
 */
struct top_plain {
	struct blob text;
	size_t written;
};

static inline bool top_plain__is_behind(const struct top_plain *plain)
{
	return plain->written < plain->text.len;
}

/* Both write what the reader takes, and do not report -EPIPE. Do not print while it is behind. */
int top_plain__print(struct top_plain *plain, struct ranking *ranking);
int top_plain__catch_up(struct top_plain *plain);

#endif
