/* SPDX-License-Identifier: GPL-2.0-only */
/* Updating a baseline from a measurement of only some of its scenarios, programs or events. */
#ifndef RESULTS_UPDATE_H
#define RESULTS_UPDATE_H

#include "results/results.h"

/*
 * Saves @new, with what it leaves out of @old by the choice of @rules or of -e. It refuses to mix
 * results that were measured in different ways. Logs its errors.
 */
int results__update(const struct results *old, const struct results *new, const struct rules *rules,
		    const char *path);

#endif
