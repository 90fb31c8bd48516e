/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads that -p, -t or --per-thread name. */
#ifndef TARGET_TASKS_H
#define TARGET_TASKS_H

#include "base/vec.h"
#include "model/subject.h"

struct tasks {
	VEC(struct subject *) threads; /* those that existed at the start, sorted by id */
	VEC(int) pids;		       /* given by -p */
};

/* Takes lists of ids, as in "12,13". Either may be NULL. */
int tasks__add_listed(struct tasks *tasks, const char *pids, const char *tids);

void tasks__add_all(struct tasks *tasks);
void tasks__add_one(struct tasks *tasks, int tid);

/* Adds the threads that @pid has now, which are none if it has gone. */
void tasks__add_process(struct tasks *tasks, int pid);

/* Adds those that the processes have started since, and returns whether there were any. */
bool tasks__add_new_threads(struct tasks *tasks);

/* The position of @tid in ->threads, or -1. */
int tasks__find(const struct tasks *tasks, u32 tid);

bool tasks__thread_exited(u32 tid);

/* Whether all of the processes and threads have exited. */
bool tasks__exited(const struct tasks *tasks);

struct task_times {
	u64 user;
	u64 sys;
};

/* The CPU time of all our children that were waited for, and of @pid if it has not been. */
struct task_times tasks__child_times(int pid);

void tasks__exit(struct tasks *tasks);

#endif
