// SPDX-License-Identifier: GPL-2.0-only
#include "results/stats.h"

#include <math.h>

/* The exact test takes the fourth power of the samples' number in time. */
#define EXACT_ALWAYS 12
#define EXACT_MAX    40

static double *sorted(const struct samples *samples)
{
	double *values = xmemdup(samples->all.items, samples->all.nr * sizeof(double));

	qsort(values, samples->all.nr, sizeof(double), compare_doubles);
	return values;
}

double samples__mean(const struct samples *samples)
{
	double sum = 0;

	vec__for_each(&samples->all, value)
		sum += *value;
	return sum / (double)MAX(samples->all.nr, 1);
}

double samples__median(const struct samples *samples)
{
	size_t nr = samples->all.nr;
	__free double *values = nr ? sorted(samples) : NULL;

	return nr ? (values[(nr - 1) / 2] + values[nr / 2]) / 2 : 0;
}

/* The width of what is left without the @outer least and the @outer greatest. */
static double width(const struct samples *samples, size_t outer)
{
	size_t nr = samples->all.nr;
	__free double *values = nr ? sorted(samples) : NULL;

	return nr ? values[nr - 1 - outer] - values[outer] : 0;
}

double samples__range(const struct samples *samples)
{
	return width(samples, 0);
}

double samples__iqr(const struct samples *samples)
{
	return width(samples, samples->all.nr / 4);
}

static double log_choose(double n, double k)
{
	return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

/* Each sample is below the true median with a chance of a half, so their number is binomial. */
double samples__spread(const struct samples *samples)
{
	double nr = (double)samples->all.nr, tail = pow(0.5, nr);
	size_t outer = 0;

	for (; 2 * (outer + 1) < samples->all.nr; outer++) {
		tail += exp(log_choose(nr, (double)outer + 1) - nr * M_LN2);
		if (2 * tail > ALPHA)
			break;
	}
	return width(samples, outer) / 2;
}

struct ranked {
	double value;
	bool is_a;
	size_t rank; /* twice the usual one, so that the mean rank of a tie is whole */
};

/* Sorts and ranks. Returns the sum of t^3 - t over the ties, where t is the size of one. */
static double rank(struct ranked *all, size_t nr)
{
	double ties = 0;

	qsort(all, nr, sizeof(*all), compare_doubles);
	for (size_t start = 0, end; start < nr; start = end) {
		for (end = start + 1; end < nr && all[end].value == all[start].value;)
			end++;
		for (size_t i = start; i < end; i++)
			all[i].rank = start + end + 1;
		ties += pow((double)(end - start), 3) - (double)(end - start);
	}
	return ties;
}

/* Of all ways to choose @nr_a ranks, the fraction whose sum is at least @distance from the mean. */
static double exact_p(const struct ranked *all, size_t nr, size_t nr_a, double distance)
{
	size_t sums = nr * (nr + 1) + 1;
	__free double *ways = xcalloc((nr_a + 1) * sums, sizeof(double)); /* by number and sum */
	double as_far = 0, total = 0;

	ways[0] = 1;
	for (size_t i = 0; i < nr; i++) {
		for (size_t chosen = MIN(i + 1, nr_a); chosen; chosen--) {
			size_t most = MIN(chosen * all[i].rank, sums - 1);

			for (size_t sum = all[i].rank + chosen * (chosen - 1); sum <= most; sum++)
				ways[chosen * sums + sum] +=
					ways[(chosen - 1) * sums + sum - all[i].rank];
		}
	}
	for (size_t sum = 0; sum < sums; sum++) {
		total += ways[nr_a * sums + sum];
		if (fabs((double)sum - (double)(nr_a * (nr + 1))) >= distance)
			as_far += ways[nr_a * sums + sum];
	}
	return as_far / total;
}

double samples__p_value(const struct samples *a, const struct samples *b)
{
	size_t nr_a = a->all.nr, nr_b = b->all.nr, nr = nr_a + nr_b, sum = 0;
	__free struct ranked *all = NULL;
	double n = (double)nr, ties, distance, variance, p;

	if (!nr_a || !nr_b)
		return 1;
	all = xcalloc(nr, sizeof(*all));
	for (size_t i = 0; i < nr; i++)
		all[i] = (struct ranked){ i < nr_a ? a->all.items[i] : b->all.items[i - nr_a],
					  i < nr_a, 0 };
	ties = rank(all, nr);
	for (size_t i = 0; i < nr; i++)
		sum += all[i].is_a ? all[i].rank : 0;
	distance = fabs((double)sum - (double)(nr_a * (nr + 1)));

	/* The normal approximation, corrected for ties and for continuity. */
	variance = (double)(nr_a * nr_b) / 12 * (n + 1 - ties / (n * (n - 1)));
	p = distance > 1 ? erfc((distance - 1) / 2 / sqrt(2 * variance)) : 1;
	if (nr <= EXACT_ALWAYS || (nr <= EXACT_MAX && (p > ALPHA / 50 && p < 2 * ALPHA)))
		return exact_p(all, nr, nr_a, distance);
	return p;
}

bool samples__can_differ(size_t nr_a, size_t nr_b)
{
	return 2 * exp(-log_choose((double)(nr_a + nr_b), (double)nr_a)) < ALPHA;
}
