/* SPDX-License-Identifier: GPL-2.0-only */
/* The doubt about a change whose new code is mostly not in its figure. */
#ifndef RESULTS_NOT_RUN_H
#define RESULTS_NOT_RUN_H

#include "profile/diff.h"
#include "results/change.h"

/* @change has a limit on instructions. @diff is that of the profiles @old and @new. */
void change__check_new_code(const struct change *change, const struct profiles *old,
			    const struct profiles *new, const struct profile_diff *diff,
			    struct doubts *doubts);

#endif
