// SPDX-License-Identifier: GPL-2.0-only
/*
 * How long a cache line takes from one CPU to another.
 *
 * Two threads pass a word back and forth. The least time of many short rounds counts.
 */
#include "bench/native/calibrate.h"

#include <math.h>

#include "base/clock.h"
#include "os/cpu_threads.h"

#define ALL_TIME    (60 * NSEC_PER_MSEC)
#define ROUND_TRIPS 200

enum turn {
	OURS,
	THEIRS,
	OVER
};

/* Nothing else is in its line, or in the one that a prefetcher would bring along. */
struct ball {
	_Alignas(128) volatile enum turn turn;
};

static int answer(void *ctx)
{
	struct ball *ball = ctx;

	for (enum turn turn; (turn = ball->turn) != OVER;) {
		if (turn == THEIRS)
			ball->turn = OURS;
	}
	return 0;
}

static double time_to(u32 cpu, u64 duration)
{
	__cleanup(cpu_threads__exit) struct cpu_threads threads = {};
	u64 now = clock__now(), end = now + duration;
	struct ball ball = { OURS };
	double least = INFINITY;

	if (cpu_threads__start(&threads, cpu, answer, &ball))
		return least;
	while (now < end) {
		u64 start = now;

		for (int i = 0; i < ROUND_TRIPS; i++) {
			ball.turn = THEIRS;
			while (ball.turn != OURS)
				;
		}
		now = clock__now();
		least = MIN(least, (double)(now - start) / (2 * ROUND_TRIPS));
	}
	ball.turn = OVER;
	cpu_threads__wait(&threads, cpu);
	return least;
}

void transfer__time(u64 others, struct samples *times)
{
	for (u64 left = others; left; left &= left - 1) {
		double time = time_to(__builtin_ctzll(left),
				      ALL_TIME / __builtin_popcountll(others));

		if (isfinite(time))
			samples__add(times, time);
	}
}
