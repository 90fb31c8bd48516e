// SPDX-License-Identifier: GPL-2.0-only
#include "target/progs.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "model/doubts.h"

/* Paths and devices take several system calls to look up, and are not asked more often. */
#define RESOLVE_PERIOD (50 * NSEC_PER_MSEC)

/* Scans for hooks and owners get this fraction of a CPU: more while a new program is attached. */
#define QUIET_ONE_IN 1000
#define BUSY_ONE_IN  20
#define ATTACH_TIME  (2 * NSEC_PER_SEC)

#define PATIENCE     (3 * NSEC_PER_SEC)
#define DOUBT_PERIOD (200 * NSEC_PER_MSEC)

struct prog *progs__find(const struct progs *progs, u32 id)
{
	struct prog **found = vec__find(&progs->all, prog, (*prog)->subject->id == id);

	return found ? *found : NULL;
}

struct subject *owner__new(int pid)
{
	__free char *comm = pid ? fs__read("/proc/%d/comm", pid) : NULL;

	if (!pid)
		return subject__new(SUBJECT_OWNER, 0, "none");
	return subject__new(SUBJECT_OWNER, pid, comm ?: "?");
}

static bool is_selected(const struct progs *progs, const struct prog *prog)
{
	return vec__any(&progs->selectors->all, selector, selector__matches(selector, prog));
}

static void note_matches(struct progs *progs, const struct prog *prog)
{
	vec__for_each(&progs->selectors->all, selector)
		selector->matched = selector->matched || selector__matches(selector, prog);
}

static void add(struct progs *progs, const struct prog *prog, bool from_load)
{
	struct prog_state *state = xcalloc(1, sizeof(*state));

	*state = (struct prog_state){ .prog = *prog,
				      .late = progs->resolved_at,
				      .from_load = from_load };
	subject__get(prog->subject);
	*vec__push(&progs->all) = &state->prog;
	progs->nr_found++;
	note_matches(progs, prog);
}

static bool has_run(const struct progs *progs, u32 id, int fd)
{
	struct prog_stats stats;

	if (progs->has_run)
		return progs->has_run(id);
	return !prog__stats(fd, &stats) && stats.runs;
}

static bool is_known(struct progs *progs, u32 id)
{
	const struct prog *prog = progs__find(progs, id);

	if (prog)
		note_matches(progs, prog);
	if (vec__any(&progs->doubtful, doubtful, doubtful->prog->subject->id == id))
		return true;
	return prog;
}

/* @load is the command's announcement of it, or NULL. */
static int consider(struct progs *progs, u32 id, const struct load *load)
{
	__cleanup(prog__free_p) struct prog *prog = NULL;
	int err = prog__new(id, &prog);

	if (err)
		return err == -ENOENT ? 0 : prog__access_error(err);
	if (!is_selected(progs, prog))
		return 0;
	if (load)
		prog->subject->details.owner = owner__new(load->pid);
	if (prog->trivial && progs->has_command && progs->resolved_at)
		*vec__push(&progs->doubtful) =
			(struct doubtful_prog){ take_ptr(prog), prog__open(id), clock__now() };
	else
		add(progs, prog, load && !has_run(progs, id, load->fd));
	return 0;
}

/* Returns whether the doubt is over. One that is added stays held until the backends have it. */
static bool settle(struct progs *progs, struct doubtful_prog *doubtful, u64 now)
{
	u32 id = doubtful->prog->subject->id;

	if (!doubtful->found_at)
		return true;
	if (!has_run(progs, id, doubtful->fd)) {
		if (now - doubtful->found_at < DOUBT_PERIOD)
			return false;
		close_fd(&doubtful->fd);
		doubtful->fd = prog__open(id);
		if (doubtful->fd < 0)
			return true;
	}
	add(progs, doubtful->prog, true);
	doubtful->found_at = 0;
	return false;
}

static void doubtful_prog__exit(struct doubtful_prog *doubtful)
{
	close_fd(&doubtful->fd);
	prog__free(doubtful->prog);
}

static void settle_doubts(struct progs *progs)
{
	u64 now = clock__now();

	vec__remove_if(&progs->doubtful, doubtful, settle(progs, doubtful, now),
		       doubtful_prog__exit(doubtful));
}

static int take_loads(struct progs *progs)
{
	for (const struct load *load; progs->loads && (load = loads__next(progs->loads));) {
		int err;

		if (load->fd < 0)
			pr_doubt(
				NULL, DOUBT_OTHER,
				"the command has unloaded a program before it could be counted" HINT
				"to be in time, perf-bpf needs leave to run a real-time thread on each CPU");
		else if (load->unpaused)
			pr_doubt(
				NULL, DOUBT_OTHER,
				"the command cannot be paused when it loads a program, so the first runs may be missing" HINT
				"that takes ptrace; run it without a debugger or strace");
		vec__for_each(&progs->selectors->all, selector) {
			if (selector__wants_loader(selector, load->pid))
				*vec__push(&selector->ids) = load->prog_id;
		}
		err = is_known(progs, load->prog_id) ? 0 : consider(progs, load->prog_id, load);
		if (err)
			return err;
		progs->last_named_id = MAX(progs->last_named_id, load->prog_id);
	}
	return 0;
}

static bool goes_by_properties(const struct progs *progs)
{
	return selectors__have(progs->selectors, SELECT_NAME) ||
	       selectors__have(progs->selectors, SELECT_TAG) ||
	       selectors__have(progs->selectors, SELECT_TYPE) || progs__is_all(progs);
}

static bool needs_scan(const struct progs *progs)
{
	return vec__any(&progs->selectors->all, selector, selector__needs_scan(selector));
}

/* The kernel hands out rising ids, so only those past the last one can be new. */
static int scan_new(struct progs *progs)
{
	bool wanted = goes_by_properties(progs);
	int err;

	if (!wanted && !needs_scan(progs))
		return 0;
	for (u32 id = progs->last_id; !(err = prog__next_id(&id)); progs->last_id = id) {
		if (progs->resolved_at)
			progs->loaded_at = clock__now();
		if (!wanted || (id <= progs->last_named_id && is_known(progs, id)))
			continue;
		err = consider(progs, id, NULL);
		if (err)
			return err;
	}
	return err == -ENOENT ? 0 : prog__access_error(err);
}

static int consider_ids(struct progs *progs, const struct selector *selector)
{
	vec__for_each(&selector->ids, id) {
		int err = is_known(progs, *id) ? 0 : consider(progs, *id, NULL);

		if (err)
			return err;
		progs->last_named_id = MAX(progs->last_named_id, *id);
	}
	return 0;
}

static int scan_named(struct progs *progs, bool first)
{
	bool strict = first && !progs->has_command;

	vec__for_each(&progs->selectors->all, selector) {
		int err;

		if (selector->kind != SELECT_PINNED && selector->kind != SELECT_DEV &&
		    !(selector->kind == SELECT_ID && first))
			continue;
		err = selector__resolve(selector, strict);
		if (!strict || !err)
			err = consider_ids(progs, selector);
		if (err)
			return err;
	}
	return 0;
}

static int scan_attachments(struct progs *progs)
{
	__cleanup(attachments__exit) struct attachments attachments = {};
	u64 now = clock__now(), start = clock__read(CLOCK_THREAD_CPUTIME_ID);
	u64 one_in = now - progs->loaded_at < ATTACH_TIME ? BUSY_ONE_IN : QUIET_ONE_IN;
	int err = 0;

	if (!needs_scan(progs) || now - progs->scanned_at < progs->scan_cost * one_in)
		return 0;
	attachments__scan(&attachments);
	vec__for_each(&progs->selectors->all, selector) {
		if (err || !selector__needs_scan(selector))
			continue;
		selector__resolve_scanned(selector, &attachments);
		err = consider_ids(progs, selector);
	}
	progs->scanned_at = now;
	progs->scan_cost = clock__read(CLOCK_THREAD_CPUTIME_ID) - start;
	return err;
}

static int watch_command(struct progs *progs, int pid)
{
	bool needed = selectors__have(progs->selectors, SELECT_CHILDREN);
	bool useful = goes_by_properties(progs) || needs_scan(progs);
	int err;

	if (!pid && needed)
		return pr_err(-EINVAL,
			      "'children' stands for the programs that a command loads, and "
			      "none is run" HINT
			      "pid:N and comm:NAME choose those of a running process");
	err = pid && (needed || useful) ? loads__watch(&progs->loads, pid) : 0;
	if (err && needed)
		return pr_err(err,
			      "cannot follow the command's loads of programs: %s" HINT
			      "that takes perf_event_open(), as root or with CAP_PERFMON",
			      strerror(-err));
	if (err)
		pr_note("a program that the command loads is found up to 0.1 s late, since "
			"perf_event_open() fails: %s",
			strerror(-err));
	return 0;
}

int progs__init_for_command(struct progs *progs, struct selectors *selectors, int pid)
{
	u32 id = 0;
	int err = prog__next_id(&id);

	*progs = (struct progs){ .selectors = selectors, .has_command = pid };
	if (err && err != -ENOENT)
		return prog__access_error(err);
	vec__for_each(&selectors->all, selector) {
		selector->matched = selector->kind == SELECT_ALL;
		selector->ids.nr = selector->kind == SELECT_ID;
	}
	err = first_of(watch_command(progs, pid), scan_new(progs), scan_named(progs, true),
		       scan_attachments(progs));
	if (err)
		return err;
	vec__for_each(&selectors->all, selector) {
		if (!selector->matched && (!pid || selector->kind == SELECT_ID))
			return selector__no_match(selector);
	}
	progs->resolved_at = clock__now();
	progs->impatient_at = pid ? progs->resolved_at + PATIENCE : 0;
	return 0;
}

int progs__follow_loads(struct progs *progs, int pid)
{
	int err = pid && !progs->loads ? loads__watch(&progs->loads, pid) : 0;

	if (err)
		return pr_err(err, "cannot follow the command's loads of programs: %s",
			      strerror(-err));
	return 0;
}

int progs__init(struct progs *progs, struct selectors *selectors)
{
	return progs__init_for_command(progs, selectors, 0);
}

/* A misspelt name should not have to wait for the end of a long command. */
static void note_unmatched(struct progs *progs, u64 now)
{
	if (!progs->impatient_at || now < progs->impatient_at)
		return;
	progs->impatient_at = 0;
	vec__for_each(&progs->selectors->all, selector) {
		if (!selector->matched && selector->kind != SELECT_CHILDREN)
			pr_note("no BPF program matches '%.200s' yet", selector->text);
	}
}

int progs__refresh(struct progs *progs)
{
	u64 now = clock__now();
	int err = take_loads(progs) ?: scan_new(progs);

	if (!err && now - progs->resolved_at >= RESOLVE_PERIOD) {
		progs->resolved_at = now;
		err = scan_named(progs, false) ?: scan_attachments(progs);
	}
	settle_doubts(progs);
	note_unmatched(progs, now);
	return err;
}

int progs__fd(const struct progs *progs)
{
	return progs->loads ? loads__fd(progs->loads) : -1;
}

void progs__resume(struct progs *progs)
{
	if (progs->loads)
		loads__resume(progs->loads);
}

void progs__stop_watching(struct progs *progs)
{
	if (progs->loads)
		loads__stop(progs->loads);
}

int progs__check_matched(const struct progs *progs)
{
	vec__for_each(&progs->selectors->all, selector) {
		/* The look-up's error says more, if it has one. */
		if (!selector->matched)
			return selector__resolve(selector, true) ?: selector__no_match(selector);
	}
	return 0;
}

static void drop(struct prog *prog)
{
	subject__put(prog->subject);
	free(prog__state(prog));
}

void progs__prune(struct progs *progs)
{
	vec__remove_if(&progs->all, prog, prog__state(*prog)->gone, drop(*prog));
}

void progs__exit(struct progs *progs)
{
	vec__free_all(&progs->all, drop);
	vec__exit_all(&progs->doubtful, doubtful_prog__exit);
	loads__free(take_ptr(progs->loads));
}
