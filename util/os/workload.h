/* SPDX-License-Identifier: GPL-2.0-only */
/* A command that runs during a measurement. It is forked early, and execs when told to. */
#ifndef OS_WORKLOAD_H
#define OS_WORKLOAD_H

#include "base/blob.h"
#include "os/loop.h"

/* A zeroed workload is none. */
struct workload {
	char *const *argv;
	int pid;
	int go_fd;    /* a byte here lets it exec; the end of file makes it exit */
	int error_fd; /* gives the errno of a failed exec */
	bool reaped;
	bool quiet; /* its death by a signal is no news: it is a tool of ours, or we have sent it */
	int status; /* once reaped: as a shell reports it, 128+N for signal N */
};

/* The streams of a background child, which is killed when we exit. */
struct workload_io {
	int output;  /* becomes its stdout and stderr */
	int keep[3]; /* fds that it inherits, or 0 */
};

/* Without @io, the child shares our terminal and streams. */
int workload__prepare(struct workload *workload, char *const *argv, const struct workload_io *io);

/* Has @loop report its exit, if there is a workload. */
int workload__watch(const struct workload *workload, struct loop *loop);

/* Both let the child exec. Only workload__start() reports a failure. */
int workload__exec(struct workload *workload);
int workload__start(struct workload *workload);

/* Returns whether it has exited, without waiting. */
bool workload__poll(struct workload *workload);

/*
 * Sends @signal, unless it is 0, to a workload that still runs, and waits for it. One that takes
 * over five seconds is killed.
 */
void workload__stop(struct workload *workload, int signal);

/* Ends a workload that was never started, or that is still running after an error. */
void workload__exit(struct workload *workload);

/* Runs @line with sh, and returns its status or a negative errno. -EINTR is not logged. */
int workload__shell(const char *line);

/* Runs a tool to its end, and collects its output and errors. Returns its status, or an error. */
int workload__capture(const char *const *argv, struct blob *output, size_t limit);

#endif
