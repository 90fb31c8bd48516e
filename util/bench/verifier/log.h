/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the verifier's log, piece by piece. Its memory depends on the program, and not on the log. */
#ifndef BENCH_VERIFIER_LOG_H
#define BENCH_VERIFIER_LOG_H

#include "base/vec.h"
#include "model/static_event.h"

/* The bits of a load's log_level, which the kernel's headers do not export. */
#define VERIFIER_LOG_ALL_PATHS 2
#define VERIFIER_LOG_STATS     4
#define VERIFIER_LOG_FIXED     8 /* a full log keeps its start; before Linux 6.4 it always does */

#define VERIFIER_MAX_FUNCS 256

/* A zeroed one has read nothing. */
struct verifier_log {
	VEC(u32) visits; /* by instruction of the linked program */
	u64 nr_visits;
	u32 last_insn;

	char message[400]; /* all that it has said since that instruction; untrusted */

	bool complete; /* it has its last line, which gives ->processed */
	u64 processed;
	VEC(u32) stack_depths; /* of each function that is left in the program */

	bool walking;
	bool explaining; /* it has given its message, and now says the same at length */
	char line[2048]; /* the start of the one that is being read */
	size_t line_len;
};

/* @text may begin and end within a line. */
void verifier_log__read(struct verifier_log *log, const char *text, size_t len);
void verifier_log__exit(struct verifier_log *log);

/*
 * stack.c: the bytes of stack that the deepest chain of calls takes, by the @log of the program's
 * load; or -1 if the kernel does not tell enough.
 */
s64 prog__deepest_stack(int prog_fd, const struct verifier_log *log);

#endif
