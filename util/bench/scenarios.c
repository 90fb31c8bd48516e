// SPDX-License-Identifier: GPL-2.0-only
#include "bench/scenarios.h"

#include "base/log.h"
#include "bench/load/context_doubts.h"
#include "bench/load/map_doubts.h"
#include "bench/setup.h"
#include "bench/static_events.h"

struct static_result {
	const char *name;
	bool demanded; /* it is an error if it does not load */
	struct static_values values;
	char *failure; /* why it does not load, or NULL */
};

/* Scenarios that can share the loaded objects. */
struct group {
	struct bench *bench;
	const struct scenario *first, *end;
	struct load_request request;
	struct loaded loaded;
	bool unhooked; /* the programs have not loaded with hooks */
	VEC(struct static_result) statics;
};

#define group__for_each(group, scenario) \
	for (const struct scenario *scenario = (group)->first; scenario < (group)->end; scenario++)

static int tell_loading(const struct group *group)
{
	return group->bench->watcher->progress(group->bench->watcher, "(loading)", 0);
}

static struct static_result *find_static(const struct group *group, const char *name)
{
	vec__for_each(&group->statics, result) {
		if (streq(result->name, name))
			return result;
	}
	return NULL;
}

static void want_statics(struct group *group, const name_list_t *names, bool demanded)
{
	vec__for_each(names, name) {
		struct static_result *result = find_static(group, *name) ?:
									   vec__push(&group->statics);

		result->name = *name;
		result->demanded |= demanded;
	}
}

/* Hooks would add to these events, so they have a load of their own. */
static int load_for_statics(const struct group *group, struct static_result *results, size_t nr)
{
	struct load_request request = { group->bench->suite, group->first, .unfilled = true,
					.quiet = nr > 1 || !results->demanded };
	__cleanup(loaded__exit) struct loaded loaded = {};
	int err;

	for (size_t i = 0; i < nr; i++)
		*vec__push(&request.progs) = results[i].name;
	err = tell_loading(group) ?: loaded__init(&loaded, &request);
	vec__free(&request.progs);
	for (size_t i = 0; i < nr && !err; i++) {
		int fd =
			bpf_program__fd(objects__find_prog(&loaded.objects, results[i].name, NULL));

		results[i].values = static_events__read(fd);
		if (fd < 0)
			results[i].failure = xstrdup("this kernel does not have its type");
	}
	if (err != -ENOEXEC || !request.quiet)
		return err;
	if (nr == 1) {
		results->failure = xasprintf("it does not load (%s)", loaded.objects.cause);
		return 0;
	}
	/* One program that lacks its target must not take the others with it. */
	loaded__exit(&loaded);
	return first_of(load_for_statics(group, results, nr / 2),
			load_for_statics(group, results + nr / 2, nr - nr / 2));
}

static int read_statics(struct group *group)
{
	group__for_each(group, scenario) {
		if (!scenario->static_events)
			continue;
		want_statics(group, &scenario->progs, true);
		want_statics(group, &scenario->unrun, scenario->demanded);
	}
	return group->statics.nr ?
		       load_for_statics(group, group->statics.items, group->statics.nr) :
		       0;
}

static int add_statics(const struct group *group, const struct scenario *scenario,
		       const name_list_t *names, struct doubts *doubts)
{
	struct results *results = group->bench->results;
	int err = 0;

	for (size_t i = 0; scenario->static_events && i < names->nr && !err; i++) {
		const struct static_result *found = find_static(group, names->items[i]);

		if (found->failure)
			err = prog__leave_out(found->name, scenario->demanded, found->failure,
					      doubts);
		else
			static_events__add(
				first_of(results__find_in(results, scenario->name, found->name),
					 results__add_in(results, scenario->name, found->name)),
				scenario->static_events, found->values, group->bench->source);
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

	*request = (struct load_request){ group->bench->suite, .scenario = group->first };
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
	int err;

	loaded__exit(&group->loaded);
	request->hooks = group->unhooked ? HOOKS_NONE : group->bench->method->hooks;
	request->quiet = !group->unhooked;
	err = tell_loading(group) ?: loaded__init(&group->loaded, request);
	if (err != -ENOEXEC || take(group->unhooked, true))
		return err;
	return load(group);
}

static int start(struct group *group, const struct scenario *scenario, struct doubts *doubts)
{
	int err = loaded__can_restart(&group->loaded, scenario) ? 0 : load(group);

	return err ?: loaded__start(&group->loaded, scenario, doubts);
}

static void add_doubts(const struct group *group, const struct bench_prog *prog,
		       const struct bpf_program *bpf, struct doubts *doubts)
{
	__cleanup(reach__exit) struct reach reach = {};

	reach__add(&reach, prog->id);
	call_hooks__take_failures(prog->name, doubts);
	map_doubts__check(&group->loaded, prog->name, &reach, doubts);
	context_doubts__check(&group->loaded, bpf, &reach, &prog->input, doubts);
	if (prog->scenario->cold && group->loaded.one_way)
		doubts__add(doubts, DOUBT_STATE,
			    "the map %s cannot be put back, so what runs add to it stays",
			    group->loaded.one_way);
	if (prog->scenario->has_clock && group->request.hooks != HOOKS_ALL &&
	    call_hooks__saw_clock())
		doubts__add(doubts, DOUBT_STATE, "the clock can be set only with --emulate");
	if (group->unhooked)
		doubts__add(
			doubts, DOUBT_OTHER,
			"the kernel takes these programs only without the instructions that watch their tail calls and fix their random numbers and clocks");
}

static void forget_hook_failures(const char *name)
{
	__cleanup(doubts__exit) struct doubts ignored = {};

	call_hooks__take_failures(name, &ignored);
}

static int measure_prog(struct group *group, const struct scenario *scenario, const char *name,
			bool traced, struct doubts *shared)
{
	struct bpf_program *bpf = objects__find_prog(&group->loaded.objects, name, NULL);
	struct bench_prog prog = { name,
				   .fd = bpf_program__fd(bpf),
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
	int err;

	if (prog.fd < 0)
		return prog__leave_out(name, prog.demanded, "this kernel does not have its type",
				       shared);
	prog__info(prog.fd, &info);
	prog.id = info.id;
	err = setups__run(&prog, group->bench->watcher, &fed);
	call_hooks__take_setup_failures(shared);
	err = first_of(err, scenario->cold ? loaded__mark(&group->loaded) : 0,
		       trial__measure(&trial, group->bench, &prog));
	if (results->progs.nr == before)
		return err;
	add_doubts(group, &prog, bpf, &results->progs.items[before].doubts);
	if (err || !traced || !group->bench->method->trace)
		return err;
	err = group->bench->method->trace(&trial, &results->progs.items[before]);
	forget_hook_failures(name);
	return err;
}

static int measure_progs(struct group *group, const struct scenario *scenario, bool traced,
			 struct doubts *shared)
{
	int err = 0;

	for (size_t i = 0; i < scenario->progs.nr && !err; i++)
		err = first_of(
			starts_anew(scenario, i) ? start(group, scenario, shared) : 0,
			measure_prog(group, scenario, scenario->progs.items[i], traced, shared));
	return err;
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
		result__take_estimates(results__find(results, from->name), from);
	return err;
}

static int measure_scenario(struct group *group, const struct scenario *scenario)
{
	__cleanup(doubts__exit) struct doubts shared = {};
	struct bench *bench = group->bench;
	size_t first = bench->results->progs.nr;
	int err;

	doubts__add_all(&shared, &scenario->doubts);
	err = first_of(measure_and_trace(group, scenario, &shared),
		       add_statics(group, scenario, &scenario->progs, &shared),
		       add_statics(group, scenario, &scenario->unrun, &shared));
	for (size_t i = first; i < bench->results->progs.nr; i++)
		doubts__add_all(&bench->results->progs.items[i].doubts, &shared);
	if (!err && scenario->name && bench->results->progs.nr == first)
		return pr_err(-ENOENT, "none of the programs of the scenario '%s' can be measured",
			      scenario->name);
	return err || !bench->scenario_done ? err : bench->scenario_done(bench);
}

static void group__exit(struct group *group)
{
	loaded__exit(&group->loaded);
	vec__free(&group->request.progs);
	vec__for_each(&group->statics, result)
		free(result->failure);
	vec__free(&group->statics);
}

int scenarios__measure(struct bench *bench)
{
	const struct scenario *next = bench->suite->scenarios.items;
	const struct scenario *end = next + bench->suite->scenarios.nr;
	int err = 0;

	while (next < end && !err) {
		__cleanup(group__exit) struct group group = { bench, .first = next };

		while (next < end && next->load == group.first->load)
			group.end = ++next;
		make_request(&group);
		err = read_statics(&group);
		group__for_each(&group, scenario)
			err = err ?: measure_scenario(&group, scenario);
	}
	return err;
}
