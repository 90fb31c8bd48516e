// SPDX-License-Identifier: GPL-2.0-only
#include "bench/live_progs.h"

#include "bench/load/run_doubts.h"
#include "bench/static_events.h"

/* Results go by name, so of several copies only the newest is measured. */
static bool has_newer_copy(const struct progs *progs, const struct prog *prog)
{
	vec__for_each(&progs->all, other) {
		if ((*other)->subject->id > prog->subject->id &&
		    (prog_type_info__find((*other)->type) || !prog_type_info__find(prog->type)) &&
		    streq((*other)->subject->name, prog->subject->name))
			return true;
	}
	return false;
}

static int measure(struct bench *bench, const struct progs *progs, const struct prog *prog,
		   struct doubts *left_out)
{
	const struct scenario *scenario = &bench->suite->scenarios.items[0];
	__free char *label = xasprintf(PROG_FMT, PROG_ARGS(prog));
	__free char *reason = test_run__why_unsupported(prog->type);
	const char *name = prog->subject->name;
	struct bench_prog bench_prog = { name,
					 prog->subject->id,
					 .type_info = prog_type_info__find(prog->type),
					 .demanded = progs->all.nr == 1,
					 .scenario = scenario,
					 .input = scenario->input,
					 .left_out = left_out };
	size_t before = bench->results->progs.nr;
	struct result *result = NULL;
	__cleanup(trial__exit) struct trial trial = {};
	__close int fd = -1;
	int err = 0;

	if (has_newer_copy(progs, prog))
		return prog__leave_out(label, false, "a newer program has the same name", left_out);
	bench_prog.fd = fd = prog__open(prog->subject->id);
	if (fd == -ENOENT)
		return prog__leave_out(label, bench_prog.demanded, "it has been unloaded",
				       left_out);
	if (fd < 0)
		return prog__access_error(fd);
	if (bench->method && bench_prog.type_info)
		err = trial__measure(&trial, bench, &bench_prog);
	else if (bench->method)
		err = prog__leave_out(label, bench_prog.demanded && !scenario->static_events,
				      reason, left_out);
	if (bench->results->progs.nr > before) {
		result = &bench->results->progs.items[before];
		run_doubts__check_live(label, bench_prog.id, &result->doubts);
	}
	if (err || !scenario->static_events)
		return err;
	result = result ?: results__add(bench->results, name);
	result->id = bench_prog.id;
	static_events__add(result, scenario->static_events, static_events__read(fd), bench->source);
	return 0;
}

int live_progs__measure(struct bench *bench, struct selectors *selectors, bool force)
{
	__cleanup(doubts__exit) struct doubts left_out = {};
	__cleanup(progs__exit) struct progs progs = {};
	int err = progs__init(&progs, selectors);

	if (!err && bench->method && !force)
		err = progs__check_not_in_use(&progs);
	vec__for_each(&progs.all, prog)
		err = err ?: measure(bench, &progs, *prog, &left_out);
	vec__for_each(&bench->results->progs, result)
		doubts__add_all(&result->doubts, &left_out);
	return err;
}
