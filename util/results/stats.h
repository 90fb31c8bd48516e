/* SPDX-License-Identifier: GPL-2.0-only */
/* Statistics that assume nothing about the shape of a distribution. */
#ifndef RESULTS_STATS_H
#define RESULTS_STATS_H

#include "base/vec.h"

/* The level below which a p-value counts as significant. */
#define ALPHA 0.05

/* With fewer samples on each side, no difference can be significant. */
#define SAMPLES_FOR_A_TEST 4

/* A zeroed list is empty. Its median and the rest are then 0. */
struct samples {
	VEC(double) all;
};

static inline void samples__add(struct samples *samples, double value)
{
	*vec__push(&samples->all) = value;
}

static inline void samples__exit(struct samples *samples)
{
	vec__free(&samples->all);
}

double samples__mean(const struct samples *samples);
double samples__median(const struct samples *samples);

/* The distance from the first quartile to the third. */
double samples__iqr(const struct samples *samples);

/* The distance from the least sample to the greatest. */
double samples__range(const struct samples *samples);

/* Half the width of the median's 95% confidence interval, or of the range if they are too few. */
double samples__spread(const struct samples *samples);

/*
 * The two-sided p-value of the Mann-Whitney U test: the chance that two draws from one distribution
 * lie at least as far apart. For up to 40 samples in all it is exact, also with ties, wherever
 * that could decide whether it is below ALPHA.
 */
double samples__p_value(const struct samples *a, const struct samples *b);

/* Whether so many samples can give a p-value below ALPHA at all. */
bool samples__can_differ(size_t nr_a, size_t nr_b);

#endif
