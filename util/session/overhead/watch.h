/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows a running agent: its programs, and when it is ready, has caught up, or is gone. */
#ifndef SESSION_OVERHEAD_WATCH_H
#define SESSION_OVERHEAD_WATCH_H

#include "kernel/loads.h"
#include "os/loop.h"
#include "session/overhead/agent.h"

/* A zeroed one watches nothing. All functions log their errors, except -EINTR. */
struct agent_watch {
	struct agent *agent;
	struct loads
		*loads; /* only until it is ready, since that costs it at each context switch */
	pid_list_t
		pids; /* as they were when it got ready: looking again would be work for a tracer */
	VEC(u32) prog_ids;
	VEC(u32) attached_ids; /* of those that were attached when it got ready */
	u32 newest_id;	       /* of all programs before its start */
};

/* Starts an agent that has been prepared, and waits for it to print @text, or to attach. */
int agent_watch__start(struct agent_watch *watch, struct agent *agent, const char *text,
		       long timeout_seconds);
void agent_watch__exit(struct agent_watch *watch);

/* Waits a while for it to finish its work. Returns 1 if it has, and 0 if it is always busy. */
int agent_watch__settle(struct agent_watch *watch);

/* Brings ->prog_ids up to date, and returns how many are new. */
size_t agent_watch__find_progs(struct agent_watch *watch);

/* After that: the id of a program that was attached when it got ready and has gone, or 0. */
u32 agent_watch__find_lost(const struct agent_watch *watch);

/* After it has ended: waits a while for its programs to go, and returns how many stay. */
int agent_watch__count_leftovers(struct agent_watch *watch);

#endif
