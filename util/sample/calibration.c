// SPDX-License-Identifier: GPL-2.0-only
/* What sampling costs, by test runs of an empty program. Nothing here logs an error. */
#include "sample/events.h"

#include "base/clock.h"
#include "kernel/synthetic_prog.h"

/* Of several rounds, the quickest is the one that was disturbed least. */
#define ROUNDS		  5
#define EMPTY_RUNS	  128
#define SAMPLES_PER_ROUND 10

static u64 time_runs(const struct empty_prog *empty, int runs)
{
	u64 start = clock__now();

	empty_prog__run(empty, runs);
	return clock__now() - start;
}

double calibration__time_left(const struct evsel *clock)
{
	__cleanup(empty_prog__unload) struct empty_prog empty = { .fd = -1 };
	const struct prog_func func = { .nr_args = 1, .is_main = true };
	u64 span = SAMPLES_PER_ROUND * clock->parts[0].attr.sample_period;
	struct event_site site = event_site(0, -1, 0);
	__close int fd = evsel__open(clock, &site);
	u64 without = ~0ULL, with = ~0ULL;
	int runs = EMPTY_RUNS;

	if (fd < 0 || empty_prog__load(&empty, BPF_PROG_TYPE_SOCKET_FILTER, &func) ||
	    empty_prog__run(&empty, 1))
		return 1;
	while (time_runs(&empty, runs) < span)
		runs *= 2;
	for (int i = 0; i < ROUNDS; i++) {
		u64 time = time_runs(&empty, runs);

		without = MIN(without, time);
		event_fd__enable(fd);
		time = time_runs(&empty, runs);
		event_fd__disable(fd);
		with = MIN(with, time);
	}
	return with > without ? (double)without / (double)with : 1;
}
