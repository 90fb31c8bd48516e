// SPDX-License-Identifier: GPL-2.0-only
#include "os/ticks.h"

#define EARLY_MAX	(50 * NSEC_PER_USEC)
#define SPINS		20000
#define TICKS_TO_SAMPLE 5
#define MAX_TURNS	1000

static void spin(int times)
{
	for (volatile int i = 0; i < times;)
		i++;
}

u64 ticks__period(void)
{
	struct timespec period;

	clock_getres(CLOCK_MONOTONIC_COARSE, &period);
	return period.tv_nsec;
}

u64 time_away__take(struct time_away *away)
{
	u64 before = away->total;

	/* Reading the thread's clock can end its turn on the CPU, and with that the tick. */
	while (away->tick != ticks__last()) {
		u64 had_cpu;

		away->tick = ticks__last();
		had_cpu = clock__read(CLOCK_THREAD_CPUTIME_ID);
		away->total = clock__now() - had_cpu;
	}
	return away->total - MIN(before, away->total);
}

/* The emulator skips the time in which the guest sleeps, so this costs next to nothing. */
void ticks__make_room(struct ticks *ticks, u64 duration)
{
	u64 woke;

	if (clock__now() + duration < ticks->clear_until)
		return;
	nanosleep(&(struct timespec){ .tv_nsec = 1 }, NULL);
	woke = clock__now();
	/* A timer that fires a little early wakes us, and then fires again for the tick. */
	while (clock__now() < woke + EARLY_MAX)
		spin(SPINS / 20);
	/* The other half is a margin for whatever has run between the tick and us. */
	ticks->clear_until = woke + ticks->period / 2;
}

static void pass_turn(void)
{
#ifdef __aarch64__
	asm volatile("yield");
#else
	asm volatile("pause");
#endif
}

/* A round in which only we have run is as short as any, and as long as the one before. */
void ticks__wait_for_other_cpus(void)
{
	u64 last = clock__now(), round = 0;

	for (int turn = 0; turn < MAX_TURNS; turn++) {
		u64 now;

		pass_turn();
		now = clock__now();
		if (take(round, now - last) == now - last)
			return;
		last = now;
	}
}

/* Measures by how much a fixed piece of work takes longer when a tick falls into it. */
static u64 measure_cost(void)
{
	u64 least[2] = { ~0ULL, ~0ULL }; /* without a tick, and with one */

	for (int seen = 0; seen < TICKS_TO_SAMPLE;) {
		u64 start = clock__now(), tick = ticks__last(), spent;
		bool ticked;

		spin(SPINS);
		ticked = ticks__last() != tick;
		spent = clock__now() - start;
		least[ticked] = MIN(least[ticked], spent);
		seen += ticked;
	}
	return least[1] - MIN(least[0], least[1]);
}

u64 ticks__cost(struct ticks *ticks, u64 span)
{
	ticks->cost = ticks->cost ?: measure_cost();
	return (span + ticks->period / 2) / ticks->period * ticks->cost;
}
