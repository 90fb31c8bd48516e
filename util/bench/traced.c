// SPDX-License-Identifier: GPL-2.0-only
/*
 * In the guest: runs a program further while the host traces it, for its estimates and its profile.
 *
 * The model starts with empty caches. So the program is run in windows, each twice as long as the one
 * before, until two of them cost the same and nothing is missed for being new. One more window then
 * gives the estimates and the profile.
 */
#include "bench/emulated.h"

#include <math.h>

#include "base/log.h"
#include "bench/load/uses.h"
#include "kernel/prog.h"
#include "trace/client.h"
#include "trace/test_runs.h"
#include "vm/mailbox.h"

/* Paths that happen to cost the same show only in further runs, if those take no more than so long. */
#define SPARE_RUNS 16
#define SPARE_TIME 100000

/* The cycles of a window that has so many runs, or takes so long, are no matter of chance. */
#define LONG_RUNS 2048
#define LONG_TIME 10000000

/* No window of the warm-up starts after so many of the guest's instructions, ours included. */
#define WARM_UP_TIME 600000000

/* Among so many, the one move of a line to its only user is no share to speak of. */
#define CONTENTION_RUNS 128

/* These are fractions of a figure. */
#define SETTLED	    0.02
#define PATH_CHANGE 0.05

struct window {
	struct batch batch;
	u64 shims;		   /* the instructions that bench has inserted */
	struct traced_runs traced; /* of this window alone */
};

static u64 shim_instructions(const struct trial *trial)
{
	u64 sum = 0;

	for (int shape = 0; shape < NR_SHIM_SHAPES; shape++)
		sum += shims__counts()[shape] * trial->bench->method->shim_costs[shape];
	return sum;
}

/* It goes on past @packets until the kernel has taken one. */
static int run_window(struct trial *trial, struct runner *runner, u64 packets,
		      struct window *window)
{
	u32 id = prog__id_of_fd(0, runner->fd);
	struct traced_runs before;
	int err = 0;

	*window = (struct window){};
	trace__read_progs(&id, 1, &before);
	for (u64 done = 0; !err && (done < packets || !window->batch.runs); done++) {
		u64 runs = window->batch.runs;

		err = trial__step(trial, runner, &window->batch, done);
		if (window->batch.runs > runs)
			window->shims += shim_instructions(trial);
	}
	trace__read_progs(&id, 1, &window->traced);
	window->traced.runs -= before.runs;
	window->traced.cold_cycles -= before.cold_cycles;
	costs__subtract(&window->traced.costs, &before.costs);
	return err;
}

static double per_run(const struct window *window, enum emulated_event event)
{
	return (double)window->traced.costs.of[event] / (double)MAX(window->traced.runs, 1);
}

static bool is_warm(const struct window *window)
{
	return (double)window->traced.cold_cycles <=
	       SETTLED * (double)window->traced.costs.of[EMULATED_CYCLES];
}

static bool is_long(const struct trial *trial, u64 packets)
{
	return packets >= LONG_RUNS || packets * trial->run_time >= LONG_TIME;
}

/* The profile adds up to the figure if it has the same passes, or a multiple of them. */
static u64 shortest_window(const struct trial *trial)
{
	u64 passes = trial->figure_passes, packets = passes * runner__pass(&trial->prog);
	u64 time = packets * trial->run_time + passes * trial->rewind_time;

	return packets * MAX(MIN(SPARE_RUNS / packets, SPARE_TIME / time), 1);
}

/* The warm-up needs no more passes than make a window long. */
static u64 first_window(const struct trial *trial, u64 packets)
{
	while (packets % (2 * runner__pass(&trial->prog)) == 0 && is_long(trial, packets / 2))
		packets /= 2;
	return packets;
}

/* Sets @packets to the length that the last window needs. */
static int warm_up(struct trial *trial, u64 *packets)
{
	u64 end = clock__now() + WARM_UP_TIME;
	double cycles = -1;

	/* The last window is to have other random numbers, or it would find all that they lead to. */
	trial->prog.number = roundup(*packets, RANDOM_BLOCK);
	for (u64 length = first_window(trial, *packets);; length *= 2) {
		double before = cycles, margin = is_long(trial, length) ? SETTLED : 0;
		struct window window;
		int err = run_window(trial, &trial->prog, length, &window);

		cycles = per_run(&window, EMULATED_CYCLES);
		if (err || clock__now() >= end)
			return err;
		if (is_warm(&window) &&
		    (fabs(cycles - before) <= margin * cycles || length >= 4 * LONG_RUNS))
			return 0;
		if (!is_long(trial, *packets))
			*packets = length;
	}
}

static void add_estimate(struct result *result, const char *event, const char *unit, double gross,
			 double overhead, bool settled)
{
	struct event_result *cost = result__add(result, event, unit, SOURCE_EMULATED);

	samples__add(&cost->samples, gross - overhead);
	event_result__settle(cost, HARDWARE_EVENT(INSTRUCTIONS));
	cost->overhead = overhead;
	cost->estimated = true;
	cost->unsettled = !settled;
}

static void add_transfers(struct result *result, double transfers)
{
	struct event_result *cost = result__add(
		result, emulated_events[EMULATED_CACHE_TRANSFERS].name, "", SOURCE_EMULATED);

	samples__add(&cost->samples, transfers);
	event_result__settle(cost, HARDWARE_EVENT(INSTRUCTIONS));
}

static void add_estimates(struct result *result, const struct window *window,
			  const struct window *empty, bool settled)
{
	const struct trace_setup *setup = trace__setup();

	for (int event = 0; event < NR_EMULATED_EVENTS; event++) {
		if (setup->estimates & 1U << event && emulated_event__is_estimate(event))
			add_estimate(result, emulated_events[event].name, "",
				     per_run(window, event), per_run(empty, event), settled);
	}
	if (setup->estimates & 1U << EMULATED_CACHE_TRANSFERS)
		add_transfers(result, per_run(window, EMULATED_CACHE_TRANSFERS));
	if (setup->estimates & ESTIMATED_TIME)
		add_estimate(result, "run_time", "ns",
			     per_run(window, EMULATED_CYCLES) / setup->ghz,
			     per_run(empty, EMULATED_CYCLES) / setup->ghz, settled);
}

/* Returns whether the window is of the steady state, and says so if it is not. */
static bool check_window(const struct window *window, const struct test_runs *runs)
{
	double cost = runs->cost / (double)runs->runs;
	const char *colon = runs->scenario ? ": " : "";

	if (!is_warm(window)) {
		pr_warn("%s%sthe misses of %s have not settled: up to %.0f%% of its cycles go to lines that it had not touched before" HINT
			"its estimates may be too high by that much; an input that reaches fewer entries settles sooner",
			runs->scenario ?: "", colon, runs->prog,
			100 * (double)window->traced.cold_cycles /
				(double)window->traced.costs.of[EMULATED_CYCLES]);
		return false;
	}
	if (fabs(cost - runs->figure) <= MAX(PATH_CHANGE * runs->figure, 1))
		return true;
	pr_warn("%s%sthe cost of %s has not settled: its estimates are of later runs, which take %.1f instructions and not %.1f" HINT
		"--cold puts its state back before each pass",
		runs->scenario ?: "", colon, runs->prog, cost, runs->figure);
	return false;
}

/* The program's window comes last, so that the maps stay as it leaves them. */
static int run_traced(struct trial *trial, struct window *window, struct window *empty)
{
	u64 packets = shortest_window(trial);
	int err = trace__setup()->estimates ? warm_up(trial, &packets) : 0;

	if (err)
		return err;
	trace__measure(true);
	trial->prog.number = 0;
	/* The first run of the empty program brings its code in. */
	return first_of(run_window(trial, &trial->empty, 1, empty),
			run_window(trial, &trial->empty, 1, empty),
			run_window(trial, &trial->prog, packets, window));
}

/* Cold passes take the same paths in the program, but not quite in the kernel's lists of free entries. */
static double tolerance(const struct trial *trial, const struct event_result *cost)
{
	return trial->bench_prog->scenario->cold && !trial->drew_random ? cost->value / 1000 : 0;
}

/* Where the runs were on one CPU and have written to a shared map, it is left to bench/contention.c. */
static void note_contention(const struct suite *suite, const struct window *window,
			    struct result *result)
{
	bool is_spread = suite->placement.spread > 1;
	bool may_share = suite->is_outline || uses__wrote_shared_map();

	result->has_contention = suite->outputs && (is_spread || !may_share);
	result->contention = is_spread ? per_run(window, EMULATED_CACHE_TRANSFERS) : 0;
}

int trial__trace(struct trial *trial, struct result *result)
{
	const struct event_result *cost = result__find(result,
						       emulated_events[EMULATED_INSTRUCTIONS].name);
	struct test_runs runs = {
		.prog = result->name,
		.scenario = result__scenario_name(result),
		.id = prog__id_of_fd(0, trial->prog.fd),
		.empty_id = prog__id_of_fd(0, trial->empty.fd),
		.figure = cost->value,
		.tolerance = tolerance(trial, cost),
	};
	json_auto_t *records = NULL;
	struct window window, empty;
	int err;

	trace__update_progs(&(struct prog_tracing){
		.detail = trial->bench->suite->is_outline ? DETAIL_SOURCE : DETAIL_LINES,
		.joins_extensions = true,
	});
	trace__watch_own_runs(true);
	err = run_traced(trial, &window, &empty);
	trace__watch_own_runs(false);
	if (err)
		return err;

	runs.runs = window.batch.runs;
	runs.shims = window.shims;
	runs.cost = (double)window.batch.time - cost->overhead * (double)runs.runs;
	runs.ticked = window.batch.ticked_runs;
	if (trace__setup()->estimates && window.traced.runs && empty.traced.runs)
		add_estimates(result, &window, &empty, check_window(&window, &runs));
	trace__name_functions();
	records = mailbox__ask(json_pack("[i o]", REQUEST_PROFILE, test_runs__to_json(&runs)));
	uses__observe(records);
	note_contention(trial->bench->suite, &window, result);
	return 0;
}

int trial__count_contention(struct method *method __maybe_unused, struct trial *trial,
			    struct result *result)
{
	u64 runs = roundup(CONTENTION_RUNS, runner__pass(&trial->prog));
	json_auto_t *transfers = NULL;
	struct batch batch = {};
	int err;

	trace__update_progs(&(struct prog_tracing){ .detail = DETAIL_LINES });
	trace__watch_own_runs(true);
	err = trial__run(trial, &trial->prog, runs, &batch, 1);
	trace__watch_own_runs(false);
	transfers = mailbox__ask(json_pack("[i o]", REQUEST_CONTENTION, json__u64(batch.runs)));
	result->has_contention = transfers;
	result->contention = json_number_value(transfers) / (double)MAX(batch.runs, 1);
	return err;
}
