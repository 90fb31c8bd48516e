/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison as a table, JSON lines, Markdown or JUnit's XML. */
#ifndef RESULTS_DIFF_H
#define RESULTS_DIFF_H

#include "results/comparison.h"

extern const char *const outcome_names[NR_OUTCOMES];

void diff__print_table(FILE *out, const struct comparison *comparison);
void diff__print_markdown(FILE *out, const struct comparison *comparison);
void diff__print_json(FILE *out, const struct comparison *comparison);
void diff__print_junit(FILE *out, void *ctx); /* an output_print_t; @ctx is the comparison */

/* The verdict, the table's cells and the remarks below it, for a page. */
json_t *diff__table_to_json(const struct comparison *comparison);

/*
 * Puts the warnings on stderr, and an error for each change that keeps a gate from passing. With
 * @doubts it warns of those too, for a reader who does not get the table.
 */
void diff__explain(const struct comparison *comparison, bool doubts);

/* Only the warnings. */
void diff__warn(const struct comparison *comparison, bool doubts);

/* Returns a sentence that says what happened. It is untrusted text. */
char *change__describe(const struct change *change);

#endif
