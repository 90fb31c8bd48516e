// SPDX-License-Identifier: GPL-2.0-only
/*
 * A series is all the repeats of one measurement. For each repeat a session is opened, the command is
 * started, and one loop waits for whatever comes next: an interval's end, a line on --control, the
 * time to poll the session, a signal or the end of the target. Reports go to the sinks as they are
 * finished, so what was measured is shown even if a later repeat fails.
 */
#include "session/measure.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "os/control.h"
#include "os/loop.h"
#include "os/workload.h"

/* What lasts over all repeats. */
struct series {
	struct measure_config *config;
	struct sink *sinks;
	struct control control;
	bool keeps_total;
	struct report mean;
	bool over; /* it was interrupted, or the target has gone: there is no further repeat */
	struct measure_result *result;
};

/* One repeat. */
struct run {
	struct series *series;
	struct workload workload;
	struct loop loop;
	struct session session;
	struct report total;
	bool disabled; /* by -D or --control: the counts are read, and discarded */
	bool ever_enabled;
};

static int publish(const struct series *series, struct report *report)
{
	int err = 0;

	if (report->kind != REPORT_RUN)
		report__explain(report);
	for (struct sink *sink = series->sinks; sink && !err; sink = sink->next)
		err = sink->write(sink, report);
	return err;
}

static int end_interval(struct run *run, bool last)
{
	__cleanup(report__exit) struct report report = {};
	const struct series *series = run->series;
	int err = session__read(&run->session, &report, last);

	if (err)
		return err;
	if (run->disabled)
		report__void(&report);
	run->ever_enabled |= !run->disabled;
	/* A total needs rows, also if they can only say that nothing was counted. */
	if (series->keeps_total && (!run->disabled || (last && !run->ever_enabled)))
		report__add_interval(&run->total, &report);
	return series->config->interval ? publish(series, &report) : 0;
}

/* Without a command, an exit only wakes us: not every task of a target can be watched. */
static bool is_end(struct run *run, int event)
{
	struct series *series = run->series;
	bool has_command = series->config->command;

	series->over |= event == LOOP_SIGNAL;
	series->over |= !has_command && target__ended(&run->session.target);
	return series->over || event == LOOP_DEADLINE || (has_command && event == LOOP_EXITED);
}

static int wait_for_delay(struct run *run)
{
	int event;

	run->loop.deadline.next = clock__now() + run->series->config->delay;
	do {
		event = loop__wait(&run->loop);
		if (event == LOOP_INPUT)
			event = target__refresh(&run->session.target);
		progs__resume(&run->session.target.progs);
	} while (event >= 0 && !is_end(run, event));

	run->disabled = event != LOOP_DEADLINE;
	if (run->disabled && event >= 0)
		pr_warn("the measurement ended before the delay of -D was over, and counted nothing");
	return MIN(event, 0);
}

/* On stderr and in these words, as perf does: scripts wait for them. */
static void announce(const struct run *run)
{
	if (!run->series->config->quiet)
		fprintf(stderr, "Events %s\n", run->disabled ? "disabled" : "enabled");
}

static int set_disabled(struct run *run, bool disabled)
{
	int err = disabled == run->disabled ? 0 : end_interval(run, false);

	run->disabled = disabled;
	announce(run);
	return err;
}

/* One command at a time, so that a flood of them keeps out neither signals nor timers. */
static int obey(struct run *run)
{
	struct control *control = &run->series->control;
	enum control_command command = control__receive(control);
	int err = 0;

	if (command == CONTROL_CLOSED)
		loop__forget_input(&run->loop, control->fd);
	if (command == CONTROL_ENABLE || command == CONTROL_DISABLE)
		err = set_disabled(run, command == CONTROL_DISABLE);
	control__acknowledge(control, command);
	return err;
}

static bool has_loaded(const struct run *run)
{
	return fd__is_ready(progs__fd(&run->session.target.progs), POLLIN);
}

static int wait_for_end(struct run *run)
{
	const struct measure_config *config = run->series->config;
	u64 start = run->session.started_at;
	long intervals = 0;
	int err = 0;

	run->loop.deadline.next = config->timeout ? start + config->timeout : 0;
	run->loop.interval = loop__every(config->interval, start);
	run->loop.poll = loop__every(session__poll_period(&run->session), start);
	if (config->control)
		loop__watch_input(&run->loop, run->series->control.fd);

	while (!err) {
		int event = loop__wait(&run->loop);

		if (event < 0)
			return event;
		if (is_end(run, event) ||
		    (event == LOOP_INTERVAL && ++intervals == config->interval_count))
			break;
		if (event == LOOP_INTERVAL)
			err = end_interval(run, false);
		else if (event == LOOP_POLL || (event == LOOP_INPUT && has_loaded(run)))
			err = session__poll(&run->session);
		else if (event == LOOP_INPUT)
			err = obey(run);
	}
	return err;
}

static int open_run(struct run *run)
{
	struct measure_config *config = run->series->config;
	struct target_command command = { .argv = config->command };
	int err = config->command ? workload__prepare(&run->workload, config->command, NULL) : 0;

	command.pid = run->workload.pid;
	err = first_of(
		err, loop__init(&run->loop), workload__watch(&run->workload, &run->loop),
		session__open(&run->session, &config->session, command.pid ? &command : NULL));
	if (err)
		return err;
	loop__watch_input(&run->loop, progs__fd(&run->session.target.progs));

	/* Only to end on time: each poll looks for the target's end too. */
	vec__for_each(&run->session.target.tasks.pids, pid) {
		if (!command.pid && !config->session.target.tids)
			loop__watch_process(&run->loop, *pid);
	}
	return 0;
}

static int count(struct run *run)
{
	const struct measure_config *config = run->series->config;
	struct progs *progs = &run->session.target.progs;
	int err = config->delay ? 0 : session__start(&run->session);

	run->disabled = config->starts_disabled;
	if (!err && run->disabled)
		announce(run);
	if (!err && config->command)
		err = workload__start(&run->workload);
	if (!err && config->delay)
		err = wait_for_delay(run) ?: session__start(&run->session);
	if (!err && !(config->delay && run->disabled))
		err = wait_for_end(run);
	if (!err && config->starts_disabled && run->disabled && !run->ever_enabled)
		pr_warn("the measurement ended before --control had enabled it, and counted nothing" HINT
			"write 'enable', and wait for the acknowledgement");
	progs__stop_watching(progs);
	workload__poll(&run->workload);
	if (!err && progs->has_command) {
		err = session__poll(&run->session) ?: progs__check_matched(progs);
		/* A loader that has failed is the likelier cause. */
		if (err)
			run->series->result->status = run->workload.status;
	}
	return err ?: end_interval(run, true);
}

static void run__exit(struct run *run)
{
	report__exit(&run->total);
	session__close(&run->session);
	loop__exit(&run->loop);
	workload__exit(&run->workload);
}

static int interrupted_early(void)
{
	return pr_err(-EINTR, "interrupted before anything was measured");
}

static int measure_once(struct series *series)
{
	__cleanup(run__exit) struct run run = { .series = series };
	int err;

	report__init(&run.total, series->mean.layout, REPORT_RUN);
	err = open_run(&run);
	/* Some mistakes, such as a CPU that does not exist, show only against the machine. */
	series->result->status = err ? 0 : series->result->status;
	series->result->bad_usage = err == -EINVAL || err == -E2BIG;
	err = err ?: count(&run);
	if (err == -EINTR) {
		series->over = true;
		return series->mean.repeats ? 0 : interrupted_early();
	}
	if (err)
		return err;

	series->result->command_failed |= run.workload.reaped && run.workload.status &&
					  !run.loop.signal;
	workload__stop(&run.workload, loop__signal_for_child(&run.loop));
	if (series->config->control)
		control__drain(&series->control);
	series->result->status = run.workload.status ?: series->result->status;
	if (!series->keeps_total)
		return 0;
	report__close_intervals(&run.total);
	report__finish(&run.total);
	/* A repeat that was cut short would spoil the mean of the whole ones. */
	if (series->over && series->mean.repeats) {
		pr_note("repeat %d was cut short, and is left out", series->mean.repeats + 1);
		return 0;
	}
	report__add_repeat(&series->mean, &run.total);
	return publish(series, &run.total);
}

static int run_shell_line(struct series *series, const char *option, const char *line)
{
	int status = line ? workload__shell(line) : 0;

	series->over |= status == -EINTR;
	if (status > 0)
		return pr_err(-ECANCELED, "the command of %s has failed with status %d", option,
			      status);
	return status == -EINTR ? 0 : status;
}

static int repeat(struct series *series)
{
	const struct measure_config *config = series->config;
	int err = run_shell_line(series, "--pre", config->pre);

	if (!err && series->over && !series->mean.repeats)
		return interrupted_early();
	if (err || series->over)
		return err;
	err = measure_once(series) ?: run_shell_line(series, "--post", config->post);
	series->over |= signals__pending();
	return err;
}

int measure(struct measure_config *config, struct sink *sinks, struct measure_result *result)
{
	struct series series = {
		.config = config, .sinks = sinks, .result = result, .keeps_total = !config->interval
	};
	int err = first_of(session_config__finish(&config->session),
			   config->control ? control__open(&series.control, config->control) : 0);

	*result = (struct measure_result){ .bad_usage = err };
	if (err)
		return err;
	for (const struct sink *sink = sinks; sink; sink = sink->next)
		series.keeps_total |= sink->wants_summary;
	report__init(&series.mean, &config->session.layout,
		     config->interval ? REPORT_SUMMARY : REPORT_TOTAL);
	config->session.pauses = config->control;
	config->session.counter.delayed = config->delay;
	config->session.counter.open_ended = config->interval ||
					     (!config->command && !config->timeout);
	signals__hold();

	for (long i = 0; !err && !series.over && (!config->repeat || i < config->repeat); i++)
		err = repeat(&series);

	/* What was measured is shown, also if a later repeat failed. */
	if (series.mean.repeats) {
		int unpublished;

		report__finish(&series.mean);
		unpublished = publish(&series, &series.mean);
		err = err ?: unpublished;
	}
	report__exit(&series.mean);
	control__close(&series.control);

	/* A reader that has seen enough, as in "| head", is no failure. */
	return err == -EPIPE ? 0 : err;
}
