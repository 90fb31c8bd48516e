// SPDX-License-Identifier: GPL-2.0-only
#include "session/overhead/watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "kernel/attach/attachments.h"
#include "kernel/prog.h"

/* An agent that polls for its events usually does so every 100 ms. */
#define SLICE	      (120 * NSEC_PER_MSEC)
#define QUIET_SLICE   (SLICE / 50) /* of CPU time */
#define SETTLE_SLICES 16

/* For so many slices its attachments must stay the same: more if some are missing, or it is busy. */
#define SLICES_IF_ATTACHED   2
#define SLICES_IF_UNATTACHED 8
#define SLICES_IF_BUSY	     25

/* Returns 0 after @time, and takes note of the agent's loads meanwhile. */
static int pass_time(struct agent_watch *watch, u64 time)
{
	__cleanup(loop__exit) struct loop loop = {};
	int event = loop__init(&loop);

	loop.deadline.next = clock__now() + time;
	if (watch->loads)
		loop__watch_input(&loop, loads__fd(watch->loads));
	while (!event || event == LOOP_INPUT) {
		for (const struct load *load; watch->loads && (load = loads__next(watch->loads));)
			*vec__push(&watch->prog_ids) = load->prog_id;
		if (watch->loads)
			loads__resume(watch->loads);
		event = loop__wait(&loop);
	}
	return event == LOOP_SIGNAL ? -EINTR : MIN(event, 0);
}

static u64 cpu_time(const struct agent_watch *watch)
{
	u64 time = 0;

	vec__for_each(&watch->pids, pid)
		time += clock__cpu_time(*pid);
	return time;
}

/* Returns whether the agent has been quiet for a slice, or an error. */
static int pass_slice(struct agent_watch *watch)
{
	u64 before = cpu_time(watch);
	int err = pass_time(watch, SLICE);

	return err ?: cpu_time(watch) - before < QUIET_SLICE;
}

static bool is_loaded(u32 id)
{
	__close int fd = prog__open(id);

	return fd >= 0;
}

/* The kernel does not tell whether these are attached. */
static bool attaches_unseen(u32 id)
{
	__cleanup(prog__free_p) struct prog *prog = NULL;

	if (prog__new(id, &prog) || prog->trivial)
		return false;
	return prog->type == BPF_PROG_TYPE_SOCKET_FILTER ||
	       prog->type == BPF_PROG_TYPE_SK_REUSEPORT ||
	       (prog->type >= BPF_PROG_TYPE_LWT_IN && prog->type <= BPF_PROG_TYPE_LWT_XMIT);
}

struct attach_state {
	size_t nr_points, nr_unattached;
};

static struct attach_state look_at_progs(struct agent_watch *watch)
{
	__cleanup(attachments__exit) struct attachments attachments = {};
	struct attach_state state = {};

	vec__remove_if(&watch->prog_ids, id, !is_loaded(*id));
	watch->attached_ids.nr = 0;
	if (watch->prog_ids.nr)
		attachments__scan(&attachments);
	vec__for_each(&watch->prog_ids, id) {
		size_t nr = attachments__of(&attachments, *id)->points.nr ?: attaches_unseen(*id);

		if (nr)
			*vec__push(&watch->attached_ids) = *id;
		state.nr_points += nr;
		state.nr_unattached += !nr;
	}
	return state;
}

static int not_ready(struct agent_watch *watch, const char *text, long seconds)
{
	agent__show_output(watch->agent);
	if (text)
		return pr_err(
			-ETIMEDOUT,
			"the agent has not printed '%s' within %ld seconds" HINT
			"its output is no terminal, so it may be buffered: leave out --ready, or use 'stdbuf -oL'; a slow start needs --ready-timeout",
			text, seconds);
	return pr_err(
		-ETIMEDOUT,
		"the agent has %s within %ld seconds" HINT
		"give the text that it prints when it is ready with --ready, or more time with --ready-timeout",
		watch->prog_ids.nr ? "not finished attaching its programs" :
				     "loaded no BPF program",
		seconds);
}

static int wait_until_ready(struct agent_watch *watch, const char *text, long seconds)
{
	u64 deadline = clock__now() + seconds * NSEC_PER_SEC;
	struct attach_state last = {};

	for (int unchanged = 0;; unchanged++) {
		/* Our look at /proc keeps a tracer busy, which is not what the slice is to show. */
		int quiet = pass_time(watch, SLICE / 4) ?: pass_slice(watch), err = MIN(quiet, 0);
		struct attach_state now = text ? last : look_at_progs(watch);
		int needed = now.nr_unattached ? SLICES_IF_UNATTACHED : SLICES_IF_ATTACHED;

		agent__list_processes(watch->agent, &watch->pids);
		err = err ?: agent__check(watch->agent, "before it was ready");
		if (now.nr_points != last.nr_points || now.nr_unattached != last.nr_unattached)
			unchanged = 0;
		last = now;
		if (err || (text && agent__has_printed(watch->agent, text)) ||
		    (now.nr_points && unchanged >= (quiet ? needed : SLICES_IF_BUSY)))
			return err;
		/* One that has attached in time gets the slices that show it. */
		if (clock__now() > deadline && (!now.nr_points || !unchanged))
			return not_ready(watch, text, seconds);
	}
}

int agent_watch__start(struct agent_watch *watch, struct agent *agent, const char *text,
		       long timeout_seconds)
{
	int err;

	*watch = (struct agent_watch){ .agent = agent };
	while (!(err = prog__next_id(&watch->newest_id)))
		;
	if (err != -ENOENT)
		return prog__access_error(err);
	err = loads__watch(&watch->loads, agent->keeper);
	if (err)
		return pr_err(err,
			      "cannot follow the agent's loads of programs: %s" HINT
			      "that takes perf_event_open(), as root or with CAP_PERFMON",
			      strerror(-err));
	err = agent__start(agent) ?: wait_until_ready(watch, text, timeout_seconds);
	loads__free(take_ptr(watch->loads));
	if (!err && text)
		look_at_progs(watch);
	return err;
}

void agent_watch__exit(struct agent_watch *watch)
{
	vec__free(&watch->pids);
	vec__free(&watch->prog_ids);
	vec__free(&watch->attached_ids);
}

int agent_watch__settle(struct agent_watch *watch)
{
	int quiet = false;

	for (int i = 0; i < SETTLE_SLICES && !quiet; i++)
		quiet = pass_slice(watch);
	return quiet;
}

static bool is_held_by(const struct attached *attached, const pid_list_t *pids)
{
	return vec__any(&attached->holders, holder, vec__has(pids, *holder));
}

size_t agent_watch__find_progs(struct agent_watch *watch)
{
	__cleanup(attachments__exit) struct attachments attachments = {};
	size_t before;

	vec__remove_if(&watch->prog_ids, id, !is_loaded(*id));
	before = watch->prog_ids.nr;
	agent__list_processes(watch->agent, &watch->pids);
	attachments__scan(&attachments);
	vec__for_each(&attachments.progs, attached) {
		if (attached->prog_id > watch->newest_id && is_held_by(attached, &watch->pids) &&
		    !vec__has(&watch->prog_ids, attached->prog_id))
			*vec__push(&watch->prog_ids) = attached->prog_id;
	}
	return watch->prog_ids.nr - before;
}

u32 agent_watch__find_lost(const struct agent_watch *watch)
{
	vec__for_each(&watch->attached_ids, id) {
		if (!vec__has(&watch->prog_ids, *id))
			return *id;
	}
	return 0;
}

/* The kernel frees a program only after a grace period. Other sessions may hold it for longer. */
int agent_watch__count_leftovers(struct agent_watch *watch)
{
	for (int i = 0; i < SETTLE_SLICES; i++) {
		int err = look_at_progs(watch).nr_points ? pass_time(watch, SLICE) : 1;

		if (err)
			return MIN(err, 0);
	}
	return (int)watch->prog_ids.nr;
}
