// SPDX-License-Identifier: GPL-2.0-only
#include "session/session.h"

#include "base/clock.h"
#include "base/log.h"
#include "trace/client.h"

static enum subject_kind split_of(const struct target_config *target)
{
	if (target->per_owner)
		return SUBJECT_OWNER;
	if (target->progs.all.nr &&
	    (target->per_subject || selectors__have(&target->progs, SELECT_ALL)))
		return SUBJECT_PROG;
	if (target->progs.all.nr)
		return SUBJECT_WHOLE;
	if (target->cgroups || target->each_cgroup)
		return SUBJECT_CGROUP;
	return target->per_subject ? SUBJECT_THREAD : SUBJECT_WHOLE;
}

/* The trace has to be on before the first command is forked. */
static int emulate(struct session_config *config, bool of_progs)
{
	int err = evlist__emulate(&config->evlist);

	config->target.emulated = true;
	if (of_progs)
		trace__watch_commands(TRACE_KERNEL);
	evlist__for_each(&config->evlist, evsel) {
		if (!err && !of_progs && emulator__counts(evsel, false))
			trace__watch_commands(TRACE_ALL);
	}
	return err;
}

int session_config__finish(struct session_config *config)
{
	const struct target_config *target = &config->target;
	const struct event_info **events;
	bool progs = target->progs.all.nr;
	int err = config->counter.emulated ? emulate(config, progs) : 0;

	if (!err && progs)
		err = evlist__add_run_stats(&config->evlist, !config->counter.emulated);
	if (err)
		return err;
	events = xcalloc(config->evlist.evsels.nr, sizeof(const struct event_info *));
	evlist__for_each(&config->evlist, evsel)
		events[evsel->info.index] = &evsel->info;
	config->layout = (struct report_layout){
		.events = events,
		.nr_events = (int)config->evlist.evsels.nr,
		.split = split_of(target),
		.grouping = target->grouping,
		.hide_idle = split_of(target) == SUBJECT_THREAD && !target->pids && !target->tids,
		.raw = config->counter.raw,
		.no_scale = config->no_scale,
		.emulated = config->counter.emulated,
	};
	return 0;
}

void session_config__exit(struct session_config *config)
{
	free((void *)config->layout.events);
	evlist__exit(&config->evlist);
	selectors__exit(&config->target.progs);
}

int session__open(struct session *session, struct session_config *config,
		  const struct target_command *command)
{
	*session = (struct session){ .config = config };
	return first_of(
		target__init(&session->target, &config->target, command, config->evlist.evsels.nr),
		counters__open(&session->counters, &config->counter, &config->evlist,
			       &session->target));
}

void session__close(struct session *session)
{
	readings__exit(&session->previous);
	readings__exit(&session->latest);
	counters__free(take_ptr(session->counters));
	target__exit(&session->target);
}

static void describe_progs(struct session *session)
{
	struct target *target = &session->target;

	details_cache__refresh(&target->details, &target->progs, target->config->details);
	if (session->config->knows_hooks ||
	    take(session->nr_noted, target->progs.nr_found) == target->progs.nr_found)
		return;
	if (vec__any(&target->progs.all, prog, (*prog)->subject->tracing))
		pr_note(TRACING_NOTE);
}

/* The time is taken right before the counts, so that both cover the same stretch. */
static int take_readings(struct session *session, bool last)
{
	struct readings older = session->previous;
	int err;

	describe_progs(session);
	session->previous = session->latest;
	session->latest = older;
	readings__clear(&session->latest);
	session->read_at = clock__now();
	err = counters__read(session->counters, &session->latest, last);
	vec__sort(&session->latest.all, reading__compare);
	return err;
}

int session__start(struct session *session)
{
	int err = counters__enable(session->counters) ?: take_readings(session, false);

	session->started_at = session->read_at;
	session->times = tasks__child_times(session->target.command_pid);
	return err;
}

int session__poll(struct session *session)
{
	int err = counters__refresh(session->counters);

	progs__resume(&session->target.progs);
	return err;
}

u64 session__poll_period(const struct session *session)
{
	return counters__refresh_period(session->counters);
}

static void set_times(struct session *session, struct report *report, u64 since, bool last)
{
	struct task_times times;

	report->time = session->read_at - session->started_at;
	report->elapsed = (double)(session->read_at - since);

	/* The footer of the total is all that shows them. */
	if (!(last || session->config->pauses) || session->target.kind != TARGET_COMMAND)
		return;
	times = tasks__child_times(session->target.command_pid);
	report->has_times = true;
	report->user = (double)(times.user - session->times.user);
	report->sys = (double)(times.sys - session->times.sys);
	session->times = times;
}

int session__read(struct session *session, struct report *report, bool last)
{
	const struct target *target = &session->target;
	u64 since = session->read_at;
	int err;

	report__init(report, &session->config->layout, REPORT_INTERVAL);
	err = session__poll(session) ?: take_readings(session, last);
	if (err)
		return err;

	set_times(session, report, since, last);
	report__set_title(report, target->title);
	report__add_delta(report, &(struct delta_input){ &session->previous, &session->latest,
							 target->whole, target->cpus.groups });
	report__finish(report);
	if (last)
		counters__finish(session->counters);
	return 0;
}
