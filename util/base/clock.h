/* SPDX-License-Identifier: GPL-2.0-only */
/* Time, always in nanoseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

#include "base/base.h"

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL

static inline u64 clock__read(clockid_t clock)
{
	struct timespec now = {};

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline u64 clock__now(void)
{
	return clock__read(CLOCK_MONOTONIC);
}

/* The CPU time that process @pid has used, or 0 if it has gone. */
static inline u64 clock__cpu_time(int pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : clock__read(clock);
}

#endif
