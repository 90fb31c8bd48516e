// SPDX-License-Identifier: GPL-2.0-only
#include "os/loop.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "base/log.h"

enum {
	SIGNAL_SLOT,
	TIMER_SLOT,
	FIRST_PROCESS
};

static struct {
	bool held;
	sigset_t wanted;
	sigset_t original;
	sighandler_t original_pipe;
} signals;

void signals__hold(void)
{
	struct sigaction hangup;

	if (signals.held)
		return;
	signals.held = true;
	sigemptyset(&signals.wanted);
	sigaddset(&signals.wanted, SIGINT);
	sigaddset(&signals.wanted, SIGTERM);
	sigaddset(&signals.wanted, SIGWINCH);
	/* Under nohup it is ignored, but a blocked signal would be queued all the same. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals.wanted, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals.wanted, &signals.original);
	signals.original_pipe = signal(SIGPIPE, SIG_IGN);
	/* If it was ignored, the kernel would reap our children and their statuses with them. */
	signal(SIGCHLD, SIG_DFL);
}

bool signals__pending(void)
{
	sigset_t pending;

	sigpending(&pending);
	sigandset(&pending, &pending, &signals.wanted);
	sigdelset(&pending, SIGWINCH);
	return !sigisemptyset(&pending);
}

void signals__restore(void)
{
	if (!signals.held)
		return;
	signal(SIGPIPE, signals.original_pipe);
	sigprocmask(SIG_SETMASK, &signals.original, NULL);
}

void loop__watch_input(struct loop *loop, int fd)
{
	*vec__push(&loop->fds) = (struct pollfd){ .fd = fd, .events = POLLIN };
}

void loop__forget_input(struct loop *loop, int fd)
{
	vec__for_each(&loop->fds, input) {
		if (input->fd == fd)
			input->fd = -1;
	}
}

int loop__init(struct loop *loop)
{
	signals__hold();
	*loop = (struct loop){};
	loop->signal_fd = signalfd(-1, &signals.wanted, SFD_CLOEXEC);
	loop->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	loop__watch_input(loop, loop->signal_fd);
	loop__watch_input(loop, loop->timer_fd);
	return loop->signal_fd < 0 || loop->timer_fd < 0 ? pr_errno("cannot set up the timers") : 0;
}

void loop__exit(struct loop *loop)
{
	for (size_t i = 0; i < MIN(loop->fds.nr, FIRST_PROCESS + loop->nr_processes); i++)
		close_fd(&loop->fds.items[i].fd);
	vec__free(&loop->fds);
}

int loop__watch_process(struct loop *loop, int pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0)
		return -errno;
	*vec__insert(&loop->fds, FIRST_PROCESS + loop->nr_processes) =
		(struct pollfd){ .fd = fd, .events = POLLIN };
	loop->nr_processes++;
	loop->nr_running++;
	return 0;
}

int loop__signal_for_child(const struct loop *loop)
{
	if (loop->from_terminal)
		return 0;
	return loop->signal ?: SIGTERM;
}

static int arm_timer(const struct loop *loop)
{
	const struct loop_timer *timers[] = { &loop->deadline, &loop->interval, &loop->poll };
	struct itimerspec spec = {};
	u64 first = 0;

	for (size_t i = 0; i < ARRAY_SIZE(timers); i++) {
		if (timers[i]->next && (!first || timers[i]->next < first))
			first = timers[i]->next;
	}
	spec.it_value.tv_sec = (time_t)(first / NSEC_PER_SEC);
	spec.it_value.tv_nsec = (long)(first % NSEC_PER_SEC);
	return timerfd_settime(loop->timer_fd, TFD_TIMER_ABSTIME, &spec, NULL);
}

/* Periods that were missed altogether are passed over. */
static bool fires(struct loop_timer *timer, u64 now)
{
	if (!timer->next || timer->next > now)
		return false;
	if (timer->period)
		timer->next += ((now - timer->next) / timer->period + 1) * timer->period;
	else
		timer->next = 0;
	return true;
}

static int timer_event(struct loop *loop)
{
	u64 now = clock__now();

	if (fires(&loop->deadline, now))
		return LOOP_DEADLINE;
	/* An interval does the work of a poll too. */
	if (fires(&loop->interval, now)) {
		fires(&loop->poll, now);
		return LOOP_INTERVAL;
	}
	return fires(&loop->poll, now) ? LOOP_POLL : 0;
}

static int signal_event(struct loop *loop)
{
	struct signalfd_siginfo info;

	if (!loop->fds.items[SIGNAL_SLOT].revents ||
	    read(loop->signal_fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	if (info.ssi_signo == SIGWINCH)
		return loop->wants_resize ? LOOP_RESIZE : 0;
	loop->signal = (int)info.ssi_signo;
	loop->from_terminal = info.ssi_code == SI_KERNEL;
	return LOOP_SIGNAL;
}

static int exit_event(struct loop *loop)
{
	for (size_t i = 0; i < loop->nr_processes; i++) {
		struct pollfd *process = &loop->fds.items[FIRST_PROCESS + i];

		if (!process->revents)
			continue;
		close_fd(&process->fd);
		if (!--loop->nr_running)
			return LOOP_EXITED;
	}
	return 0;
}

static int input_event(const struct loop *loop)
{
	for (size_t i = FIRST_PROCESS + loop->nr_processes; i < loop->fds.nr; i++) {
		if (loop->fds.items[i].revents)
			return LOOP_INPUT;
	}
	return 0;
}

int loop__wait(struct loop *loop)
{
	int event = 0;

	while (!event) {
		if (arm_timer(loop) || poll(loop->fds.items, loop->fds.nr, -1) < 0) {
			if (errno != EINTR)
				return pr_errno("cannot wait for the timers");
			continue;
		}
		event = first_of(signal_event(loop), exit_event(loop), timer_event(loop),
				 input_event(loop));
	}
	return event;
}
