// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/session.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "ftrace/ring.h"
#include "ftrace/tracer.h"
#include "os/loop.h"
#include "os/workload.h"

#define POLL_PERIOD (100 * NSEC_PER_MSEC)

struct ftrace_session {
	const struct ftrace_config *config;
	struct workload workload;
	struct loop loop;
	struct cpus cpus;
	struct tasks tasks;
	struct tracer tracer;
	struct ring ring;
	struct ksyms ksyms;
	struct func_set roots, excluded;
	struct calls calls;
};

static int find_tasks(struct ftrace_session *session)
{
	const struct ftrace_config *config = session->config;
	int err = tasks__add_listed(&session->tasks, config->pids, config->tids);

	if (!err && config->command)
		err = workload__prepare(&session->workload, config->command, NULL);
	if (!err && config->command && !session->tasks.threads.nr && !config->system_wide &&
	    !config->cpus)
		tasks__add_one(&session->tasks, session->workload.pid);
	return err;
}

static int add_cpus(struct ftrace_session *session, bool all)
{
	for_each_cpu(&session->cpus, cpu) {
		int fd;

		if (!all && (!session->cpus.at[cpu].arrived || ring__has_cpu(&session->ring, cpu)))
			continue;
		fd = ring__add_cpu(&session->ring, cpu);
		if (fd < 0)
			return fd;
		loop__watch_input(&session->loop, fd);
	}
	return 0;
}

/* Where the kernel does not filter, or not reliably, we do it while pairing calls. */
static void set_up_filtering(struct ftrace_session *session)
{
	char *const *chosen = session->tracer.chosen.patterns;
	struct calls_config *config = &session->calls.config;

	session->roots = (struct func_set){ .names = chosen[FILTER_GRAPH],
					    .ksyms = &session->ksyms,
					    .has_nameless = true };
	session->excluded = (struct func_set){ .names = chosen[FILTER_NOGRAPH],
					       .ksyms = &session->ksyms };
	config->roots = session->roots.names ? &session->roots : NULL;
	config->excluded = session->excluded.names ? &session->excluded : NULL;
	/* A root in an interrupt is exempt, and a task that once met one stays so in the kernel. */
	config->no_irqs = session->config->graph.no_irqs && !config->roots;
	config->exits_only = session->tracer.exits_only;
	if (config->roots || config->excluded)
		ksyms__open(&session->ksyms);
}

static int prepare(struct ftrace_session *session)
{
	struct ftrace_instance *ftrace = &session->tracer.ftrace;
	int err;

	signals__hold();
	privilege__raise_fd_limit();
	/* The command is forked first, so that it inherits none of our locks. */
	err = cpus__init(&session->cpus, session->config->cpus, CPUS_TOGETHER);
	err = err ?: find_tasks(session);
	err = err ?: loop__init(&session->loop);
	err = err ?: workload__watch(&session->workload, &session->loop);
	if (!err)
		err = tracer__open(&session->tracer, session->config, &session->cpus,
				   &session->tasks);
	err = err ?: ring__init(&session->ring, ftrace->top, ftrace->instance);
	if (err)
		return err;
	set_up_filtering(session);
	session->ring.calls = &session->calls;
	session->ring.own_pid = session->tracer.own_pid;

	/* When a buffer fills up we have to run, also on a CPU that the traced tasks keep busy. */
	if (setpriority(PRIO_PROCESS, 0, PRIO_MIN))
		pr_debug("cannot raise our priority: %m");
	return add_cpus(session, true);
}

/* A CPU that comes online after the refresh has no event from before the horizon. */
static int drain(struct ftrace_session *session, u64 horizon)
{
	return first_of(cpus__refresh(&session->cpus), add_cpus(session, false),
			ring__drain(&session->ring, horizon));
}

static bool has_ended(const struct ftrace_session *session, int event)
{
	if (event == LOOP_POLL)
		return !session->config->command && session->tasks.threads.nr &&
		       tasks__exited(&session->tasks);
	return event == LOOP_SIGNAL || event == LOOP_EXITED || event == LOOP_DEADLINE;
}

static int follow(struct ftrace_session *session)
{
	u64 timeout = session->config->timeout_ms * NSEC_PER_MSEC, start = clock__now();
	int err = 0;

	session->loop.deadline.next = timeout ? start + timeout : 0;
	session->loop.poll = loop__every(POLL_PERIOD, start);
	while (!err) {
		int event = loop__wait(&session->loop);

		if (event < 0 || has_ended(session, event))
			return MIN(event, 0);
		err = drain(session, ring__now(&session->ring));
	}
	return err;
}

static int trace(struct ftrace_session *session)
{
	int err;

	session->calls.config.start = ring__now(&session->ring);
	err = tracer__start(&session->tracer);
	if (!err && session->config->command)
		err = workload__start(&session->workload);
	err = err ?: follow(session);
	if (err)
		return err;
	tracer__stop(&session->tracer);
	return drain(session, ~0ULL);
}

static const char *grouped(char buf[NUMBER_MAX], u64 number)
{
	return text__number(buf, (double)number, 0, true);
}

/* Returns the number of events that never reached us. */
static u64 warn_of_losses(const struct ftrace_session *session)
{
	u64 lost = ring__lost(&session->ring);
	s64 taken = ring__taken(&session->ring);
	char number[NUMBER_MAX];

	if (lost)
		pr_warn("%s events were lost, so counts and totals are too low" HINT
			"raise the buffer of %lluK with -m, or trace less with -T, -G or "
			"--graph-opts depth=N",
			grouped(number, lost), session->tracer.buffer_kb);
	if (taken > 0)
		pr_warn("another reader of the trace buffer took %s events, so the results are wrong" HINT
			"run one tracing tool at a time",
			grouped(number, taken));
	if (taken < 0)
		pr_warn("something else cleared the trace buffer, so calls may be missing" HINT
			"run one tracing tool at a time");
	if (session->ring.nr_foreign)
		pr_note("the buffer also held %s record(s) of bpf_printk() or the like, which are gone",
			grouped(number, session->ring.nr_foreign));
	return lost + MAX(taken, 0);
}

static void warn_of_gaps(const struct ftrace_session *session, u64 lost)
{
	const struct calls_stats *stats = &session->calls.stats;
	char number[NUMBER_MAX];

	if (stats->too_deep)
		pr_warn("up to %s calls are left out: they were nested deeper than the kernel follows" HINT
			"trace fewer of their callers, with -T, -N or a -G further in",
			grouped(number, stats->too_deep));
	if (stats->without_self && session->config->needs_self)
		pr_warn("%s calls have no self time or stack, since what they called is not all known",
			grouped(number, stats->without_self));
	if (stats->unscoped)
		pr_warn("%s calls are left out: their callers are lost, and may be among those of -g",
			grouped(number, stats->unscoped));
	if (stats->backwards)
		pr_warn("%s calls are left out: by the CPUs' clocks, they ended before they began",
			grouped(number, stats->backwards));
	if (stats->unfinished && cpus__restricted(&session->cpus))
		pr_note("at least %s calls are left out because they returned on a CPU outside -C",
			grouped(number, stats->unfinished));
	if (!stats->calls && !lost)
		pr_note("no traced function was called and returned");
	pr_debug("%llu calls; %llu never seen to return", stats->calls, stats->unfinished);
}

static void ftrace_session__exit(struct ftrace_session *session)
{
	ring__exit(&session->ring);
	tracer__close(&session->tracer);
	calls__exit(&session->calls);
	func_set__exit(&session->roots);
	func_set__exit(&session->excluded);
	ksyms__exit(&session->ksyms);
	tasks__exit(&session->tasks);
	cpus__exit(&session->cpus);
	loop__exit(&session->loop);
	workload__exit(&session->workload);
}

int ftrace_session__run(const struct ftrace_config *config,
			void (*visit)(const struct call *call, void *ctx), void *ctx,
			struct ftrace_result *result)
{
	__cleanup(ftrace_session__exit) struct ftrace_session session = {
		.config = config,
		.calls.config = {
			.threshold = config->graph.thresh_us * NSEC_PER_USEC,
			.no_sleep = config->graph.no_sleep,
			.visit = visit,
			.ctx = ctx,
		},
	};
	int err = prepare(&session) ?: trace(&session);

	if (err)
		return err;
	result->lost = warn_of_losses(&session);
	result->nr_functions = session.tracer.nr_functions;
	/* The machine gets its tracer back before we wait for the command. */
	ring__exit(&session.ring);
	tracer__close(&session.tracer);

	/* From a terminal, the command has had the signal too. */
	workload__stop(&session.workload, loop__signal_for_child(&session.loop));
	result->status = session.workload.status;
	warn_of_gaps(&session, result->lost);
	return 0;
}
