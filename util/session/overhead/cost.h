/* SPDX-License-Identifier: GPL-2.0-only */
/* What an agent costs a workload, over all repeats. */
#ifndef SESSION_OVERHEAD_COST_H
#define SESSION_OVERHEAD_COST_H

#include "report/print/printer.h"
#include "results/results.h"

/* The programs of one name. */
struct prog_cost {
	char *name; /* untrusted */
	const char *type;
	double runs, value;
};

/* What the workload has spent more in a kernel function, outside of BPF programs. */
struct func_cost {
	char *name;
	double value;
};

/*
 * One event. Counts are summed over the repeats until overhead__finish(), and are means afterwards.
 * NAN is one that could not be counted.
 */
struct event_cost {
	const struct event_info *event;
	double without, with;
	double programs, agent;
	VEC(struct prog_cost) progs;
	bool has_parts; /* the emulator has counted the next two */
	double agent_in_kernel;
	VEC(struct func_cost) functions;
	struct samples added; /* by repeat */
	double floor;	      /* the least error */
};

struct overhead {
	const char *agent;
	char *workload;
	bool emulated;
	int repeats;
	VEC(struct event_cost) events;
	struct doubts doubts;
};

void event_cost__add_prog(struct event_cost *cost, const struct subject *prog, double runs,
			  double value);
void event_cost__add_function(struct event_cost *cost, const char *name, double value);

static inline double event_cost__added(const struct event_cost *cost)
{
	return cost->with - cost->without;
}

/* What the kernel spends on getting to the programs and back, and all else that has no part. */
static inline double event_cost__hooks(const struct event_cost *cost)
{
	return event_cost__added(cost) - cost->programs - cost->agent;
}

/* Half of the 95% confidence interval of what was added; NAN if that is unknown. */
double event_cost__error(const struct event_cost *cost);

void overhead__finish(struct overhead *overhead);
void overhead__exit(struct overhead *overhead);

/* Prints the doubts, which overhead__finish() has completed. */
void overhead__explain(const struct overhead *overhead);

/* What was added, as the results of one program that has that name. */
void overhead__to_results(const struct overhead *overhead, struct results *results);

int overhead__print(const struct overhead *overhead, struct printer *printer);

#endif
