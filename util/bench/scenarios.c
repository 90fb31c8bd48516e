// SPDX-License-Identifier: GPL-2.0-only
#include "bench/scenarios.h"

#include "base/log.h"
#include "bench/load/run_doubts.h"
#include "bench/load/uses.h"
#include "bench/verifier/statics.h"

/* Scenarios that can share the loaded objects. */
struct group {
	struct bench *bench;
	const struct scenario *first, *end;
	struct load_request request;
	struct loaded loaded;
	bool without_shims; /* the programs have not loaded with shims */
	struct statics statics;
};

#define group__for_each(group, scenario) \
	for (const struct scenario *scenario = (group)->first; scenario < (group)->end; scenario++)

static bool records_outputs(const struct bench *bench)
{
	return bench->method->shims == SHIMS_FIXED;
}

/* For a program that does not load. */
static int refuse(const struct group *group, const struct scenario *scenario, const char *name,
		  const char *reason, struct doubts *doubts)
{
	refusals__add(&group->bench->results->refusals, scenario->name, name, reason);
	if (!group->bench->suite->keep_going && !statics__have_profiled(&group->statics, name))
		return prog__leave_out(name, scenario->demanded, reason, doubts);
	pr_warn("%s does not load: %s", name, reason);
	return 0;
}

/* What the verifier has refused there need not be tried again, unless that is to be an error. */
static int read_statics(struct group *group)
{
	struct statics *statics = &group->statics;
	int err = statics__read(statics, group->bench, group->first, group->end);

	vec__for_each(&statics->refused, refusal) {
		if (group->bench->suite->keep_going ||
		    statics__have_profiled(statics, refusal->prog))
			refusals__add(&group->request.refused, NULL, refusal->prog,
				      refusal->reason);
	}
	return err;
}

static int add_statics(const struct group *group, const struct scenario *scenario,
		       const name_list_t *names, struct doubts *doubts)
{
	int err = 0;

	for (size_t i = 0; scenario->static_events && i < names->nr && !err; i++) {
		const char *failure = statics__add(&group->statics, scenario, names->items[i]);

		if (failure)
			err = refuse(group, scenario, names->items[i], failure, doubts);
	}
	return err;
}

/* Without a suite, the programs of a file run on one state, one after the other. */
static bool starts_anew(const struct scenario *scenario, size_t prog)
{
	return !prog || scenario->name || scenario->cold || scenario->setups.nr;
}

/* The further runs of a trace would change the state that the next program is measured on. */
static bool is_traced_apart(const struct bench *bench, const struct scenario *scenario)
{
	return scenario->progs.nr > 1 && !starts_anew(scenario, 1) && bench->method->trace;
}

static void make_request(struct group *group)
{
	struct load_request *request = &group->request;
	size_t starts = 0;

	*request = (struct load_request){ group->bench->suite, group->first,
					  .watcher = group->bench->watcher };
	group__for_each(group, scenario) {
		for (size_t i = 0; i < scenario->progs.nr; i++) {
			*vec__push(&request->progs) = scenario->progs.items[i];
			starts += starts_anew(scenario, i) + scenario->cold;
		}
		starts += is_traced_apart(group->bench, scenario);
		vec__for_each(&scenario->setups, setup)
			*vec__push(&request->progs) = setup->prog;
	}
	request->will_reset = starts > 1;
}

/* If the kernel refuses, only the programs as they are can tell whose fault that is. */
static int load(struct group *group)
{
	struct load_request *request = &group->request;
	size_t known = request->refused.nr;
	int err;

	loaded__exit(&group->loaded);
	if (!load_request__has_progs(request))
		return 0;
	request->shims = group->without_shims ? SHIMS_NONE : group->bench->method->shims;
	request->quiet = !group->without_shims;
	err = loaded__init(&group->loaded, request);
	if (err != -ENOEXEC || group->without_shims)
		return err;
	err = group->bench->suite->keep_going ? load_request__find_refused(request) : 0;
	if (err)
		return err;
	/* With no further program to do without, it is the shims that have to go. */
	group->without_shims = request->refused.nr == known;
	return load(group);
}

static int start(struct group *group, const struct scenario *scenario, struct doubts *doubts)
{
	int err = loaded__can_restart(&group->loaded, scenario) ? 0 : load(group);

	if (err || !load_request__has_progs(&group->request))
		return err;
	return loaded__start(&group->loaded, scenario, doubts);
}

/* Returns why the kernel refuses @name, or a set-up of its scenario; or NULL. */
static char *describe_refusal(const struct group *group, const struct scenario *scenario,
			      const char *name)
{
	const struct refusal *refusal = refusals__find(&group->request.refused, NULL, name);

	if (refusal)
		return xstrdup(refusal->reason);
	vec__for_each(&scenario->setups, setup) {
		refusal = refusals__find(&group->request.refused, NULL, setup->prog ?: name);
		if (refusal)
			return xasprintf("in its set-up %s, %s", refusal->prog, refusal->reason);
	}
	return NULL;
}

/* These come after the trace, which tells what the runs have come to. */
static void check_uses(const struct trial *trial, const struct bpf_program *bpf,
		       struct doubts *doubts)
{
	const struct bench_prog *prog = trial->bench_prog;
	__cleanup(reach__exit) struct reach reach = {};

	reach__add(&reach, prog->id);
	run_doubts__check(prog->loaded, bpf, &reach, &prog->input, doubts);
	/* What a loader has loaded may read any member. */
	trial__check_device(trial,
			    trial->bench->suite->is_outline ? ~0ULL : uses__members_read(&reach),
			    doubts);
}

static void add_doubts(const struct group *group, const struct bench_prog *prog,
		       struct doubts *doubts)
{
	shims__take_failures(prog->name, doubts);
	adopted__add_doubts(&group->loaded.adopted, prog->name, prog->id, doubts);
	if (prog->scenario->cold && group->loaded.one_way)
		doubts__add(doubts, DOUBT_STATE,
			    "the map %s cannot be put back, so what runs add to it stays",
			    group->loaded.one_way);
	if (prog->scenario->has_clock && group->request.shims != SHIMS_ALL && shims__saw_clock())
		doubts__add(doubts, DOUBT_STATE, "the clock can be set only with --emulate");
	if (group->without_shims)
		doubts__add(
			doubts, DOUBT_OTHER,
			"the kernel takes these programs only without the instructions that watch their tail calls and fix their random numbers and clocks");
}

static void forget_shim_failures(const char *name)
{
	__cleanup(doubts__exit) struct doubts ignored = {};

	shims__take_failures(name, &ignored);
}

static int measure_prog(struct group *group, const struct scenario *scenario, const char *name,
			bool traced, struct doubts *shared)
{
	struct bpf_program *bpf = objects__find_prog(&group->loaded.objects, name, NULL);
	struct bench_prog prog = { name,
				   .fd = objects__prog_fd(&group->loaded.objects, name),
				   .type_info = prog_type_info__find(bpf_program__type(bpf)),
				   .demanded = scenario->demanded,
				   .scenario = scenario,
				   .input = scenario->input,
				   .loaded = &group->loaded,
				   .left_out = shared };
	__cleanup(packets__exit) struct packets fed = {};
	__cleanup(trial__exit) struct trial trial = {};
	struct results *results = group->bench->results;
	size_t before = results->progs.nr;
	struct bpf_prog_info info = {};
	struct result *result;
	int err;

	if (prog.fd < 0)
		return refuse(group, scenario, name, "this kernel does not have its type", shared);
	prog__info(prog.fd, &info);
	prog.id = info.id;
	err = setups__run(&prog, group->bench->watcher, &fed);
	if (!err && records_outputs(group->bench))
		return group->without_shims ? 0 : output__record(group->bench, &prog);
	group->bench->writes_packets |= output__can_differ(prog.type_info);
	shims__take_setup_failures(shared);
	err = first_of(err, scenario->cold ? loaded__mark(&group->loaded) : 0,
		       trial__measure(&trial, group->bench, &prog));
	if (results->progs.nr == before)
		return err;
	result = &results->progs.items[before];
	add_doubts(group, &prog, &result->doubts);
	if (err || !traced)
		return err;
	if (group->bench->method->trace)
		err = group->bench->method->trace(&trial, result);
	forget_shim_failures(name);
	check_uses(&trial, bpf, &result->doubts);
	return err;
}

static int measure_progs(struct group *group, const struct scenario *scenario, bool traced,
			 struct doubts *shared)
{
	int err = 0;

	for (size_t i = 0; i < scenario->progs.nr && !err; i++) {
		const char *name = scenario->progs.items[i];
		__free char *refusal = NULL;

		if (starts_anew(scenario, i))
			err = start(group, scenario, shared);
		refusal = describe_refusal(group, scenario, name);
		if (!err && refusal)
			err = refuse(group, scenario, name, refusal, shared);
		else if (!err)
			err = measure_prog(group, scenario, name, traced, shared);
	}
	return err;
}

static void take_traced(struct result *result, struct result *traced)
{
	result__take_estimates(result, traced);
	if (!result)
		return;
	result->has_contention = traced->has_contention;
	result->contention = traced->contention;
	vec__for_each(&traced->doubts.all, doubt) {
		if (doubt->kind == DOUBT_EMPTY_MAP || doubt->kind == DOUBT_CONTEXT)
			doubts__add_text(&result->doubts, doubt->text, doubt->kind);
	}
}

static int measure_and_trace(struct group *group, const struct scenario *scenario,
			     struct doubts *shared)
{
	__cleanup(results__exit) struct results again = {};
	struct bench *bench = group->bench;
	struct results *results = bench->results;
	bool apart = is_traced_apart(bench, scenario);
	int err = measure_progs(group, scenario, !apart, shared);

	if (err || !apart)
		return err;
	bench->results = &again;
	err = measure_progs(group, scenario, true, shared);
	bench->results = results;
	vec__for_each(&again.progs, from)
		take_traced(results__find(results, from->name), from);
	return err;
}

static int measure_scenario(struct group *group, const struct scenario *scenario)
{
	__cleanup(doubts__exit) struct doubts shared = {};
	struct bench *bench = group->bench;
	size_t first = bench->results->progs.nr;
	size_t refused = bench->results->refusals.nr;
	int err;

	doubts__add_all(&shared, &scenario->doubts);
	err = first_of(measure_and_trace(group, scenario, &shared),
		       add_statics(group, scenario, &scenario->progs, &shared),
		       add_statics(group, scenario, &scenario->unrun, &shared));
	for (size_t i = first; i < bench->results->progs.nr; i++)
		doubts__add_all(&bench->results->progs.items[i].doubts, &shared);
	if (!err && scenario->name && bench->results->progs.nr == first &&
	    !(bench->suite->keep_going && bench->results->refusals.nr > refused))
		return pr_err(-ENOENT, "none of the programs of the scenario '%s' can be measured",
			      scenario->name);
	if (err || !bench->scenario_done)
		return err;
	return bench->scenario_done(bench);
}

static void group__exit(struct group *group)
{
	loaded__exit(&group->loaded);
	vec__free(&group->request.progs);
	refusals__exit(&group->request.refused);
	statics__exit(&group->statics);
}

static int measure_group(struct group *group)
{
	int err = read_statics(group);

	group__for_each(group, scenario)
		err = err ?: measure_scenario(group, scenario);
	return err;
}

static int record_group(struct group *group)
{
	__cleanup(doubts__exit) struct doubts ignored = {};
	int err = 0;

	group__for_each(group, scenario)
		err = err ?: measure_progs(group, scenario, false, &ignored);
	return err;
}

static int for_each_group(struct bench *bench, int (*visit)(struct group *group))
{
	const struct scenario *next = bench->suite->scenarios.items;
	const struct scenario *end = next + bench->suite->scenarios.nr;
	int err = 0;

	while (next < end && !err) {
		__cleanup(group__exit) struct group group = { bench, .first = next };

		while (next < end && next->load == group.first->load)
			group.end = ++next;
		make_request(&group);
		err = visit(&group);
	}
	return err;
}

int scenarios__measure(struct bench *bench)
{
	return for_each_group(bench, measure_group);
}

int scenarios__record_outputs(const struct bench *bench, struct results *outputs)
{
	struct bench recording = *bench;

	recording.method = &(struct method){ .shims = SHIMS_FIXED };
	recording.results = outputs;
	if (!bench->suite->outputs || !bench->writes_packets)
		return 0;
	/* What a program writes may depend on its clock and its random numbers, which we cannot set. */
	if (bench->suite->is_outline) {
		pr_note("the packets that runs leave are not compared for programs that a command has loaded" HINT
			"name the object files too, and bench loads them itself");
		return 0;
	}
	return for_each_group(&recording, record_group);
}
