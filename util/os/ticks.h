/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the timer's interrupts out of runs in the emulator. Their guest is booted without
 * high-resolution timers, so the tick is its only interrupt, and any sleep ends just after one.
 */
#ifndef OS_TICKS_H
#define OS_TICKS_H

#include "base/clock.h"

struct ticks {
	u64 period;
	u64 clear_until; /* no tick comes before this time */
	u64 cost;	 /* of one; 0 until it is needed */
};

/* Returns a time that changes at each tick, and only then. */
static inline u64 ticks__last(void)
{
	return clock__read(CLOCK_MONOTONIC_COARSE);
}

u64 ticks__period(void);

/* The time in which this thread has not had its CPU. A zeroed one is ready, after a first take. */
struct time_away {
	u64 tick, total;
};

/* Returns what has been added to it. That takes a system call, so it looks only once in a tick. */
u64 time_away__take(struct time_away *away);

/* Returns once there is time for a run of @duration before the next tick, or as much as can be. */
void ticks__make_room(struct ticks *ticks, u64 duration);

/*
 * The emulator's CPUs take turns, and the clock counts the instructions of all. This passes our turn
 * on until no other CPU has anything to do.
 */
void ticks__wait_for_other_cpus(void);

/* Estimates how long the ticks took in a @span between two values of ticks__last(). */
u64 ticks__cost(struct ticks *ticks, u64 span);

#endif
