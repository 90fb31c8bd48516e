/* SPDX-License-Identifier: GPL-2.0-only */
/* A line for a terminal, built from untrusted text and measured in the locale's columns. */
#ifndef FORMAT_LINE_H
#define FORMAT_LINE_H

#include "base/text.h"

#define LINE_MAX_BYTES 4096

struct line {
	size_t len;
	int width;
	int limit; /* what would pass this column is cut off */
	char text[LINE_MAX_BYTES];
};

void line__init(struct line *line, int limit);

/* Control characters read \xNN, and what the locale cannot show reads '?'. */
void line__add(struct line *line, const char *text);
void line__printf(struct line *line, const char *fmt, ...) __printf(2, 3);

/* Fills @width columns, to the left of them if it is negative. A text that is cut ends in '~'. */
void line__cell(struct line *line, const char *text, int width);

/* The same, to the left, but it is the middle that is cut: names often differ only at their end. */
void line__name_cell(struct line *line, const char *text, int width);

/* @nr values, the oldest first, as one column each with a height relative to the greatest. */
void line__trend(struct line *line, const float *values, int nr);

/* A bar that fills the @fraction, from 0 to 1, of @width columns. */
void line__bar(struct line *line, double fraction, int width);

void line__trim(struct line *line);

/* Writes it without the blanks at its end, and empties it. */
void line__print(struct line *line, FILE *out);

/* The columns that line__add() would take. */
int line__measure(const char *text);

/* Three digits and a unit, for narrow columns: "19.9k", "4.0M" and "1.25us". */
const char *short_count(char buf[NUMBER_MAX], double count);
const char *short_bytes(char buf[NUMBER_MAX], u64 bytes);
const char *short_time(char buf[NUMBER_MAX], double ns);

#endif
