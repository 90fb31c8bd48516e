/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a workload without and with an agent, and counts what that adds. */
#ifndef SESSION_OVERHEAD_COMPARE_H
#define SESSION_OVERHEAD_COMPARE_H

#include "session/overhead/cost.h"
#include "session/session.h"

struct overhead_config {
	const char *agent;
	const char *ready; /* may be NULL */
	long ready_timeout;
	char *const *workload;
	long repeat;

	/* Each has the same events. */
	struct session_config of_workload, of_agent, of_progs;
	bool traced;	   /* the emulator counts some of them */
	bool needs_probes; /* for others of the programs, which then get a run of their own */
};

/* Appends the events of @text, which are the @defaults if the user has not named them. */
int overhead_config__add_events(struct overhead_config *config, const char *text, bool defaults);

/* Call it once, after that. */
int overhead_config__finish(struct overhead_config *config, bool emulated);
void overhead_config__exit(struct overhead_config *config);

/* @overhead has the repeats that were whole, also after an error. Exit it in any case. */
int overhead__measure(struct overhead *overhead, struct overhead_config *config);

#endif
