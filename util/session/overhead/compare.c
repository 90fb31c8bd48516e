// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each repeat runs the workload three times: alone, beside the agent, and beside the agent with its
 * programs measured. The total comes from the first two, since probes and run statistics add to
 * every run of a program. The emulator adds nothing, and so measures the programs in the second run.
 * It runs the workload alone twice instead, to see by how much that moves.
 */
#include "session/overhead/compare.h"

#include <math.h>

#include "base/log.h"
#include "kernel/readers.h"
#include "os/workload.h"
#include "session/overhead/traced.h"
#include "session/overhead/watch.h"
#include "vm/command.h"

struct repeat {
	struct overhead_config *config;
	struct agent agent;
	struct agent_watch watch;
	struct session agent_session;
	struct session progs_session; /* in the emulator */
	struct traced_repeat traced;
	int last_group; /* of the workload */
	struct report without, with, progs;
	struct report of_agent, of_backlog; /* during the workload, and after it */
};

/* One run of the workload. */
struct workload_run {
	struct workload workload;
	struct loop loop;
	struct session session;
};

int overhead_config__add_events(struct overhead_config *config, const char *text, bool defaults)
{
	int (*add)(struct evlist *, const char *) = defaults ? evlist__add_defaults : evlist__parse;

	return first_of(add(&config->of_workload.evlist, text), add(&config->of_agent.evlist, text),
			add(&config->of_progs.evlist, text));
}

int overhead_config__finish(struct overhead_config *config, bool emulated)
{
	evlist__for_each(&config->of_progs.evlist, evsel) {
		if (evsel->class == EVSEL_TOOL || evsel->class == EVSEL_UNCORE)
			return pr_err(-EINVAL,
				      "%s is not a cost of processes and programs" HINT
				      "count task-clock, cycles or instructions",
				      evsel->info.name);
		/* That takes no probes, so any machine can count it. */
		if (event_info__is_clock(&evsel->info))
			evsel__count_run_time(evsel);
		config->traced |= emulated && emulator__counts(evsel, false);
		config->needs_probes |= !emulated || !emulator__counts(evsel, true);
	}
	config->of_workload.counter.profiled = true;
	config->of_workload.counter.emulated = config->of_agent.counter.emulated = emulated;
	config->of_progs.counter.emulated = emulated;
	config->of_agent.counter.delayed = true;
	config->of_progs.target.per_subject = config->of_progs.knows_hooks = true;
	/* Each repeat puts the agent's programs in its place. */
	return first_of(selectors__parse(&config->of_progs.target.progs, "all"),
			session_config__finish(&config->of_workload),
			session_config__finish(&config->of_agent),
			session_config__finish(&config->of_progs));
}

void overhead_config__exit(struct overhead_config *config)
{
	session_config__exit(&config->of_workload);
	session_config__exit(&config->of_agent);
	session_config__exit(&config->of_progs);
}

static void workload_run__exit(struct workload_run *run)
{
	session__close(&run->session);
	loop__exit(&run->loop);
	workload__exit(&run->workload);
}

static int workload_run__open(struct workload_run *run, struct repeat *repeat,
			      struct session_config *config)
{
	char *const *argv = repeat->config->workload;
	int err = first_of(workload__prepare(&run->workload, argv, NULL), loop__init(&run->loop),
			   workload__watch(&run->workload, &run->loop));

	if (!err && repeat->agent.keeper)
		loop__watch_input(&run->loop, repeat->agent.end_fd);
	return first_of(err,
			session__open(&run->session, config,
				      &(struct target_command){ argv, run->workload.pid }),
			session__start(&run->session));
}

/* @when tells the runs apart in an error. */
static int workload_run__count(struct workload_run *run, struct repeat *repeat, const char *when,
			       struct report *report)
{
	int event = workload__start(&run->workload);

	run->loop.poll = loop__every(session__poll_period(&run->session), run->session.started_at);
	while (!event) {
		event = loop__wait(&run->loop);
		if (event == LOOP_POLL)
			event = session__poll(&run->session);
	}
	if (event == LOOP_SIGNAL)
		workload__stop(&run->workload, loop__signal_for_child(&run->loop));
	if (event == LOOP_SIGNAL || event < 0)
		return event < 0 ? event : -EINTR;
	if (repeat->agent.keeper && agent__check(&repeat->agent, "while the workload ran"))
		return -ESRCH;

	workload__stop(&run->workload, 0);
	repeat->last_group = run->session.target.traced_group;
	if (!run->workload.status)
		return session__read(&run->session, report, true);
	if (repeat->agent.keeper)
		agent__show_output(&repeat->agent);
	return pr_err(-ECANCELED,
		      "the workload has failed with status %d %s" HINT
		      "it has to succeed, and to do the same work, each time that it is run",
		      run->workload.status, when);
}

static int count_workload(struct repeat *repeat, struct session_config *config, const char *when,
			  struct report *report)
{
	__cleanup(workload_run__exit) struct workload_run run = {};

	return first_of(workload_run__open(&run, repeat, config),
			workload_run__count(&run, repeat, when, report));
}

static int start_agent(struct repeat *repeat)
{
	struct overhead_config *config = repeat->config;
	char *const argv[] = { (char *)config->agent, NULL };
	int err = agent__prepare(&repeat->agent, config->agent);

	return first_of(err,
			session__open(&repeat->agent_session, &config->of_agent,
				      &(struct target_command){ argv, repeat->agent.keeper }),
			agent_watch__start(&repeat->watch, &repeat->agent, config->ready,
					   config->ready_timeout));
}

static int select_progs(struct repeat *repeat)
{
	struct selectors *selectors = &repeat->config->of_progs.target.progs;
	int err = 0;

	selectors__exit(selectors);
	vec__for_each(&repeat->watch.prog_ids, id) {
		__free char *text = xasprintf("%u", *id);

		err = err ?: selectors__add(selectors, SELECT_ID, text);
	}
	return err;
}

/* An agent that is never idle would leave the workload no time at a higher priority. */
static int prepare_emulation(struct repeat *repeat)
{
	struct overhead_config *config = repeat->config;
	__cleanup(readers__exit) struct readers readers = {};
	int settled;

	if (!config->of_progs.counter.emulated)
		return 0;
	settled = agent_watch__settle(&repeat->watch);
	vec__for_each(&repeat->watch.pids, pid) {
		if (settled > 0)
			readers__add(&readers, *pid);
	}
	if (settled < 0 || config->needs_probes || !repeat->watch.prog_ids.nr)
		return MIN(settled, 0);
	return first_of(select_progs(repeat),
			session__open(&repeat->progs_session, &config->of_progs, NULL));
}

static int start_counting_agent(struct repeat *repeat)
{
	int err = session__start(&repeat->agent_session);

	if (repeat->config->traced)
		repeat->traced.agent_at_start =
			trace__read_group(repeat->agent_session.target.traced_group);
	if (err || !repeat->progs_session.config)
		return err;
	return session__start(&repeat->progs_session);
}

static int finish_emulation(struct repeat *repeat, bool settled)
{
	struct traced_repeat *traced = &repeat->traced;
	int agent = repeat->agent_session.target.traced_group, err = 0;

	if (repeat->progs_session.config)
		err = session__read(&repeat->progs_session, &repeat->progs, true);
	if (err || !repeat->config->traced)
		return err;
	traced->with = repeat->last_group;
	traced->agent_at_end = trace__read_group(agent);
	if (settled)
		err = MIN(agent_watch__settle(&repeat->watch), 0);
	traced->agent_after_rest = trace__read_group(agent);
	traced->functions = trace__compare_functions(traced->without, traced->with);
	return err;
}

/* The agent sees our own set-up too, and gets over it first. Its backlog is part of its cost. */
static int count_with_agent(struct repeat *repeat)
{
	__cleanup(workload_run__exit) struct workload_run run = {};
	int err = first_of(prepare_emulation(repeat),
			   workload_run__open(&run, repeat, &repeat->config->of_workload));
	int settled = err ?: agent_watch__settle(&repeat->watch);

	err = first_of(MIN(settled, 0), start_counting_agent(repeat),
		       workload_run__count(&run, repeat, "with the agent", &repeat->with),
		       session__read(&repeat->agent_session, &repeat->of_agent, false));
	if (!err && settled)
		settled = agent_watch__settle(&repeat->watch);
	if (err || settled < 0)
		return err ?: settled;
	if (!settled)
		doubts__raise(
			NULL, DOUBT_OTHER,
			"the agent is never idle, so it is counted only for as long as the workload runs");
	if (settled)
		err = session__read(&repeat->agent_session, &repeat->of_backlog, true);
	return err ?: finish_emulation(repeat, settled);
}

static int check_progs(struct repeat *repeat, struct doubts *doubts)
{
	size_t nr_new = agent_watch__find_progs(&repeat->watch);
	u32 lost = agent_watch__find_lost(&repeat->watch);

	doubts__add_raised(doubts, NULL);
	if (!repeat->watch.prog_ids.nr)
		doubts__add(
			doubts, DOUBT_OTHER,
			"the agent has no BPF program of its own; those that a service loads for it count as hooks");
	if (nr_new)
		doubts__add(
			doubts, DOUBT_OTHER,
			"the agent has loaded programs after it was taken to be ready, so the total may lack some of their cost; give the text that it prints when it is ready with --ready");
	if (nr_new || !lost)
		return 0;
	agent__show_output(&repeat->agent);
	return pr_err(
		-ESRCH,
		"the agent's program %u has gone while the workload ran" HINT
		"a part of the agent may have ended; if it does so at its start, wait for that with --ready",
		lost);
}

/*
 * A runtime such as Go's has a thread that sleeps for microseconds, and chance then decides which of
 * two ways it settles into. So timers expire at the tick, unless they set off one of the programs.
 */
static void ask_for_timers(const struct agent_watch *watch)
{
	vec__for_each(&watch->prog_ids, id) {
		__cleanup(prog__free_p) struct prog *prog = NULL;
		__free char *callbacks = NULL;

		if (prog__new(*id, &prog))
			continue;
		callbacks = prog__list_async_callbacks(prog);
		if (callbacks || prog->type == BPF_PROG_TYPE_PERF_EVENT)
			emulate__ask_for_timers();
	}
}

static int count_progs(struct repeat *repeat)
{
	if (!repeat->config->needs_probes || !repeat->watch.prog_ids.nr)
		return 0;
	return first_of(select_progs(repeat),
			count_workload(repeat, &repeat->config->of_progs,
				       "with the agent's programs measured", &repeat->progs));
}

static int count_without_agent(struct repeat *repeat)
{
	__cleanup(report__exit) struct report again = {};
	struct session_config *config = &repeat->config->of_workload;
	int err = 0;

	if (repeat->config->traced)
		err = count_workload(repeat, config, "without the agent", &again);
	repeat->traced.again = repeat->last_group;
	if (!err)
		err = count_workload(repeat, config, "without the agent", &repeat->without);
	repeat->traced.without = repeat->last_group;
	return err;
}

static int stop_agent(struct repeat *repeat, bool is_last)
{
	int left = agent__stop(&repeat->agent) ?: agent_watch__count_leftovers(&repeat->watch);

	if (left <= 0)
		return left;
	log__print(
		is_last ? LOG_WARNING : LOG_ERROR,
		"the agent has ended and left programs attached, such as id %u, so no later run is without it" HINT
		"have the agent's command detach them on SIGTERM, or use --emulate without -r",
		repeat->watch.prog_ids.items[0]);
	return is_last ? 0 : -EBUSY;
}

static double value_in(const struct row_group *group, int event)
{
	return group->rows[event].state == ROW_COUNTED ? group->rows[event].value : NAN;
}

static double value_of(const struct report *report, int event)
{
	return report->groups.nr ? value_in(report->groups.items[0], event) : 0;
}

/* Returns what the agent has cost outside of the workload's tasks. */
static double add_agent(struct event_cost *cost, const struct repeat *repeat,
			const struct evsel *evsel)
{
	int event = evsel->info.index;
	double agent = value_of(&repeat->of_agent, event) + value_of(&repeat->of_backlog, event);

	if (repeat->config->traced && emulator__counts(evsel, false))
		return traced_repeat__add_parts(&repeat->traced, emulated_event__find(&evsel->info),
						cost);
	cost->agent += agent;
	return agent;
}

static void add_repeat(struct overhead *overhead, const struct repeat *repeat)
{
	const struct evlist *evlist = &repeat->config->of_workload.evlist;
	size_t at = 0;

	evlist__for_each(evlist, evsel) {
		int event = evsel->info.index;
		double without = value_of(&repeat->without, event);
		double with = value_of(&repeat->with, event);
		struct event_cost *cost;

		if (evsel->optional && evsel->info.unsupported)
			continue;
		cost = overhead->repeats ? &overhead->events.items[at++] :
					   vec__push(&overhead->events);
		cost->event = &evsel->info;
		with += add_agent(cost, repeat, evsel);
		cost->without += without;
		cost->with += with;
		samples__add(&cost->added, with - without);
		vec__for_each(&repeat->progs.groups, group)
			event_cost__add_prog(cost, (*group)->subject, (*group)->runs,
					     value_in(*group, event));
	}
	overhead->repeats++;
}

static void repeat__exit(struct repeat *repeat)
{
	struct report *reports[] = { &repeat->without, &repeat->with, &repeat->progs,
				     &repeat->of_agent, &repeat->of_backlog };

	for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
		report__exit(reports[i]);
	agent__exit(&repeat->agent);
	agent_watch__exit(&repeat->watch);
	session__close(&repeat->agent_session);
	session__close(&repeat->progs_session);
	json_decref(repeat->traced.functions);
}

static int measure_once(struct overhead *overhead, struct overhead_config *config)
{
	__cleanup(repeat__exit) struct repeat repeat = { .config = config };
	int err = first_of(count_without_agent(&repeat), start_agent(&repeat),
			   count_with_agent(&repeat), check_progs(&repeat, &overhead->doubts),
			   count_progs(&repeat));

	if (overhead->emulated)
		ask_for_timers(&repeat.watch);
	/* Those of the run with probes are not about the total. */
	doubts__forget_raised();
	err = err ?: agent__check(&repeat.agent, "before it was told to");
	if (err)
		return err;
	add_repeat(overhead, &repeat);
	return stop_agent(&repeat, overhead->repeats == config->repeat);
}

/* A first run pays for caches and page tables, which would make the agent look cheaper. */
static int warm_up(struct overhead_config *config)
{
	__cleanup(repeat__exit) struct repeat repeat = { .config = config };
	u32 id = 0;
	int err = prog__next_id(&id);

	if (err && err != -ENOENT)
		return prog__access_error(err);
	return count_workload(&repeat, &config->of_workload, "without the agent", &repeat.without);
}

int overhead__measure(struct overhead *overhead, struct overhead_config *config)
{
	int err;

	*overhead = (struct overhead){ config->agent,
				       .emulated = config->of_workload.counter.emulated };
	for (char *const *word = config->workload; *word; word++)
		text__append(&overhead->workload, " ", "%s", *word);
	signals__hold();
	err = warm_up(config);
	while (!err && overhead->repeats < config->repeat)
		err = measure_once(overhead, config);
	overhead__finish(overhead);
	return err == -EINTR ? pr_err(err, "interrupted after %d of %ld repeats", overhead->repeats,
				      config->repeat) :
			       err;
}
