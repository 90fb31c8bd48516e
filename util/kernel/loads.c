// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel announces a program in a perf ring before bpf() returns, but does not wait for its
 * reader. So each CPU has a real-time thread, which the announcement wakes and which takes the CPU
 * from the loader. It stops the loader with ptrace: unlike SIGSTOP, no parent sees that, and it
 * ends if we are killed.
 */
#include "kernel/loads.h"

#include <bpf/libbpf.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/privilege.h"
#include "base/vec.h"
#include "kernel/prog.h"
#include "kernel/ring.h"
#include "os/affinity.h"

/* A loader may be a reader that kernel/readers.c has raised. */
#define LISTENER_PRIORITY 3

#define RING_SIZE  (16UL * 1024)
#define STACK_SIZE (256UL * 1024)

struct listener {
	struct loads *loads;
	int cpu;
	struct perf_ring ring;
	int resumes[2]; /* a pipe of the tids to let go; 0 stops the thread */
	pthread_t thread;
};

struct announcement {
	struct load load;
	struct listener *listener;
	int paused_tid; /* or 0 */
};

struct loads {
	int pid;
	int announcements[2]; /* a pipe */
	sem_t started;
	VEC(struct listener *) listeners;
	VEC(struct announcement) taken;
};

static void announce(struct listener *listener, const struct bpf_record *record)
{
	struct announcement news = { { record->id, (int)record->pid, -1, false }, listener, 0 };

	/* A loader that has a debugger goes on, and only its program is held. */
	if (!ptrace(PTRACE_SEIZE, record->tid, 0, 0) &&
	    !ptrace(PTRACE_INTERRUPT, record->tid, 0, 0))
		news.paused_tid = (int)record->tid;
	else
		news.load.unpaused = errno == EPERM;
	news.load.fd = prog__open(record->id);
	if (write(listener->loads->announcements[1], &news, sizeof(news)) < 0)
		close_fd(&news.load.fd);
}

static void read_ring(struct listener *listener)
{
	const struct bpf_record *record;

	while ((record = (const void *)perf_ring__peek(&listener->ring))) {
		if (record->header.type == PERF_RECORD_BPF_EVENT &&
		    record->type == PERF_BPF_EVENT_PROG_LOAD)
			announce(listener, record);
		perf_ring__consume(&listener->ring, &record->header);
	}
}

/* A loader that was killed meanwhile is handed to its parent, unless we are that. */
static void let_go(int tid, int our_child)
{
	siginfo_t info = {};

	if (waitid(P_PID, tid, &info, WEXITED | WSTOPPED | WNOWAIT | __WALL))
		return;
	if (info.si_code == CLD_TRAPPED) /* for our interrupt, or for a signal that came first */
		ptrace(PTRACE_DETACH, tid, 0, (long)(info.si_status >> 8 ? 0 : info.si_status));
	else if (tid != our_child)
		waitid(P_PID, tid, &info, WEXITED | WNOHANG | __WALL);
}

/* Without leave to use the CPU or the priority, it still wins the race against most loaders. */
static void *listen_on_cpu(void *arg)
{
	struct listener *listener = arg;
	struct pollfd fds[] = { { listener->ring.fd, POLLIN, 0 },
				{ listener->resumes[0], POLLIN, 0 } };
	__cleanup(affinity__restore) struct affinity affinity = {};
	int tid;

	affinity__pin(&affinity, listener->cpu);
	sched_setscheduler(0, SCHED_FIFO,
			   &(struct sched_param){ .sched_priority = LISTENER_PRIORITY });
	sem_post(&listener->loads->started);

	for (;;) {
		poll(fds, ARRAY_SIZE(fds), -1);
		read_ring(listener);
		if (fds[0].revents & POLLHUP)
			fds[0].fd = -1;
		if (!fds[1].revents)
			continue;
		if (read(fds[1].fd, &tid, sizeof(tid)) != sizeof(tid) || !tid)
			return NULL;
		let_go(tid, listener->loads->pid);
	}
}

static int open_ring(struct listener *listener)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID,
		.sample_id_all = 1,
		.inherit = 1,
		.bpf_event = 1,
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, listener->loads->pid, listener->cpu, -1,
			      PERF_FLAG_FD_CLOEXEC);
	int err = fd < 0 ? -errno : perf_ring__open(&listener->ring, fd, RING_SIZE);

	if (err)
		return err;
	return pipe2(listener->resumes, O_CLOEXEC) ? -errno : 0;
}

static int add_listener(struct loads *loads, int cpu)
{
	struct listener *listener = xcalloc(1, sizeof(*listener));
	pthread_attr_t attr;
	int err;

	*listener = (struct listener){ loads, cpu, .resumes = { -1, -1 } };
	*vec__push(&loads->listeners) = listener;
	err = open_ring(listener);
	if (err)
		return err == -ENODEV ? 0 : err;
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	err = -pthread_create(&listener->thread, &attr, listen_on_cpu, listener);
	pthread_attr_destroy(&attr);
	if (err)
		close_fd(&listener->resumes[1]);
	else
		sem_wait(&loads->started);
	return err;
}

int loads__watch(struct loads **result, int pid)
{
	struct loads *loads = *result = xcalloc(1, sizeof(*loads));
	int nr_cpus = libbpf_num_possible_cpus(), err;

	/* Each possible CPU takes three fds. */
	privilege__raise_fd_limit();
	*loads = (struct loads){ pid, .announcements = { -1, -1 } };
	sem_init(&loads->started, 0, 0);
	err = pipe2(loads->announcements, O_CLOEXEC | O_NONBLOCK) ? -errno : MIN(nr_cpus, 0);
	for (int cpu = 0; cpu < nr_cpus && !err; cpu++)
		err = add_listener(loads, cpu);
	if (err)
		loads__free(take_ptr(*result));
	return err;
}

int loads__fd(const struct loads *loads)
{
	return loads->announcements[0];
}

const struct load *loads__next(struct loads *loads)
{
	struct announcement news;

	if (read(loads__fd(loads), &news, sizeof(news)) != sizeof(news))
		return NULL;
	*vec__push(&loads->taken) = news;
	return &loads->taken.items[loads->taken.nr - 1].load;
}

static void send_tid(const struct listener *listener, int tid)
{
	if (listener->resumes[1] >= 0 && write(listener->resumes[1], &tid, sizeof(tid)) < 0)
		pr_debug("cannot resume a loader: %m");
}

void loads__resume(struct loads *loads)
{
	vec__for_each(&loads->taken, news) {
		close_fd(&news->load.fd);
		if (news->paused_tid)
			send_tid(news->listener, news->paused_tid);
	}
	loads->taken.nr = 0;
}

/* The kernel lets a thread's tracees go when it exits. */
void loads__stop(struct loads *loads)
{
	vec__for_each(&loads->listeners, at) {
		struct listener *listener = *at;

		send_tid(listener, 0);
		if (listener->resumes[1] >= 0)
			pthread_join(listener->thread, NULL);
		close_fd(&listener->resumes[0]);
		close_fd(&listener->resumes[1]);
		perf_ring__close(&listener->ring);
	}
}

void loads__free(struct loads *loads)
{
	if (!loads)
		return;
	loads__stop(loads);
	while (loads__next(loads))
		;
	loads__resume(loads);
	vec__free_all(&loads->listeners, free);
	vec__free(&loads->taken);
	close_fd(&loads->announcements[0]);
	close_fd(&loads->announcements[1]);
	free(loads);
}
