/* SPDX-License-Identifier: GPL-2.0-only */
/* Waiting for whatever comes next. Signals arrive here as events, never in a handler. */
#ifndef OS_LOOP_H
#define OS_LOOP_H

#include <poll.h>

#include "base/vec.h"

enum loop_event {
	LOOP_SIGNAL = 1, /* SIGINT, SIGTERM or SIGHUP; see ->signal */
	LOOP_RESIZE,	 /* of the terminal; only with ->wants_resize */
	LOOP_EXITED,	 /* the last of the watched processes */
	LOOP_DEADLINE,
	LOOP_INTERVAL,
	LOOP_POLL,  /* time to look for changes that no fd announces */
	LOOP_INPUT, /* a watched fd is readable */
};

/* Fires at fixed distances from its start, so that lateness never adds up. */
struct loop_timer {
	u64 next;   /* on CLOCK_MONOTONIC; 0 while it is off */
	u64 period; /* 0 to fire once */
};

struct loop {
	struct loop_timer deadline, interval, poll;
	bool wants_resize;
	int signal;
	bool from_terminal; /* the signal went to the whole process group */

	int signal_fd, timer_fd;
	VEC(struct pollfd) fds; /* those two, the processes, then the inputs */
	size_t nr_processes, nr_running;
};

/* Blocks the signals above, so that only a loop sees them, and turns SIGPIPE into EPIPE. */
void signals__hold(void);

/* Returns whether a signal that ends a measurement is pending. */
bool signals__pending(void);

/* Undoes signals__hold() in a child that is about to exec. */
void signals__restore(void);

/* This calls signals__hold() too. Call loop__exit() even after a failure. */
int loop__init(struct loop *loop);
void loop__exit(struct loop *loop);

int loop__watch_process(struct loop *loop, int pid);
void loop__watch_input(struct loop *loop, int fd);
void loop__forget_input(struct loop *loop, int fd);

static inline struct loop_timer loop__every(u64 period, u64 from)
{
	return (struct loop_timer){ period ? from + period : 0, period };
}

/* Returns the signal for a child that outlives the loop, or 0 if the terminal has sent it one. */
int loop__signal_for_child(const struct loop *loop);

/* Returns a negative errno or an enum loop_event. Of several events, the lowest comes first. */
int loop__wait(struct loop *loop);

#endif
