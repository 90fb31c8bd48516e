/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes of an agent: a shell command that runs in the background until we end it. */
#ifndef SESSION_OVERHEAD_AGENT_H
#define SESSION_OVERHEAD_AGENT_H

#include "base/vec.h"

#define AGENT_GRACE_SECONDS 5

typedef VEC(int) pid_list_t;

/* A zeroed agent is none. */
struct agent {
	const char *command;
	int keeper;    /* a process of ours from which all of the agent's descend */
	int go_fd;     /* a byte here starts the agent; the end of file ends it */
	int end_fd;    /* is readable once all of its processes are gone */
	int output_fd; /* has what it has printed */
	size_t searched;
	int status; /* of the command, once it has ended */
};

/* The keeper waits until agent__start(), so that counters can be opened on it. */
int agent__prepare(struct agent *agent, const char *command);
int agent__start(struct agent *agent);

/* Ends it with SIGTERM. If that takes SIGKILL, it reports so and returns -ETIMEDOUT. */
int agent__stop(struct agent *agent);
void agent__exit(struct agent *agent);

/* Logs it as an error if it has ended, with @when in the message. */
int agent__check(struct agent *agent, const char *when);

bool agent__has_printed(struct agent *agent, const char *text);

/* Shows the end of its output, which should go before an error. */
void agent__show_output(const struct agent *agent);

void agent__list_processes(const struct agent *agent, pid_list_t *pids);

#endif
