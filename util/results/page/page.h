/* SPDX-License-Identifier: GPL-2.0-only */
/* Results as one HTML page that needs no other file. The script in assets/ draws it. */
#ifndef RESULTS_PAGE_PAGE_H
#define RESULTS_PAGE_PAGE_H

#include "results/comparison.h"

struct page {
	const struct results *old, *new;     /* the page of a report has no ->old */
	const struct comparison *comparison; /* of those two, or NULL */
	const struct rules *rules;	     /* choose the rows of a report */
	const char *event;		     /* is shown first; may be NULL */
};

void page__print(FILE *out, const struct page *page);

/* profiles.c: the profiles of one kernel. @old and @comparison may be NULL. */
json_t *page__kernel_to_json(const struct results *old, const struct results *new,
			     const struct comparison *comparison);

#endif
