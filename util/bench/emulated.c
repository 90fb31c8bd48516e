// SPDX-License-Identifier: GPL-2.0-only
#include "bench/emulated.h"

#include <math.h>

#include "base/log.h"
#include "bench/passes.h"
#include "model/emulated_event.h"
#include "trace/client.h"

/*
 * Most programs cost the same in each pass, which the first runs show. The others get more. Both
 * numbers are halved until the runs, and putting the state back, take no more than so long.
 */
#define FIRST_RUNS	2048
#define FIRST_COLD_RUNS 32
#define FIRST_TIME	40000000
#define ALL_RUNS	RANDOM_BLOCK
#define ALL_TIME	160000000

#define BASE_TRIES 4

/* These are fractions of the figure. */
#define TICK_ERROR	 0.0005
#define WARM_UP_TO_DOUBT 0.01
#define DRIFT_TO_DOUBT	 0.05

struct sampler {
	struct trial *trial;
	struct event_result *cost;
	struct passes passes;
	bool ticked;
};

/* The cost of a program that takes the same path on any packet that the kernel accepts. */
static int fixed_cost(struct trial *trial, struct runner *runner, u64 *cost)
{
	*cost = ~0ULL;
	for (int found = 0; found < BASE_TRIES;) {
		struct batch batch = {};
		int err = trial__run(trial, runner, 1, &batch, 0);

		if (err)
			return err;
		*cost = batch.runs ? MIN(*cost, batch.time) : *cost;
		found += (int)batch.runs;
	}
	return 0;
}

/* Also proves that the guest's clock counts instructions, and that programs are compiled. */
static int find_overhead(struct trial *trial, struct event_result *cost)
{
	u64 empty, known;
	int err = first_of(fixed_cost(trial, &trial->empty, &empty),
			   fixed_cost(trial, &trial->known, &known));

	if (err)
		return err;
	if (known - empty != KNOWN_ADDS)
		return pr_err(
			-EIO,
			"the guest does not count exactly: %d instructions read as %lld" HINT
			"its kernel needs CONFIG_BPF_JIT; try a distribution's, with --kernel",
			KNOWN_ADDS, (s64)(known - empty));
	cost->overhead = (double)empty;
	return 0;
}

static int check_overhead(struct trial *trial, const struct event_result *cost,
			  struct result *result)
{
	u64 empty;
	int err = fixed_cost(trial, &trial->empty, &empty);

	if (!err && (double)empty != cost->overhead)
		doubts__add(
			&result->doubts, DOUBT_OTHER,
			"the kernel's own part of a test run went from %.0f to %llu instructions while %s was measured",
			cost->overhead, empty, result->name);
	return err;
}

/* It takes two to see that they agree. In a cold scenario, the first pass is one of them. */
static u64 passes_for(const struct trial *trial, u64 runs, u64 time)
{
	u64 pass = runner__pass(&trial->prog);

	while (runs > 1 && runs * (trial->run_time + trial->rewind_time / pass) > time)
		runs /= 2;
	return MAX(howmany(runs, pass), trial->bench_prog->scenario->cold ? 1 : 2);
}

static int take_passes(struct sampler *sampler, u64 wanted)
{
	struct trial *trial = sampler->trial;
	u64 pass = runner__pass(&trial->prog);

	for (u64 i = sampler->passes.costs.nr; i < wanted; i++) {
		struct batch batch = {};
		int err = trial__run(trial, &trial->prog, pass, &batch, (double)i / (double)wanted);

		if (err)
			return err;
		sampler->ticked |= batch.ticked_runs;
		passes__add(&sampler->passes, batch.time);
	}
	return 0;
}

/* From the cost of a pass to the net cost of a run. */
static double per_run(const struct sampler *sampler, double pass_cost)
{
	return pass_cost / (double)sampler->trial->first_pass.runs - sampler->cost->overhead;
}

static void check_drift(const struct sampler *sampler, struct result *result)
{
	double early, late;

	if (!passes__find_drift(&sampler->passes, &early, &late))
		return;
	early = per_run(sampler, early);
	late = per_run(sampler, late);
	if (fabs(late - early) > DRIFT_TO_DOUBT * sampler->cost->value)
		doubts__add(
			&result->doubts, DOUBT_DRIFT,
			"the cost of %s moved during the measurement, from %.1f to %.1f instructions a run; --cold puts its state back before each pass",
			result->name, early, late);
}

static void check_first_pass(const struct sampler *sampler, struct result *result)
{
	struct event_result *cost = sampler->cost;
	double margin = WARM_UP_TO_DOUBT * cost->value;

	cost->has_first_pass = true;
	cost->first_pass = MAX(per_run(sampler, (double)sampler->trial->first_pass.time), 0);
	if (cost->first_pass > per_run(sampler, (double)sampler->passes.most) + margin ||
	    cost->first_pass < per_run(sampler, (double)sampler->passes.least) - margin)
		doubts__add(
			&result->doubts, DOUBT_WARM_UP,
			"the first pass of %s over its input cost %.1f instructions a run, and the figure is that of the later ones, %.1f; measure the first with --cold, or get past it with --setup %s",
			result->name, cost->first_pass, cost->value, result->name);
}

/* Cold passes can differ too, by what the kernel's allocator has at hand for a map's new entries. */
static bool passes_differ(const struct sampler *sampler)
{
	const struct trial *trial = sampler->trial;

	return trial->drew_random || sampler->passes.least != sampler->passes.most ||
	       (trial->bench_prog->scenario->cold &&
		trial->first_pass.time != sampler->passes.most);
}

/* Returns by how much the mean could be another if the passes, which do not repeat, had gone on. */
static double find_floor(const struct sampler *sampler)
{
	const struct batch *first = &sampler->trial->first_pass;

	if (sampler->passes.costs.nr == 1)
		return fabs((double)first->time - (double)sampler->passes.most) /
		       (double)first->runs;
	return passes__error(&sampler->passes) / (double)first->runs;
}

/* Where the costs repeat, the mean is over whole periods, and so does not depend on their phase. */
static void settle(struct sampler *sampler, struct result *result)
{
	const struct passes *passes = &sampler->passes;
	const struct trial *trial = sampler->trial;
	size_t nr = passes->costs.nr, period = trial->drew_random ? nr : passes__period(passes);
	bool repeats = 4 * period <= 3 * nr, cold = trial->bench_prog->scenario->cold;
	struct event_result *cost = sampler->cost;

	sampler->trial->figure_passes = repeats ? period : nr;
	samples__add(&cost->samples,
		     per_run(sampler, passes__mean(passes, 0, sampler->trial->figure_passes)));
	event_result__settle(cost, HARDWARE_EVENT(INSTRUCTIONS));
	if (!repeats && !trial->drew_random)
		cost->floor = find_floor(sampler);
	if (!repeats && !trial->drew_random && !cold)
		check_drift(sampler, result);
	if (sampler->ticked) {
		cost->floor = MAX(cost->floor, TICK_ERROR * cost->value);
		pr_warn("runs of %s outlast the guest's timer period, so an estimate of the interrupts is taken off" HINT
			"the figure is good to about 0.05%%",
			result->name);
	}
	if (!cold)
		check_first_pass(sampler, result);
}

static int sample(struct method *method __maybe_unused, struct trial *trial, struct result *result)
{
	const char *event = emulated_events[EMULATED_INSTRUCTIONS].name;
	struct sampler sampler = { trial, .cost = result__add(result, event, "", SOURCE_EMULATED) };
	u64 first_runs = trial->bench_prog->scenario->cold ? FIRST_COLD_RUNS : FIRST_RUNS;
	int err = first_of(find_overhead(trial, sampler.cost),
			   take_passes(&sampler, passes_for(trial, first_runs, FIRST_TIME)));

	if (!err && passes_differ(&sampler))
		err = take_passes(&sampler, passes_for(trial, ALL_RUNS, ALL_TIME));
	err = first_of(err, trial__catch_up(trial), check_overhead(trial, sampler.cost, result));
	if (!err) {
		settle(&sampler, result);
		result->runs = runner__take_verdicts(&trial->prog, &result->verdicts);
		outcomes__add_packets(&trial->outcomes, sampler.cost->overhead,
				      trial->bench->suite->hist, result);
	}
	passes__exit(&sampler.passes);
	return err;
}

static int time_shim(enum shim_shape shape, u64 *time)
{
	static const u8 frame[ETH_ZLEN];
	__close int fd = shims__load_sample(shape);
	int err = MIN(fd, 0);

	*time = ~0ULL;
	for (int i = 0; i < BASE_TRIES && !err; i++) {
		struct run_result run;

		err = test_run__once(prog_type_info__find(BPF_PROG_TYPE_SOCKET_FILTER), fd,
				     &(struct run_input){ frame, sizeof(frame), NULL, ANY_CPU },
				     &run);
		*time = MIN(*time, run.time);
	}
	return err ? pr_err(-EIO,
			    "the guest's kernel cannot run BPF: %s" HINT
			    "try a distribution's, with --kernel",
			    strerror(-err)) :
		     0;
}

int emulated__init(struct emulated *emulated)
{
	u64 *costs = emulated->method.shim_costs, without;
	int err = time_shim(NR_SHIM_SHAPES, &without);

	*emulated = (struct emulated){ { sample, SHIMS_ALL, .ticks = &emulated->ticks },
				       { .period = ticks__period() } };
	if (trace__connect())
		emulated->method.trace = trial__trace;
	for (int shape = 0; shape < NR_SHIM_SHAPES && !err; shape++) {
		err = time_shim(shape, &costs[shape]);
		costs[shape] -= without;
	}
	return err;
}
