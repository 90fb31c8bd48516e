// SPDX-License-Identifier: GPL-2.0-only
#include "bench/native/rounds.h"

#include <math.h>

/* A round is quiet within this factor of the level that one round in twenty reaches. */
#define TOLERANCE    1.08
#define QUIET_ONE_IN 20

/* A cost has moved if it differs by this factor between the first rounds and the last. */
#define DRIFT_FACTOR 1.3
#define DRIFT_ROUNDS 5UL

/* Samples of the program's net cost, and of the second empty program's. */
struct estimate {
	struct samples net, noise;
};

static void estimate__exit(struct estimate *estimate)
{
	samples__exit(&estimate->net);
	samples__exit(&estimate->noise);
}

/* Returns the greatest empty_time that counts as quiet, such that @least rounds or more do. */
static double find_threshold(const struct rounds *rounds, size_t least)
{
	size_t nr = rounds->all.nr;
	__free double *empty_time = xcalloc(nr + 1, sizeof(double));

	for (size_t i = 0; i < nr; i++)
		empty_time[i] = rounds->all.items[i].empty_time;
	qsort(empty_time, nr, sizeof(double), compare_doubles);
	return MAX(TOLERANCE * empty_time[nr / QUIET_ONE_IN],
		   empty_time[MAX(MIN(least, nr), 1) - 1]);
}

double rounds__quiet_fraction(const struct rounds *rounds)
{
	double threshold = find_threshold(rounds, 1), quiet = 0;

	vec__for_each(&rounds->all, round)
		quiet += round->empty_time <= threshold;
	return quiet ? quiet / (double)rounds->all.nr : 0;
}

/* Sums up some rounds in a row, by their medians and by their means. Returns their reference time. */
static double add_sample(const struct round *const *rounds, size_t nr, int event,
			 struct estimate *medians, struct estimate *means)
{
	__cleanup(samples__exit) struct samples times = {};
	__cleanup(estimate__exit) struct estimate all = {};

	for (size_t i = 0; i < nr; i++) {
		samples__add(&all.net, rounds[i]->costs[event].net);
		samples__add(&all.noise, rounds[i]->costs[event].noise);
		samples__add(&times, rounds[i]->reference_time);
	}
	samples__add(&medians->net, samples__median(&all.net));
	samples__add(&medians->noise, samples__median(&all.noise));
	samples__add(&means->net, samples__mean(&all.net));
	samples__add(&means->noise, samples__mean(&all.noise));
	return samples__median(&times);
}

/*
 * Medians are steadier, but they miss work that is done in a minority of the rounds. Such work
 * shows in the program's means, and not in those of the second empty program.
 */
static void choose(struct estimate *medians, struct estimate *means, struct event_result *cost)
{
	double rare_work = samples__median(&means->net) - samples__median(&medians->net);
	double noise = fabs(samples__median(&means->noise)) + samples__spread(&means->noise) +
		       samples__spread(&means->net);
	struct estimate *best = fabs(rare_work) > noise ? means : medians;

	cost->samples = take(best->net, (struct samples){});
	cost->floor = fabs(samples__median(&medians->noise)) + samples__range(&medians->noise) / 2;
}

/* Keeps only the rounds without a tick, if there are enough. Returns how many are left. */
static size_t drop_ticked(const struct round **rounds, size_t nr, int event)
{
	size_t clean = 0, kept = 0;

	for (size_t i = 0; i < nr; i++)
		clean += !rounds[i]->costs[event].has_tick;
	for (size_t i = 0; i < nr; i++) {
		if (clean < ROUNDS_MIN_SAMPLES || !rounds[i]->costs[event].has_tick)
			rounds[kept++] = rounds[i];
	}
	return kept;
}

void rounds__sample(const struct rounds *rounds, int event, bool is_time, struct event_result *cost)
{
	__free const struct round **quiet = xcalloc(rounds->all.nr + 1, sizeof(void *));
	__cleanup(samples__exit) struct samples overhead = {};
	__cleanup(estimate__exit) struct estimate medians = {};
	__cleanup(estimate__exit) struct estimate means = {};
	double threshold = find_threshold(rounds, ROUNDS_MIN_SAMPLES);
	size_t nr = 0, nr_samples;

	vec__for_each(&rounds->all, round) {
		if (round->empty_time > threshold || !round->costs[event].counted)
			continue;
		quiet[nr++] = round;
		samples__add(&overhead, round->costs[event].overhead);
	}
	cost->overhead = samples__median(&overhead);
	nr = drop_ticked(quiet, nr, event);
	nr_samples = MIN(nr, ROUNDS_MAX_SAMPLES);
	for (size_t i = 0; i < nr_samples; i++) {
		size_t start = i * nr / nr_samples, end = (i + 1) * nr / nr_samples;
		double reference_time = add_sample(quiet + start, end - start, event, &medians,
						   &means);

		if (is_time)
			samples__add(&cost->reference_time, reference_time);
	}
	choose(&medians, &means, cost);
}

/* The time of some rounds, relative to that of the program of known cost. */
struct level {
	double least, most, time;
};

static struct level find_level(const struct round *const *rounds, size_t nr, int event)
{
	__cleanup(samples__exit) struct samples times = {};
	struct level level = { .least = INFINITY };

	for (size_t i = 0; i < nr; i++) {
		const struct round_cost *cost = &rounds[i]->costs[event];
		/* With the overhead in it, a cost of next to nothing does not seem to move. */
		double relative = (cost->net + cost->overhead) / rounds[i]->reference_time;

		level.least = MIN(level.least, relative);
		level.most = MAX(level.most, relative);
		samples__add(&times, cost->net);
	}
	level.time = samples__median(&times);
	return level;
}

bool rounds__find_drift(const struct rounds *rounds, int event, double *early, double *late)
{
	__free const struct round **quiet = xcalloc(rounds->all.nr + 1, sizeof(void *));
	double threshold = DRIFT_FACTOR * find_threshold(rounds, ROUNDS_MIN_SAMPLES) / TOLERANCE;
	struct level first, last;
	size_t nr = 0, length;

	vec__for_each(&rounds->all, round) {
		if (round->empty_time <= threshold && round->costs[event].counted)
			quiet[nr++] = round;
	}
	length = MIN(DRIFT_ROUNDS, nr / 2);
	if (length < 2)
		return false;
	first = find_level(quiet, length, event);
	last = find_level(quiet + nr - length, length, event);
	*early = first.time;
	*late = last.time;
	return (first.least > DRIFT_FACTOR * last.most && *early > DRIFT_FACTOR * *late) ||
	       (last.least > DRIFT_FACTOR * first.most && *late > DRIFT_FACTOR * *early);
}

void rounds__exit(struct rounds *rounds)
{
	vec__for_each(&rounds->all, round)
		free(round->costs);
	vec__free(&rounds->all);
}
