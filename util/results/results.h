/* SPDX-License-Identifier: GPL-2.0-only */
/* What a run of each program costs: the one model of results that are live, saved or compared. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "base/keymap.h"
#include "format/json.h"
#include "model/retvals.h"
#include "model/rules.h"
#include "profile/profile.h"
#include "report/report.h"
#include "results/kernels/refusals.h"
#include "results/packets.h"
#include "results/stats.h"

#define RESULTS_MAX_PROGS   10000
#define RESULTS_MAX_EVENTS  1024
#define RESULTS_MAX_SAMPLES 10000

#define RESULTS_TOTAL	  "total"
#define RESULTS_RUN_COUNT "run_cnt"

/* One event of one program. Its numbers are per run, except those of the total and of run_cnt. */
struct event_result {
	char *event;
	char *unit;
	enum source source;
	enum row_state state;
	double value;	 /* the median of the samples, and never below 0 */
	double overhead; /* what was subtracted from it */
	double floor;	 /* a change that is smaller can come from that subtraction alone */
	bool exact;	 /* another measurement would give the same */
	bool estimated;	 /* by the model of --emulate, which ENV_MODEL names */
	bool unsettled;	 /* an estimate that is not of the steady state */
	struct samples samples;
	struct samples reference_time; /* for a time: that of a fixed program, beside each sample */
	double load; /* for a test run: the share of the other CPUs that was busy, from 0 to 1 */
	bool has_first_pass;
	double first_pass; /* the mean over the first pass of the input, on fresh state */
};

/* One scenario of a suite. Its texts are untrusted, but UTF-8. */
struct scenario_record {
	char *name;
	char *input, *state; /* as ENV_INPUT and ENV_STATE; NULL where they are not known */
	struct rules rules;  /* those of the suite */
};

struct code_size {
	char *prog; /* untrusted */
	u32 insns;
};

struct result {
	char *name;				/* untrusted, but UTF-8 */
	const struct scenario_record *scenario; /* NULL without a suite */
	u32 id;					/* not saved */
	u64 runs;
	struct retvals verdicts;
	VEC(struct event_result) events;
	struct doubts doubts;
	struct packet_costs packets; /* in the unit of the first event */
	bool has_contention;
	double contention; /* the transfers in a run, on two CPUs, of lines that all CPUs would write */
	json_t *output;		    /* see output/digest.h; may be NULL */
	VEC(struct code_size) code; /* bench --emulate: with its tail calls */
};

static inline const char *result__scenario_name(const struct result *result)
{
	return result->scenario ? result->scenario->name : NULL;
}

/* Whether --prog and --scenario choose it. */
bool result__is_wanted(const struct result *result, const struct rules *rules);

enum environment_key {
	ENV_VERSION,
	ENV_ARCH,
	ENV_KERNEL,
	ENV_CPU,
	ENV_SOURCE,
	ENV_COUNTS, /* "net" or "raw" */
	ENV_INPUT,
	ENV_STATE,  /* of variables and maps, at the start */
	ENV_EVENTS, /* those that -e has chosen for a suite */
	ENV_MODEL,  /* of estimates: the machine's description, and the model's version */
	NR_ENV_KEYS
};

extern const char *const environment_keys[NR_ENV_KEYS];

/* Zeroed results are empty. */
struct results {
	char *environment[NR_ENV_KEYS]; /* NULL where it is not known */
	VEC(struct result) progs;
	struct result
		total; /* stat --emulate: sums over all runs of all programs; else it has no name */
	VEC(struct scenario_record *) scenarios;
	struct keymap prog_index, scenario_index;
	struct profiles profiles;
	refusals_t refusals;
	json_t *inventory;    /* see inventory/inventory.h; may be NULL */
	struct results *next; /* those of another kernel; see kernels/list.h */
};

#define results__for_each_kernel(results, kernel) \
	for (typeof(*(results)) *kernel = (results); kernel; kernel = kernel->next)

void results__exit(struct results *results);
void results__describe(struct results *results, enum environment_key key, const char *text);

/* Records our version, and the architecture, kernel and CPU that we run on. */
void results__describe_machine(struct results *results);

/* Returns the record of this name, which it adds if need be; or NULL if @name is. */
struct scenario_record *results__scenario(struct results *results, const char *name);

/* Adding an item may move the earlier ones. @scenario is NULL without a suite. */
struct result *results__add_in(struct results *results, const char *scenario, const char *name);

static inline struct result *results__add(struct results *results, const char *name)
{
	return results__add_in(results, NULL, name);
}

struct event_result *result__add(struct result *result, const char *event, const char *unit,
				 enum source source);

/* Moves the events of @from that @result lacks. That may be NULL. */
void result__take_estimates(struct result *result, struct result *from);

/* Moves each ->output of @from to the result of the same program. */
void results__take_outputs(struct results *results, struct results *from);

/* For a measurement that has failed. No result may be added after it. */
void results__drop_last(struct results *results);

/* These accept NULL as their first argument, and then find nothing. */
struct scenario_record *results__find_scenario(const struct results *results, const char *name);
struct result *results__find_in(const struct results *results, const char *scenario,
				const char *name);
struct event_result *result__find(const struct result *result, const char *event);

static inline struct result *results__find(const struct results *results, const char *name)
{
	return results__find_in(results, NULL, name);
}

static inline bool is_counted(const struct event_result *cost)
{
	return cost && cost->state == ROW_COUNTED;
}

/* Sets the state, value and exactness from the samples. @id is the event's EVENT_ID(). */
void event_result__settle(struct event_result *cost, u64 id);

/* These return how far the value may be off, the second as a percentage of it. */
double event_result__spread(const struct event_result *cost);
double event_result__spread_percent(const struct event_result *cost);

#endif
