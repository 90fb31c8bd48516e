/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the rounds of a native trial into samples. Other work on a shared host slows a program by
 * half, for milliseconds or for seconds, so only the rounds in which the machine was quiet count.
 * The empty program tells which those are: the program's own time would favour its cheap runs.
 */
#ifndef BENCH_NATIVE_ROUNDS_H
#define BENCH_NATIVE_ROUNDS_H

#include "results/results.h"

#define ROUNDS_MIN_SAMPLES 6
#define ROUNDS_MAX_SAMPLES 20

/* What one event cost in one round, per run. */
struct round_cost {
	bool counted;
	double net, overhead;
	bool has_tick; /* the timer's interrupt is in it */
	double noise;  /* the net cost of another empty program */
};

struct round {
	double empty_time;	  /* the time of an empty program, just before or after */
	double reference_time;	  /* the net time of the program of known cost */
	struct round_cost *costs; /* by event index; freed with the round */
};

/* In the order in which they were run. A zeroed list is empty. */
struct rounds {
	VEC(struct round) all;
};

/* Returns the fraction of the rounds that were about as quiet as the quietest ones. */
double rounds__quiet_fraction(const struct rounds *rounds);

/* Gives @cost its samples, overhead and floor, and if it is a time, its reference times. */
void rounds__sample(const struct rounds *rounds, int event, bool is_time,
		    struct event_result *cost);

/* Whether the time of @event went from one level to another. Then it gives the two. */
bool rounds__find_drift(const struct rounds *rounds, int event, double *early, double *late);

void rounds__exit(struct rounds *rounds);

#endif
