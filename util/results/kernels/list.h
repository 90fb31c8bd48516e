/* SPDX-License-Identifier: GPL-2.0-only */
/* The results of several kernels are a list, of which each item is like those of a single one. */
#ifndef RESULTS_KERNELS_LIST_H
#define RESULTS_KERNELS_LIST_H

#include "results/results.h"

static inline const char *results__release(const struct results *results)
{
	return results->environment[ENV_KERNEL] ?: "";
}

/* Moves @kernel to the end of @all, which may be empty. */
void results__add_kernel(struct results *all, struct results *kernel);

const struct results *results__find_kernel(const struct results *all, const char *release);

/* Returns the kernel of @old that @kernel, which is one of @new, is compared with; or NULL. */
const struct results *results__pair_kernel(const struct results *old, const struct results *new,
					   const struct results *kernel);

/*
 * Returns the profiles of all kernels, for a file that has one tree. A scenario's name starts with
 * the release of the kernel of @names that it is paired with.
 */
struct profiles results__join_profiles(const struct results *all, const struct results *names);

/*
 * shown_event.c: makes @event the first in the profiles of each kernel. It is an error if the file
 * @path lacks it.
 */
int results__show_event(struct results *results, const char *event, const char *path);

/* It is an error if the event that is shown is an estimate, and the two are of different models. */
int results__check_models(const struct results *old, const struct results *now);

#endif
