// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/readers.h"

#include <libgen.h>
#include <sched.h>

#include "base/clock.h"
#include "base/fs.h"
#include "kernel/map.h"

#define READER_PRIORITY 1
#define OUR_PRIORITY	2 /* below the threads of kernel/loads.c */

/* A reader is watched for at least so long. It is lowered and raised at these shares of the CPU. */
#define WATCH_TIME (90 * NSEC_PER_MSEC)
#define SPINNING   0.98
#define RESTING	   0.1

struct reader {
	int pid;
	int priority;		     /* 0 while it is lowered */
	u64 watched_since, cpu_time; /* which it had used until then */
};

bool prog__sends_events(const struct prog *prog)
{
	__close int fd = prog__open(prog->subject->id);
	struct used_maps used = prog__used_maps(fd);

	for (u32 i = 0; i < used.nr; i++) {
		struct bpf_map_info info;
		__close int map_fd = map__open(used.ids[i], &info);

		if (map_fd >= 0 && map__is_event_buffer(&info))
			return true;
	}
	return false;
}

static void set_priority(int tid, int priority)
{
	int policy = priority ? SCHED_RR : SCHED_OTHER;

	sched_setscheduler(tid, policy | SCHED_RESET_ON_FORK,
			   &(struct sched_param){ .sched_priority = priority });
}

static void watch_at(struct reader *reader, int priority)
{
	__cleanup(globfree) glob_t threads = {};

	fs__glob(&threads, "/proc/%d/task/*", reader->pid);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		set_priority((int)strtol(basename(threads.gl_pathv[i]), NULL, 10), priority);
	reader->priority = priority;
	reader->watched_since = clock__now();
	reader->cpu_time = clock__cpu_time(reader->pid);
}

void readers__add(struct readers *readers, int pid)
{
	struct reader *reader = vec__find(&readers->all, known, known->pid == pid);

	if (!reader)
		reader = vec__push(&readers->all);
	reader->pid = pid;
	set_priority(0, OUR_PRIORITY);
	watch_at(reader, READER_PRIORITY);
}

void readers__refresh(struct readers *readers)
{
	vec__for_each(&readers->all, reader) {
		u64 watched = clock__now() - reader->watched_since;
		u64 used = MAX(clock__cpu_time(reader->pid), reader->cpu_time) - reader->cpu_time;
		double limit = reader->priority ? SPINNING : RESTING;

		if (watched >= WATCH_TIME)
			watch_at(reader,
				 (double)used < limit * (double)watched ? READER_PRIORITY : 0);
	}
}

void readers__exit(struct readers *readers)
{
	vec__free(&readers->all);
}
