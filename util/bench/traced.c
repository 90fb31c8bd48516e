// SPDX-License-Identifier: GPL-2.0-only
#include "bench/traced.h"

#include "kernel/prog.h"
#include "trace/client.h"
#include "trace/test_runs.h"
#include "vm/mailbox.h"

/* Paths that happen to cost the same show only in further runs, if those take no more than so long. */
#define SPARE_RUNS 16
#define SPARE_TIME 100000

static u64 hook_instructions(const struct trial *trial)
{
	u64 sum = 0;

	for (int shape = 0; shape < NR_HOOK_SHAPES; shape++)
		sum += call_hooks__counts()[shape] * trial->bench->method->hook_costs[shape];
	return sum;
}

static int run_passes(struct trial *trial, u64 passes, struct batch *batch, u64 *hooks)
{
	u64 pass = runner__pass(&trial->prog), packets = passes * pass;
	u64 time = packets * trial->run_time + passes * trial->rewind_time;
	int err = 0;

	packets *= MAX(MIN(SPARE_RUNS / packets, SPARE_TIME / time), 1);
	trial->prog.number = 0;
	for (u64 i = 0; i < packets && !err; i++) {
		u64 before = batch->runs;

		err = trial__run(trial, &trial->prog, 1, batch, 1);
		if (batch->runs > before)
			*hooks += hook_instructions(trial);
	}
	return err;
}

/* Cold passes take the same paths in the program, but not quite in the kernel's lists of free entries. */
static double tolerance(const struct trial *trial, const struct event_result *cost)
{
	return trial->bench_prog->scenario->cold && !trial->drew_random ? cost->value / 1000 : 0;
}

int trial__trace(struct trial *trial, const struct result *result, const struct event_result *cost,
		 u64 passes)
{
	struct test_runs runs = {
		.prog = result->name,
		.scenario = result__scenario_name(result),
		.id = prog__id_of_fd(0, trial->prog.fd),
		.empty_id = prog__id_of_fd(0, trial->empty.fd),
		.figure = cost->value,
		.tolerance = tolerance(trial, cost),
	};
	struct batch batch = {}, empty = {};
	int err = trial__catch_up(trial);

	if (err || !trace__connect())
		return err;
	trace__update_progs(&(struct prog_tracing){ .detail = DETAIL_LINES });

	trace__watch_own_runs(true);
	while (!err && !empty.runs)
		err = trial__run(trial, &trial->empty, 1, &empty, 1);
	if (!err)
		err = run_passes(trial, passes, &batch, &runs.hooks);
	trace__watch_own_runs(false);
	if (err)
		return err;

	runs.runs = batch.runs;
	runs.cost = (double)batch.time - cost->overhead * (double)batch.runs;
	runs.ticked = batch.ticked_runs;
	trace__name_functions();
	json_decref(mailbox__ask(json_pack("[i o]", REQUEST_PROFILE, test_runs__to_json(&runs))));
	return 0;
}
