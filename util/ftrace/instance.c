// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/instance.h"

#include <sys/file.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"

#define INSTANCE_PREFIX "perf-bpf-"
#define SETUP_SECONDS	30
#define GRAPH_TRACER	"function_graph"

static bool offers_graph(struct tracefs_instance *instance)
{
	__free char *tracers = control__text(instance, "available_tracers");

	return tracers && strstr(tracers, GRAPH_TRACER);
}

static int not_allowed(const char *dir)
{
	int err = errno;
	const char *hint = geteuid() ? "run as root" : "give the container the tracefs of its host";

	if (privilege__locked_down())
		return pr_err(-EPERM, "cannot trace: " LOCKDOWN_REASON HINT LOCKDOWN_REMEDY);
	if (err == EROFS)
		hint = "mount it read-write";
	return pr_err(-EPERM, "no permission to trace: cannot use %s: %s" HINT "%s", dir,
		      strerror(err), hint);
}

bool ftrace__is_enabled(void)
{
	long enabled;

	return fs__read_long(&enabled, "/proc/sys/kernel/ftrace_enabled") || enabled;
}

static int check_machine(struct ftrace_instance *ftrace)
{
	const char *dir = fs__tracefs();
	__free char *tracers = NULL;

	/* libtracefs would mount it, and leave it mounted. */
	if (!dir)
		return pr_err(-ENOENT, "tracefs is not mounted" HINT
				       "as root: mount -t tracefs tracefs /sys/kernel/tracing");
	if (faccessat(AT_FDCWD, dir, R_OK | X_OK, AT_EACCESS))
		return not_allowed(dir);
	tracefs_set_loglevel(TEP_LOG_NONE);
	if (!tracefs_set_tracing_dir((char *)dir))
		ftrace->top = tracefs_instance_alloc(dir, NULL);
	if (!ftrace->top)
		return not_allowed(dir);
	ftrace->journal.top = ftrace->top;

	tracers = control__text(ftrace->top, "available_tracers");
	if (!tracers)
		return not_allowed(dir);
	if (!strstr(tracers, GRAPH_TRACER) ||
	    !tracefs_file_exists(ftrace->top, "set_ftrace_filter"))
		return pr_err(
			-EOPNOTSUPP,
			"this kernel has no function_graph tracer" HINT
			"use one with CONFIG_FUNCTION_GRAPH_TRACER and CONFIG_DYNAMIC_FTRACE");
	if (!ftrace__is_enabled())
		return pr_err(-EOPNOTSUPP, "function tracing is switched off" HINT
					   "sysctl kernel.ftrace_enabled=1");
	return 0;
}

static int open_locks(struct ftrace_instance *ftrace)
{
	const char *dir = fs__tracefs();

	ftrace->session_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (ftrace->session_fd < 0 || faccessat(ftrace->session_fd, "tracing_on", W_OK, AT_EACCESS))
		return not_allowed(dir);
	ftrace->setup_fd = openat(ftrace->session_fd, "instances", O_RDONLY | O_CLOEXEC);
	return ftrace->setup_fd < 0 ? not_allowed(dir) : 0;
}

/* The holder may be stopped, and our signals are blocked, so the wait is limited. */
static bool lock_setup(const struct ftrace_instance *ftrace)
{
	u64 deadline = clock__now() + SETUP_SECONDS * NSEC_PER_SEC;

	while (flock(ftrace->setup_fd, LOCK_EX | LOCK_NB)) {
		if (errno != EWOULDBLOCK || clock__now() > deadline)
			return false;
		usleep(10000);
	}
	return true;
}

/* A live session keeps a file of its instance open, and the kernel then refuses to remove it. */
static void remove_dead_instances(void)
{
	__cleanup(globfree) glob_t paths = {};

	fs__glob(&paths, "%s/instances/" INSTANCE_PREFIX "[0-9]*", fs__tracefs());
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		if (!rmdir(paths.gl_pathv[i]))
			pr_note("removed %s, which a killed session left", paths.gl_pathv[i]);
	}
}

static bool has_graph_on(const char *dir)
{
	__free char *tracer = fs__read("%s/current_tracer", dir);

	return tracer && streq(tracer, GRAPH_TRACER);
}

bool ftrace_instance__is_abandoned(void)
{
	__close int session_fd = open(fs__tracefs(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	__close int setup_fd = openat(session_fd, "instances", O_RDONLY | O_CLOEXEC);
	bool abandoned;
	__cleanup(globfree) glob_t paths = {};

	/* In the order in which a session takes them, so that none fails because of us. */
	if (flock(setup_fd, LOCK_EX | LOCK_NB) || flock(session_fd, LOCK_EX | LOCK_NB))
		return false;
	abandoned = fs__exists(JOURNAL_PATH) && has_graph_on(fs__tracefs());
	fs__glob(&paths, "%s/instances/" INSTANCE_PREFIX "[0-9]*", fs__tracefs());
	for (size_t i = 0; i < paths.gl_pathc; i++)
		abandoned |= has_graph_on(paths.gl_pathv[i]);
	close_fd(&session_fd);
	return abandoned;
}

static int lock_session(struct ftrace_instance *ftrace)
{
	if (!flock(ftrace->session_fd, LOCK_EX | LOCK_NB))
		return journal__recover(ftrace->top);
	if (flock(ftrace->session_fd, LOCK_SH | LOCK_NB))
		return pr_err(-EBUSY, "another 'perf-bpf ftrace' is running, and needs the tracer "
				      "to itself" HINT "wait for it to end");
	ftrace->other_user = xstrdup("another 'perf-bpf ftrace'");
	return 0;
}

/* The tracer that is recording there, or NULL. */
static char *running_tracer(struct tracefs_instance *instance)
{
	if (control__is(instance, "current_tracer", "nop") ||
	    control__is(instance, "tracing_on", "0"))
		return NULL;
	return control__read(instance, "current_tracer");
}

static int look_for_other_user(const char *name, void *ctx)
{
	__cleanup(tracefs_instance_free_p) struct tracefs_instance *instance =
		tracefs_instance_alloc(fs__tracefs(), name);
	__free char *tracer = instance ? running_tracer(instance) : NULL;
	struct ftrace_instance *ftrace = ctx;

	if (!ftrace->other_user && tracer && streq(tracer, GRAPH_TRACER))
		ftrace->other_user = xasprintf("the " GRAPH_TRACER " tracer in %s%s%s",
					       fs__tracefs(), name ? "/instances/" : "",
					       name ?: "");
	return 0;
}

static void remove_instance(struct ftrace_instance *ftrace)
{
	close_fd(&ftrace->instance_fd);
	if (tracefs_instance_destroy(ftrace->instance))
		pr_warn("cannot remove the tracefs instance %s: %m" HINT "the next session will",
			tracefs_instance_get_name(ftrace->instance));
	tracefs_instance_free(take_ptr(ftrace->instance));
}

static int make_instance(struct ftrace_instance *ftrace)
{
	char name[32];
	int nr = 0;

	do
		snprintf(name, sizeof(name), INSTANCE_PREFIX "%d", nr++);
	while (tracefs_instance_exists(name));

	ftrace->instance = tracefs_instance_create(name);
	if (!ftrace->instance)
		return pr_err(-EIO,
			      "cannot make the instance %s/instances/%s: %m" HINT
			      "that takes root, and some memory for each CPU",
			      fs__tracefs(), name);
	ftrace->instance_fd = tracefs_instance_file_open(ftrace->instance, "tracing_on",
							 O_RDONLY | O_CLOEXEC);
	if (!offers_graph(ftrace->instance))
		remove_instance(ftrace);
	return 0;
}

/* The first event that is being recorded. Loading a BPF program may switch one on for good. */
static char *running_event(struct tracefs_instance *instance)
{
	__free char *events = control__text(instance, "set_event");
	char *rest = control__is(instance, "tracing_on", "0") ? NULL : events;

	for (char *event; (event = strsep(&rest, "\n"));) {
		if (*event && !streq(event, "bpf_trace:bpf_trace_printk"))
			return xstrdup(event);
	}
	return NULL;
}

static int take_top_level(struct ftrace_instance *ftrace)
{
	__free char *tracer = running_tracer(ftrace->top);
	__free char *event = running_event(ftrace->top);

	if (tracer || event)
		return pr_err(-EBUSY,
			      "the %s '%s' is running, and this kernel cannot run " GRAPH_TRACER
			      " beside it" HINT
			      "wait for it to end, or pause it: echo 0 >%s/tracing_on",
			      tracer ? "tracer" : "trace event", tracer ?: event, fs__tracefs());
	ftrace->instance = ftrace->top;
	return 0;
}

int ftrace_instance__acquire(struct ftrace_instance *ftrace)
{
	int err;

	*ftrace = (struct ftrace_instance){ .setup_fd = -1, .session_fd = -1, .instance_fd = -1 };
	err = check_machine(ftrace) ?: open_locks(ftrace);
	if (err)
		return err;
	if (!lock_setup(ftrace))
		return pr_err(-EBUSY,
			      "another 'perf-bpf ftrace' has been setting up for %d seconds" HINT
			      "if it is stopped, let it go on or kill it",
			      SETUP_SECONDS);

	remove_dead_instances();
	err = lock_session(ftrace);
	if (err)
		return err;
	look_for_other_user(NULL, ftrace);
	tracefs_instances_walk(look_for_other_user, ftrace);
	err = make_instance(ftrace);
	if (!err && !ftrace->instance)
		err = take_top_level(ftrace);
	if (!err)
		pr_debug("tracing in %s",
			 tracefs_instance_get_name(ftrace->instance) ?: "the top level of tracefs");
	return err;
}

int ftrace_instance__settle(struct ftrace_instance *ftrace)
{
	int err = journal__seal(&ftrace->journal);

	if (ftrace->other_user)
		pr_warn("%s is running too, and durations include what that costs",
			ftrace->other_user);
	if (!ftrace->journal.entries.nr)
		flock(ftrace->session_fd, LOCK_SH);
	flock(ftrace->setup_fd, LOCK_UN);
	return err;
}

void ftrace_instance__release(struct ftrace_instance *ftrace)
{
	if (!ftrace->top)
		return;
	if (ftrace->instance) {
		lock_setup(ftrace);
		if (!ftrace_instance__at_top(ftrace))
			remove_instance(ftrace);
	}
	journal__undo(&ftrace->journal);
	close_fd(&ftrace->session_fd);
	close_fd(&ftrace->setup_fd);
	tracefs_instance_free(ftrace->top);
	free(ftrace->other_user);
	*ftrace = (struct ftrace_instance){};
}

struct tracefs_instance *ftrace_instance__locate(const struct ftrace_instance *ftrace,
						 const char *file)
{
	/* An instance has files for these, but on 6.12 they are the top level's switches. */
	if (streq(file, "options/sleep-time") || streq(file, "options/funcgraph-irqs"))
		return ftrace->top;
	return tracefs_file_exists(ftrace->instance, file) ? ftrace->instance : ftrace->top;
}

int ftrace_instance__prepare(struct ftrace_instance *ftrace, const char *file)
{
	if (ftrace_instance__locate(ftrace, file) != ftrace->top)
		return 0;
	if (ftrace->other_user)
		return pr_err(
			-EBUSY,
			"%s is running, and %s/%s cannot change without disturbing it" HINT
			"wait for it to end; -G, -g and --graph-opts hold for the whole machine",
			ftrace->other_user, fs__tracefs(), file);
	return journal__save(&ftrace->journal, file);
}

int ftrace_instance__set(struct ftrace_instance *ftrace, const char *file, const char *value)
{
	struct tracefs_instance *instance = ftrace_instance__locate(ftrace, file);
	int err;

	if (control__is(instance, file, value))
		return 0;
	err = ftrace_instance__prepare(ftrace, file);
	if (err)
		return err;

	pr_debug("setting %s to '%s'", file, value);
	err = control__write(instance, file, value, NULL);
	if (err == -EBUSY)
		return pr_err(err,
			      "cannot set %s: something else is using the tracer" HINT
			      "end whatever reads %s/trace_pipe, and the function profiler",
			      file, fs__tracefs());
	return err ? pr_err(-EIO, "cannot set %s to '%.64s': %s", file, value, strerror(-err)) : 0;
}
