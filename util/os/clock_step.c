// SPDX-License-Identifier: GPL-2.0-only
#include "os/clock_step.h"

#include "base/clock.h"

#define NR_WAITS 64

/* Times ever longer waits, and takes the gap between the shortest time and the next. */
static double measure(void)
{
	double times[NR_WAITS];

	for (int i = 0; i < NR_WAITS; i++) {
		u64 start = clock__now();

		for (int turn = 0; turn < i; turn++)
			asm volatile("");
		times[i] = (double)(clock__now() - start);
	}
	qsort(times, NR_WAITS, sizeof(*times), compare_doubles);
	for (int i = 1; i < NR_WAITS; i++) {
		/* A step that is no whole number of nanoseconds reads as two neighbouring ones. */
		if (times[i] > times[0] + 1)
			return times[i] - times[0];
	}
	return 1;
}

double clock__step(void)
{
	static double step;

	if (!step)
		step = measure();
	return step;
}
