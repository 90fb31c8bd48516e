// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/readers.h"

#include <bpf/bpf.h>
#include <libgen.h>
#include <sched.h>

#include "base/clock.h"
#include "base/fs.h"

#define READER_PRIORITY 1
#define OUR_PRIORITY	2 /* below the threads of kernel/loads.c */

#define MAPS_MAX 64 /* of one program; that is the verifier's limit */

/* A reader is watched for at least so long. It is lowered and raised at these shares of the CPU. */
#define WATCH_TIME (90 * NSEC_PER_MSEC)
#define SPINNING   0.98
#define RESTING	   0.1

struct reader {
	int pid;
	int priority;		     /* 0 while it is lowered */
	u64 watched_since, cpu_time; /* which it had used until then */
};

static bool is_event_buffer(u32 map_id)
{
	__close int fd = bpf_map_get_fd_by_id(map_id);
	struct bpf_map_info info = {};
	u32 len = sizeof(info);

	if (fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &len))
		return false;
	return info.type == BPF_MAP_TYPE_RINGBUF || info.type == BPF_MAP_TYPE_PERF_EVENT_ARRAY;
}

bool prog__sends_events(const struct prog *prog)
{
	u32 ids[MAPS_MAX];
	struct bpf_prog_info info = { .nr_map_ids = MAPS_MAX, .map_ids = ptr_to_u64(ids) };
	__close int fd = prog__open(prog->subject->id);

	if (fd < 0 || prog__info(fd, &info))
		return false;
	for (u32 i = 0; i < MIN(info.nr_map_ids, MAPS_MAX); i++) {
		if (is_event_buffer(ids[i]))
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

static u64 cpu_time(int pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : clock__read(clock);
}

static void watch_at(struct reader *reader, int priority)
{
	glob_t threads;

	fs__glob(&threads, "/proc/%d/task/*", reader->pid);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		set_priority((int)strtol(basename(threads.gl_pathv[i]), NULL, 10), priority);
	globfree(&threads);
	reader->priority = priority;
	reader->watched_since = clock__now();
	reader->cpu_time = cpu_time(reader->pid);
}

void readers__add(struct readers *readers, int pid)
{
	struct reader *reader = NULL;

	vec__for_each(&readers->all, known) {
		if (known->pid == pid)
			reader = known;
	}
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
		u64 used = MAX(cpu_time(reader->pid), reader->cpu_time) - reader->cpu_time;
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
