/* SPDX-License-Identifier: GPL-2.0-only */
/* The profiles of one kernel, with their source, as the page's script reads them. */
#ifndef RESULTS_PAGE_PROFILES_H
#define RESULTS_PAGE_PROFILES_H

#include "results/comparison.h"

/* @old and @comparison may be NULL. */
json_t *page__kernel_to_json(const struct results *old, const struct results *new,
			     const struct comparison *comparison);

#endif
