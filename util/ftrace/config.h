/* SPDX-License-Identifier: GPL-2.0-only */
/* What to trace, as the options say. */
#ifndef FTRACE_CONFIG_H
#define FTRACE_CONFIG_H

#include "ftrace/filters.h"

struct graph_opts {
	u64 depth;     /* 0 for any */
	u64 thresh_us; /* 0 for none */
	bool no_sleep;
	bool no_irqs;
};

struct ftrace_config {
	char **command;
	bool system_wide;
	const char *cpus, *pids, *tids;
	bool no_inherit;
	long timeout_ms;
	struct filters filters;
	struct graph_opts graph;
	u64 buffer_kb;	 /* for each CPU; 0 for the default */
	bool needs_self; /* self times or stacks are asked for */
};

/* Parsers of options: --graph-opts adds to a struct graph_opts, and -m sets a u64 in KiB. */
int graph_opts__parse(const char *arg, void *opts);
int buffer_size__parse(const char *arg, void *kb);

#endif
