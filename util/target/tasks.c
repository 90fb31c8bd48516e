// SPDX-License-Identifier: GPL-2.0-only
#include "target/tasks.h"

#include <limits.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"

static size_t position_of(const struct tasks *tasks, u32 tid)
{
	return vec__bisect(&tasks->threads, thread, (*thread)->id < tid);
}

int tasks__find(const struct tasks *tasks, u32 tid)
{
	size_t at = position_of(tasks, tid);

	return at < tasks->threads.nr && tasks->threads.items[at]->id == tid ? (int)at : -1;
}

void tasks__add_one(struct tasks *tasks, int tid)
{
	__free char *comm = fs__read("/proc/%d/comm", tid);

	if (tasks__find(tasks, tid) < 0)
		*vec__insert(&tasks->threads, position_of(tasks, tid)) =
			subject__new(SUBJECT_THREAD, tid, comm ?: "");
}

/* Adds the threads of the processes that match the glob @pids. */
static void add_threads_of(struct tasks *tasks, const char *pids)
{
	__cleanup(globfree) glob_t paths = {};

	fs__glob(&paths, "/proc/%s/task/[0-9]*", pids);
	for (size_t i = 0; i < paths.gl_pathc; i++)
		tasks__add_one(tasks, (int)strtol(strrchr(paths.gl_pathv[i], '/') + 1, NULL, 10));
}

void tasks__add_all(struct tasks *tasks)
{
	add_threads_of(tasks, "[0-9]*");
}

void tasks__add_process(struct tasks *tasks, int pid)
{
	__free char *name = xasprintf("%d", pid);

	*vec__push(&tasks->pids) = pid;
	add_threads_of(tasks, name);
}

bool tasks__add_new_threads(struct tasks *tasks)
{
	size_t known = tasks->threads.nr;

	vec__for_each(&tasks->pids, pid) {
		__free char *name = xasprintf("%d", *pid);

		add_threads_of(tasks, name);
	}
	return tasks->threads.nr > known;
}

static int add_list(struct tasks *tasks, const char *list, const char *noun,
		    void (*add)(struct tasks *tasks, int id))
{
	if (!list)
		return 0;
	for_each_word(word, list, ", ") {
		u64 id;

		if (!*word)
			continue;
		if (text__to_u64(word, 10, &id) || !id || id > INT_MAX)
			return pr_err(-EINVAL, "'%.64s' is not a %s id", word, noun);
		if (!fs__exists("/proc/%llu", id))
			return pr_err(-ESRCH, "there is no %s %llu" HINT "'ps -eLf' shows them all",
				      noun, id);
		add(tasks, (int)id);
	}
	return tasks->threads.nr ? 0 : pr_err(-EINVAL, "the list of %s ids is empty", noun);
}

int tasks__add_listed(struct tasks *tasks, const char *pids, const char *tids)
{
	return first_of(add_list(tasks, pids, "process", tasks__add_process),
			add_list(tasks, tids, "thread", tasks__add_one));
}

bool tasks__thread_exited(u32 tid)
{
	__free char *stat = fs__read("/proc/%u/stat", tid);
	const char *after_comm = stat ? strrchr(stat, ')') : NULL;

	return !after_comm || text__after(after_comm, ") Z") || text__after(after_comm, ") X");
}

/*
 * A process lives on with its first thread dead as long as it has another.
 * While it is being reaped, it has none at all.
 */
static bool process_exited(int pid)
{
	__free char *status = NULL;

	if (!tasks__thread_exited(pid))
		return false;
	status = fs__read("/proc/%d/status", pid);
	return !status || strstr(status, "\nThreads:\t1\n") || strstr(status, "\nThreads:\t0\n");
}

bool tasks__exited(const struct tasks *tasks)
{
	if (vec__any(&tasks->pids, pid, !process_exited(*pid)))
		return false;
	return !vec__any(&tasks->threads, thread, !tasks__thread_exited((*thread)->id));
}

static u64 to_nsecs(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

/* Fields of /proc/PID/stat. */
#define UTIME  14
#define STIME  15
#define CUTIME 16
#define CSTIME 17

struct task_times tasks__child_times(int pid)
{
	u64 tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	struct rusage usage = {};
	__free char *stat = NULL;
	struct task_times times;
	siginfo_t info;
	char *rest;

	getrusage(RUSAGE_CHILDREN, &usage);
	times = (struct task_times){ to_nsecs(usage.ru_utime), to_nsecs(usage.ru_stime) };
	if (pid && !waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT))
		stat = fs__read("/proc/%d/stat", pid);

	rest = stat ? strrchr(stat, ')') : NULL;
	for (int field = 2; rest && field <= CSTIME; field++) {
		u64 nsecs = strtoull(strsep(&rest, " "), NULL, 10) * tick;

		times.user += field == UTIME || field == CUTIME ? nsecs : 0;
		times.sys += field == STIME || field == CSTIME ? nsecs : 0;
	}
	return times;
}

void tasks__exit(struct tasks *tasks)
{
	vec__free_all(&tasks->threads, subject__put);
	vec__free(&tasks->pids);
}
