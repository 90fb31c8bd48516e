// SPDX-License-Identifier: GPL-2.0-only
#include "bench/traced.h"

#include <math.h>

#include "base/log.h"
#include "trace/object_code.h"
#include "kernel/ksyms.h"
#include "kernel/lineinfo.h"
#include "vm/init.h"

/* These are instructions. The host takes about two seconds to trace a million. */
#define BUDGET	       48000000
#define PARTIAL_BUDGET 5000000 /* if the runs behind the figure cannot all be traced anyway */
#define SPARE_BUDGET   100000  /* for runs beyond those that are needed */
#define AROUND_A_RUN   5000

#define MIN_RUNS    4
#define CHECK_EVERY 64

struct traced {
	struct batch batch;
	u64 packets; /* that were tried */
	u64 hooks;   /* the instructions that have been taken off the time */
};

/* The host sees this function's address in the trace, and keeps the run that came last before it. */
static __attribute__((noinline)) void keep_last_run(void)
{
	asm volatile("");
}

static int run_one(struct trial *trial, struct runner *runner, struct traced *traced)
{
	u64 before = traced->batch.runs;
	int err = trial__run(trial, runner, 1, &traced->batch, 1);

	traced->packets++;
	if (traced->batch.runs == before)
		return err;
	keep_last_run();
	for (int shape = 0; shape < NR_HOOK_SHAPES; shape++)
		traced->hooks += call_hooks__counts()[shape] *
				 trial->bench->method->hook_costs[shape];
	return err;
}

static u64 budget_for(const struct trial *trial, const struct result *result,
		      const struct event_result *cost)
{
	u64 runs = trial->drew_random ? result->runs : runner__pass(&trial->prog);

	return cost->floor || runs * (trial->run_time + AROUND_A_RUN) > BUDGET ? PARTIAL_BUDGET :
										 BUDGET;
}

/*
 * Makes whole passes until their mean is the program's figure, which takes in a path that is rare.
 * A few more are cheap, and may show paths that only happen to cost the same.
 */
static int run_passes(struct trial *trial, const struct result *result,
		      const struct event_result *cost, struct traced *traced)
{
	u64 start = clock__read(CLOCK_PROCESS_CPUTIME_ID), pass = runner__pass(&trial->prog);
	u64 budget = budget_for(trial, result, cost);
	const struct batch *batch = &traced->batch;

	trial->prog.number = 0;
	for (;;) {
		int err = run_one(trial, &trial->prog, traced);
		double mean = (double)batch->time / (double)MAX(batch->runs, 1) - cost->overhead;
		bool whole = traced->packets % pass == 0, equal = fabs(mean - cost->value) < 1e-6;
		u64 spent;

		if (err || (whole && (batch->runs >= result->runs || batch->ticked_runs ||
				      (equal && batch->runs >= MIN_RUNS))))
			return err;
		if (!(whole && (equal || trial->rewind_time)) && traced->packets % CHECK_EVERY &&
		    trial->run_time < SPARE_BUDGET)
			continue;
		spent = clock__read(CLOCK_PROCESS_CPUTIME_ID) - start + trial->rewind_time;
		if (batch->runs && spent > (whole && equal ? SPARE_BUDGET : budget) &&
		    (whole || pass * (trial->run_time + AROUND_A_RUN) > BUDGET))
			return 0;
	}
}

/* Cold passes take the same paths in the program, but not quite in the kernel's lists of free entries. */
static double tolerance(const struct trial *trial, const struct event_result *cost)
{
	return trial->bench_prog->scenario->cold && !trial->drew_random ? cost->value / 1000 : 0;
}

static json_t *address_to_json(u64 address)
{
	return json_integer((json_int_t)address);
}

/* Most records are of the next instruction on the same line, and only their distance is sent. */
static json_t *func_to_json(const struct jit_func *func)
{
	json_t *lines = json_array(), *calls = json_array();
	const struct jit_line *last = &(struct jit_line){ .start = func->start };

	vec__for_each(&func->lines, line) {
		json_int_t distance = (json_int_t)(line->start - last->start);
		bool plain = line->source.number && line->source.number == last->source.number &&
			     line->column == ((last->column + 1) & COLUMN_MASK) &&
			     !line->inlined_map && !line->tail_call;

		json_array_append_new(
			lines,
			plain ? json_integer(distance) :
				json_pack("[I i i o* o*]", distance, line->source.number,
					  line->column,
					  line->inlined_map ? json__text(line->inlined_map) : NULL,
					  line->tail_call ? json_true() : NULL));
		last = line;
	}
	vec__for_each(&func->calls, call)
		json_array_append_new(calls, json_pack("[i i o]", (int)(call->start - func->start),
						       (int)(call->end - func->start),
						       json__text(call->map)));
	return json_pack("[o o o o o]", json__text(func->name), address_to_json(func->start),
			 address_to_json(func->end), lines, calls);
}

static json_t *prog_to_json(struct jit_prog *prog)
{
	json_t *funcs = json_array();

	lineinfo__describe(prog);
	vec__for_each(&prog->funcs, func)
		json_array_append_new(funcs, func_to_json(func));
	return json_pack("[o o? b o]", json__text(prog->name),
			 prog->ringbuf ? json__text(prog->ringbuf) : NULL, prog->has_hidden_lookups,
			 funcs);
}

static void read_progs(struct jit_progs *progs)
{
	for (u32 id = 0; !prog__next_id(&id);) {
		__cleanup(prog__free_p) struct prog *prog = NULL;
		struct jit_prog *jit = prog__new(id, &prog) ?
					       NULL :
					       lineinfo__read(id, prog->subject->name);

		if (jit)
			jit_progs__add(progs, jit);
	}
}

/* @ranges has the distance to the start of each range, and then its length. */
static json_t *describe_code(const struct jit_progs *progs, const json_t *ranges)
{
	static struct ksyms ksyms;
	json_t *symbols = json_array(), *described = json_array();
	u64 end = 0, at = 0;

	if (!ksyms.skel && !ksyms.list.nr)
		ksyms__open(&ksyms);
	for (size_t i = 0; i < json_array_size(ranges); i += 2) {
		end += json_integer_value(json_array_get(ranges, i));
		at = MAX(at, end);
		end += json_integer_value(json_array_get(ranges, i + 1));
		while (at < end) {
			struct jit_func *func = jit_progs__func(progs, at);
			struct ksym symbol = {};
			__free char *name = func ? NULL : ksyms__find(&ksyms, at, &symbol);

			if (func && !func->prog->described)
				json_array_append_new(described, prog_to_json(func->prog));
			/* The kernel gives a program's name for the address just past its end too. */
			if (name && at < symbol.end)
				json_array_append_new(
					symbols, json_pack("[o i o]", address_to_json(symbol.start),
							   (int)(symbol.end - symbol.start),
							   json__text(name)));
			at = func ? func->end : MAX(symbol.end, at + 1);
		}
	}
	return json_pack("{ss so so}", "trace", "code", "symbols", symbols, "programs", described);
}

static const struct jit_func *main_func(const struct jit_progs *progs, int fd)
{
	const struct jit_prog *prog = jit_progs__find(progs, prog__id_of_fd(0, fd));

	return prog && prog->funcs.nr && prog->funcs.items[0].start ? prog->funcs.items : NULL;
}

int trial__trace(struct trial *trial, const struct result *result, const struct event_result *cost)
{
	__cleanup(jit_progs__exit) struct jit_progs progs = {};
	const struct jit_func *func, *empty;
	json_auto_t *ranges = NULL;
	struct traced traced = {}, reference = {};
	int err = trial__catch_up(trial);

	if (err)
		return err;
	read_progs(&progs);
	func = main_func(&progs, trial->prog.fd);
	empty = main_func(&progs, trial->empty.fd);
	if (!func || !empty)
		return pr_err(-EIO,
			      "the guest's kernel does not tell where the code of %s is" HINT
			      "it needs CONFIG_KALLSYMS; try a distribution's, with --kernel",
			      result->name);
	json_decref(init__ask(json_pack("{ss so so so so}", "trace", "begin", "mark",
					address_to_json(ptr_to_u64(keep_last_run)), "start",
					address_to_json(func->start), "empty-start",
					address_to_json(empty->start), "empty-end",
					address_to_json(empty->end))));
	while (!err && !reference.batch.runs)
		err = run_one(trial, &trial->empty, &reference);
	err = err ?: run_passes(trial, result, cost, &traced);
	if (err)
		return err;
	/* clang-format off */
	ranges = init__ask(json_pack("{ss so so sI sI sI sI sf sf sf sb}", "trace", "end",
		"prog", json__text(result->name),
		"scenario", json__text(result__scenario_name(result) ?: ""),
		"runs", (json_int_t)traced.batch.runs, "packets", (json_int_t)traced.packets,
		"pass", (json_int_t)runner__pass(&trial->prog), "hooks", (json_int_t)traced.hooks,
		"cost", (double)traced.batch.time - cost->overhead * (double)traced.batch.runs,
		"figure", cost->value, "tolerance", tolerance(trial, cost),
		"ticked", traced.batch.ticked_runs > 0));
	/* clang-format on */
	init__send(describe_code(&progs, ranges));
	return 0;
}
