/* SPDX-License-Identifier: GPL-2.0-only */
/* -e for report and diff: which of a profile's events is shown. */
#ifndef RESULTS_KERNELS_SHOWN_EVENT_H
#define RESULTS_KERNELS_SHOWN_EVENT_H

#include "results/results.h"

/* Makes @event the first in the profiles of each kernel. It is an error if the file @path lacks it. */
int results__show_event(struct results *results, const char *event, const char *path);

/* It is an error if the event that is shown is an estimate, and the two are of different models. */
int results__check_models(const struct results *old, const struct results *now);

#endif
