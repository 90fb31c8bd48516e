/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What init does in a guest that runs a user's command: it sets up a whole machine, starts
 * perf-bpf's command line as its child, and sends the host what that prints and writes.
 * Each piece is the data [KIND, name, bytes].
 */
#ifndef VM_SUPERVISOR_H
#define VM_SUPERVISOR_H

#include "base/blob.h"

/* So many of the directories above it stand for the host's too. */
#define GUEST_WORKDIR "/parent/parent/parent/parent/workdir"

#define GUEST_RESULTS	  "/results" /* perf-bpf's own files, which all go back */
#define GUEST_MODULES	  "/modules"
#define GUEST_ENVIRONMENT "/environment" /* NAME=VALUE, and a NUL after each */
#define GUEST_PATH	  "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define GUEST_RESULTS_FD  3 /* for what -o or --log-fd gets on the host */

/* The first words of the guest's command line. That of perf-bpf follows them. */
#define SUPERVISOR_NAME "supervisor"
enum {
	SUPERVISOR_ARG_REHEARSAL = 1, /* not empty if it is one; see fetcher.h */
	SUPERVISOR_ARG_MERGED, /* not empty if output and errors go to one place, in their order */
	SUPERVISOR_NR_ARGS
};

enum piece_kind {
	PIECE_STDOUT,
	PIECE_STDERR,
	PIECE_RESULTS,
	PIECE_RESULT_FILE,
	PIECE_NEW_FILE, /* that the command has made in its working directory */
	PIECE_MODULES,	/* the aliases that the kernel has asked for, one a line */
};

/* Returns the exit status of @run, or a negative errno. */
int supervisor__run(int (*run)(int argc, char **argv), int argc, char **argv);

/*
 * In place of that, runs @command until it has ended with 0 or has printed @ready, which may be "".
 * All other processes are then stopped, and the caller has the guest to itself. It reports its errors.
 */
int supervisor__run_first(char **argv, char **command, const char *ready);

/* The host finds it with vm_command__file(). */
void supervisor__send_result(const char *name, const struct blob *contents);

/* Whether this process is that child. */
bool supervisor__is_parent(void);

#endif
