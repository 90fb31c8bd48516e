/* SPDX-License-Identifier: GPL-2.0-only */
/* A session is one measurement. It owns a target and its counters, and makes reports on demand. */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "counter/counters.h"
#include "report/report.h"

struct session_config {
	struct target_config target;
	struct evlist evlist;
	struct counter_config counter;
	bool no_scale;
	bool knows_hooks; /* the caller shows their cost, or says itself that it is missing */
	bool pauses;	  /* some intervals will be discarded, so each needs the command's times */

	/* Made by session_config__finish(). Reports point to it. */
	struct report_layout layout;
};

/* Call it once, when the events and the target are known. */
int session_config__finish(struct session_config *config);

void session_config__exit(struct session_config *config);

struct session {
	struct session_config *config;
	struct target target;
	struct counters *counters;
	struct readings previous, latest;
	u64 started_at, read_at; /* on CLOCK_MONOTONIC */
	struct task_times times;
	size_t nr_noted; /* of the programs found */
};

/* Finds the target and sets up the counters. @command may be NULL. Close it also on failure. */
int session__open(struct session *session, struct session_config *config,
		  const struct target_command *command);
void session__close(struct session *session);

int session__start(struct session *session);

/* Follows changes of the target. Call it or session__read() once a period, unless that is 0. */
int session__poll(struct session *session);
u64 session__poll_period(const struct session *session);

/*
 * Initialises @report with the finished interval since the previous call, or the start. With
 * @last, counting ends. Exit @report also on failure.
 */
int session__read(struct session *session, struct report *report, bool last);

#endif
