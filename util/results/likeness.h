/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether two sets of results were measured in the same way, on the same work. */
#ifndef RESULTS_LIKENESS_H
#define RESULTS_LIKENESS_H

#include "results/results.h"

/* What either does not know is no difference. @old may be NULL. */
bool results__differ_in(const struct results *old, const struct results *new,
			enum environment_key key);

/* Returns a sentence with both values. It is untrusted text. */
char *results__describe_difference(const struct results *old, const struct results *new,
				   enum environment_key key);

/*
 * Adds a doubt for each of kernel, input and state that differs. @scenario may be NULL. Returns
 * false if the states cannot be compared.
 */
bool results__doubt_likeness(const struct results *old, const struct results *new,
			     const char *scenario, struct doubts *doubts);

#endif
