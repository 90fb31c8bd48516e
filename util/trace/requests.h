/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What perf-bpf in the guest (client.c) asks of perf-bpf on the host (observer.c). A request is an
 * array of one of these numbers and its arguments. COSTS is an array by enum emulated_event, and a
 * SYMBOL is [start, size, name]. Both ends are the same program, so a struct is sent as its bytes.
 */
#ifndef TRACE_REQUESTS_H
#define TRACE_REQUESTS_H

#include "format/json.h"
#include "model/emulated_event.h"
#include "model/hist.h"
#include "model/jit.h"

enum request {
	REQUEST_HELLO,	   /* -> [the set of estimates that bench is to make, GHz] */
	REQUEST_LANDMARKS, /* [SYMBOL...] */
	REQUEST_TRACE,	   /* an enum trace_level, and whether our own runs count */
	REQUEST_MODEL,	   /* a command is to have more events than instructions */
	REQUEST_MEASURE,   /* whether runs are measured from now on */
	REQUEST_HIST_BIAS, /* COSTS that histograms are to leave out of each run */

	REQUEST_LOADED,	  /* id, its entry's position or -1, whether it has histograms, its code */
	REQUEST_UNLOADED, /* id */
	REQUEST_RUNS,	  /* [id...] -> a struct traced_runs for each, and its histograms */

	REQUEST_NEW_GROUP, /* inherited, by block -> its number; the next command founds it */
	REQUEST_GROUP,	   /* number -> struct group_costs */

	REQUEST_UNNAMED,   /* two groups, or none for the measured runs -> [address...] */
	REQUEST_NAMES,	   /* [SYMBOL...] */
	REQUEST_MAPS,	   /* a list for map_usages__add_json() */
	REQUEST_FUNCTIONS, /* two groups -> {name: COSTS}, what the second has spent more there */
	REQUEST_PROFILE, /* what bench knows of the measured runs -> the line records that they ran */
	REQUEST_CONTENTION, /* runs since the trace began -> directory__contention() */
	NR_REQUESTS
};

/* A program's runs, with their helpers and tail calls. Callbacks add to the costs alone. */
struct traced_runs {
	u64 runs;
	struct costs costs;
	u64 cold_cycles;    /* the part of its cycles that warmer caches might have saved */
	struct hist *hists; /* by event; NULL unless they are wanted */
};

#define HISTS_SIZE (NR_EMULATED_EVENTS * sizeof(struct hist))

struct group_costs {
	struct costs user, kernel, programs;
	struct costs between_tasks; /* of all runs so far that are in no task's costs */
};

static inline json_t *costs__to_json(const struct costs *costs)
{
	return json__array(event, NR_EMULATED_EVENTS, json__u64(costs->of[event]));
}

static inline struct costs costs__from_json(const json_t *json)
{
	struct costs costs = {};

	for (int event = 0; event < NR_EMULATED_EVENTS; event++)
		costs.of[event] = json__u64_at(json, event);
	return costs;
}

/*
 * code_message.c: a program's code, for REQUEST_LOADED. Without @with_source, a line has only its
 * number and column.
 */
json_t *jit_prog__to_json(const struct jit_prog *prog, bool with_source);

/* It has at least one function, whatever @json holds. */
struct jit_prog *jit_prog__from_json(const json_t *json);

#endif
