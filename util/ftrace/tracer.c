// SPDX-License-Identifier: GPL-2.0-only
/*
 * The options become settings in tracefs: the size of the buffers, a clock that all CPUs share, and
 * the CPUs, tasks and functions to trace. On a kernel whose instances lack function_graph, those are
 * the machine's own settings. So whatever can be refused is checked before anybody's records are
 * lost, and what another tool could change under us is checked again at the end.
 */
#include "ftrace/tracer.h"

#include <bpf/bpf.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "bpf_skel/global_pids.skel.h"

/* For each CPU: 4 MiB holds 60,000 calls. Large machines get less, down to the kernel's default. */
#define BUFFER_KB	4096
#define BUFFER_LEAST_KB 1408
#define BUFFERS_KB	(256 * 1024)
#define WAKE_PERCENT	25

/* With this few functions traced, reading a page of calls cannot cause another page of calls. */
#define FEW_FUNCTIONS 8

#define INITIAL_PID_NAMESPACE 0xeffffffcU /* its inode number, which is fixed */

static int copy_file(int from, int to)
{
	char text[16384];
	ssize_t len;

	while ((len = read(from, text, sizeof(text))) > 0) {
		if (write(to, text, len) != len)
			return -ENOSPC;
	}
	return len ? -errno : 0;
}

/* Any change of tracer empties the buffer, and nothing can put records back. */
static int rescue_records(struct ftrace_instance *ftrace, const struct cpus *cpus)
{
	__free char *path = xasprintf("%s/perf-bpf-trace.XXXXXX",
				      secure_getenv("TMPDIR") ?: "/tmp");
	__close int from = -1;
	__close int to = -1;
	u64 nr = 0;
	int err;

	for (int cpu = 0; ftrace_instance__at_top(ftrace) && cpu < cpus->nr; cpu++)
		nr += control__stat(ftrace->top, cpu, "entries");
	if (!nr)
		return 0;

	from = tracefs_instance_file_open(ftrace->top, "trace", O_RDONLY | O_CLOEXEC);
	to = from < 0 ? -1 : mkostemp(path, O_CLOEXEC);
	err = to < 0 ? -errno : copy_file(from, to);
	if (!err) {
		pr_note("the trace buffer held %llu unread records, which are now in %s", nr, path);
		return 0;
	}
	if (to >= 0)
		unlink(path);
	return pr_err(-EIO,
		      "the trace buffer holds unread records, and they cannot be saved: %s" HINT
		      "set TMPDIR to a place with room, or discard them: echo >%s/trace",
		      strerror(-err), fs__tracefs());
}

static int resize(struct ftrace_instance *ftrace, const char *file, u64 kb)
{
	__free char *value = xasprintf("%llu", kb);
	int err = ftrace_instance__prepare(ftrace, file);

	if (err)
		return err;
	pr_debug("setting %s to '%s'", file, value);
	err = control__write(ftrace->instance, file, value, NULL);
	if (err)
		return pr_err(-ENOMEM,
			      "cannot have a buffer of %llu KiB for each CPU: %s" HINT
			      "ask for less with -m",
			      kb, strerror(-err));
	return 0;
}

/* The kernel would try until the OOM killer steps in. */
static int choose_buffer_size(struct tracer *tracer, u64 asked_kb)
{
	long nr_cpus = MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
	u64 available_kb = fs__read_field("MemAvailable:", LONG_MAX, "/proc/meminfo");
	u64 most = available_kb / 4 * 3 / nr_cpus;
	u64 usual = MIN(MAX(BUFFERS_KB / nr_cpus, BUFFER_LEAST_KB), BUFFER_KB);

	tracer->buffer_kb = asked_kb ?: MAX(MIN(usual, most / 4), 1);
	if (asked_kb > most)
		return pr_err(-ENOMEM,
			      "cannot have a buffer of %llu KiB for each of %ld CPU(s): "
			      "there is not that much memory" HINT "the most for now is -m %lluK",
			      asked_kb, nr_cpus, most);
	return 0;
}

static int set_buffer_size(struct ftrace_instance *ftrace, const struct cpus *cpus, u64 kb)
{
	int err = 0;

	/* It reads X if the CPUs' buffers differ, and then each has to be put back by itself. */
	if (!control__is(ftrace->instance, "buffer_size_kb", "X"))
		return resize(ftrace, "buffer_size_kb", kb);
	for_each_cpu(cpus, cpu) {
		__free char *file = xasprintf("per_cpu/cpu%d/buffer_size_kb", cpu);

		err = err ?: resize(ftrace, file, kb);
	}
	return err;
}

/*
 * The default clock is each CPU's own, and cannot order a task's events across CPUs. "mono" can,
 * without a lock. But where it is read from a device, that takes longer than most calls do.
 */
static const char *choose_clock(void)
{
	__free char *source =
		fs__read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
	bool slow = !source || streq(source, "hpet") || streq(source, "acpi_pm") ||
		    streq(source, "pit") || strstr(source, "jiffies");

	return slow ? "global" : "mono";
}

/* The mask is in groups of 32 CPUs, the highest first. */
static int set_cpus(struct ftrace_instance *ftrace, const struct cpus *cpus)
{
	__free char *mask = NULL;
	u32 group = 0;

	for (int cpu = cpus->nr - 1; cpu >= 0; cpu--) {
		group |= (u32)cpus->at[cpu].wanted << cpu % 32;
		if (cpu % 32)
			continue;
		text__append(&mask, ",", mask ? "%08x" : "%x", group);
		group = 0;
	}
	return ftrace_instance__set(ftrace, "tracing_cpumask", mask);
}

/*
 * With a threshold the kernel records no entries, so where we need them we apply it ourselves.
 * On an old kernel, only they tell our calls from what earlier sessions left in the tasks.
 */
static bool needs_entries(const struct tracer *tracer, const struct ftrace_config *config)
{
	char *const *chosen = tracer->chosen.patterns;

	if (config->needs_self || !config->graph.thresh_us)
		return true;
	return ftrace_instance__at_top(&tracer->ftrace) &&
	       (chosen[FILTER_GRAPH] || chosen[FILTER_NOGRAPH] || config->graph.no_sleep);
}

static int set_options(struct ftrace_instance *ftrace, const struct graph_opts *graph,
		       bool exits_only)
{
	const struct {
		const char *file;
		u64 value;
	} options[] = {
		{ "options/overwrite", 1 },	 /* or the kernel does not mark a loss */
		{ "options/block", 0 },		 /* or poll() never waits */
		{ "options/pause-on-trace", 0 }, /* or a look at the file "trace" stops us */
		{ "buffer_percent", WAKE_PERCENT },
		{ "options/sleep-time", !graph->no_sleep },
		{ "options/funcgraph-irqs", !graph->no_irqs },
		{ "max_graph_depth", graph->depth },
		{ "tracing_thresh", exits_only ? graph->thresh_us : 0 },
	};
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(options); i++) {
		const char *file = options[i].file;
		__free char *value = xasprintf("%llu", options[i].value);

		err = ftrace_instance__set(ftrace, file, value);
		/* In case that this kernel does give an instance a switch of its own. */
		if (!err && tracefs_file_exists(ftrace->instance, file) &&
		    !control__is(ftrace->instance, file, value) &&
		    control__write(ftrace->instance, file, value, NULL))
			err = pr_err(-EIO, "cannot set %s", file);
	}
	return err;
}

DEFINE_CLEANUP(struct global_pids_bpf, global_pids_bpf__destroy)

static bool in_initial_namespace(void)
{
	struct stat st;

	/* A kernel without pid namespaces has the directory, but not the file. */
	if (stat("/proc/self/ns/pid", &st))
		return !stat("/proc/self/ns", &st);
	return st.st_ino == INITIAL_PID_NAMESPACE;
}

/* /proc shows no ids from further out than its own namespace. */
static int read_global_ids(struct hashmap *global)
{
	__cleanup(global_pids_bpf__destroy_p) struct global_pids_bpf *skel =
		global_pids_bpf__open_and_load();
	__close int fd = -1;
	int records[512][2];
	ssize_t len;

	if (!skel || global_pids_bpf__attach(skel))
		return -errno;
	fd = bpf_iter_create(bpf_link__fd(skel->links.perf_bpf_pids));
	if (fd < 0)
		return fd;
	while ((len = read(fd, records, sizeof(records))) > 0) {
		for (size_t i = 0; i < len / sizeof(records[0]); i++) {
			if (!hashmap__has(global, records[i][0]))
				hashmap__add(global, records[i][0], records[i][1]);
		}
	}
	return len ? -errno : 0;
}

/* tracefs knows tasks by their ids in the initial namespace. If we are there, @global stays empty. */
static int find_global_ids(struct hashmap *global)
{
	int err = in_initial_namespace() ? 0 : read_global_ids(global);

	if (err)
		return pr_err(-EOPNOTSUPP,
			      "cannot find the kernel's ids for this pid namespace's tasks: %s" HINT
			      "that takes BPF and the kernel's BTF; or run in the host's namespace",
			      strerror(-err));
	return 0;
}

/* Returns HASHMAP_NONE for a task that has gone. */
static u32 global_id(const struct hashmap *global, u32 id)
{
	return global->nr ? hashmap__find(global, id) : id;
}

static int add_pids(struct ftrace_instance *ftrace, const struct tasks *tasks)
{
	__cleanup(hashmap__exit) struct hashmap global = {};
	__free char *text = xcalloc(tasks->threads.nr + 1, sizeof("2147483647"));
	int err = find_global_ids(&global);
	size_t len = 0;

	if (err)
		return err;
	vec__for_each(&tasks->threads, thread) {
		u32 id = global_id(&global, (*thread)->id);

		if (id != HASHMAP_NONE)
			len += sprintf(text + len, "%u ", id);
	}

	/* An empty list would mean all tasks. */
	if (!len)
		return pr_err(-ESRCH, "the tasks to trace are gone");
	pr_debug("adding '%.200s' to set_ftrace_pid", text__trim(text));
	err = control__append(ftrace->instance, "set_ftrace_pid", text);
	return err ? pr_err(-EIO, "cannot set set_ftrace_pid: %s", strerror(-err)) : 0;
}

static int trace_some_tasks(struct ftrace_instance *ftrace, struct tasks *tasks, bool inherit)
{
	int err = first_of(
		ftrace_instance__set(ftrace, "options/function-fork", inherit ? "1" : "0"),
		ftrace_instance__prepare(ftrace, "set_ftrace_pid"), add_pids(ftrace, tasks));

	/* From now on the kernel follows new threads, but there may have been some in between. */
	return !err && tasks__add_new_threads(tasks) ? add_pids(ftrace, tasks) : err;
}

/*
 * Reading calls makes calls, so we must be left out. If the kernel does that, it also leaves out
 * the interrupts that happen to hit us. We do it ourselves whenever that is safe.
 */
static int trace_all_tasks(struct tracer *tracer)
{
	__cleanup(hashmap__exit) struct hashmap global = {};
	int err = find_global_ids(&global);
	u32 pid = global_id(&global, getpid());
	__free char *text = xasprintf("%u", pid);

	if (err)
		return err;
	if (!tracer->nr_functions || tracer->nr_functions > FEW_FUNCTIONS)
		return ftrace_instance__set(&tracer->ftrace, "set_ftrace_notrace_pid", text);
	tracer->own_pid = pid;
	return 0;
}

static int set_tasks(struct tracer *tracer, struct tasks *tasks, bool inherit)
{
	struct ftrace_instance *ftrace = &tracer->ftrace;
	int err = first_of(ftrace_instance__set(ftrace, "set_ftrace_pid", NO_PID_FILTER),
			   ftrace_instance__set(ftrace, "set_ftrace_notrace_pid", NO_PID_FILTER));

	if (!err && tasks->threads.nr)
		return trace_some_tasks(ftrace, tasks, inherit);
	return err ?: trace_all_tasks(tracer);
}

int tracer__open(struct tracer *tracer, const struct ftrace_config *config, const struct cpus *cpus,
		 struct tasks *tasks)
{
	struct ftrace_instance *ftrace = &tracer->ftrace;
	int err = ftrace_instance__acquire(ftrace);

	err = err ?: choose_buffer_size(tracer, config->buffer_kb);
	err = err ?: ftrace_instance__set(ftrace, "tracing_on", "0");
	if (err)
		return err;
	tracer->nr_functions = filters__apply(&config->filters, ftrace, &tracer->chosen);
	if (tracer->nr_functions < 0)
		return tracer->nr_functions;
	tracer->exits_only = !needs_entries(tracer, config);

	/* Mistakes in the options have been found by now, before anybody's records are lost. */
	err = rescue_records(ftrace, cpus);
	err = err ?: ftrace_instance__set(ftrace, "current_tracer", "nop");
	err = err ?: set_buffer_size(ftrace, cpus, tracer->buffer_kb);
	err = err ?: ftrace_instance__set(ftrace, "trace_clock", choose_clock());
	err = err ?: set_cpus(ftrace, cpus);
	err = err ?: set_options(ftrace, &config->graph, tracer->exits_only);
	err = err ?: set_tasks(tracer, tasks, !config->no_inherit);
	err = err ?: ftrace_instance__set(ftrace, "current_tracer", "function_graph");
	return err ?: ftrace_instance__settle(ftrace);
}

/* Settings that another tool can change under us, if they are at the top level. */
static const char *const shared_files[NR_SHARED_SETTINGS] = { "set_ftrace_filter",
							      "set_ftrace_notrace",
							      "set_ftrace_notrace_pid",
							      "set_graph_function",
							      "set_graph_notrace",
							      "max_graph_depth",
							      "options/sleep-time",
							      "options/funcgraph-irqs",
							      "tracing_thresh",
							      "tracing_cpumask",
							      "trace_clock" };

int tracer__start(struct tracer *tracer)
{
	for (int i = 0; i < NR_SHARED_SETTINGS; i++) {
		if (ftrace_instance__locate(&tracer->ftrace, shared_files[i]) == tracer->ftrace.top)
			tracer->shared[i] = control__read(tracer->ftrace.top, shared_files[i]);
	}
	return ftrace_instance__set(&tracer->ftrace, "tracing_on", "1");
}

void tracer__stop(struct tracer *tracer)
{
	struct tracefs_instance *instance = tracer->ftrace.instance;
	bool was_on = control__is(instance, "tracing_on", "1");

	control__write(instance, "tracing_on", "0", NULL);
	for (int i = 0; i < NR_SHARED_SETTINGS; i++) {
		if (tracer->shared[i] &&
		    !control__is(tracer->ftrace.top, shared_files[i], tracer->shared[i]))
			pr_warn("something else changed %s/%s, so the results may be wrong" HINT
				"run one tracing tool at a time",
				fs__tracefs(), shared_files[i]);
	}
	if (!was_on || !ftrace__is_enabled())
		pr_warn("something else switched tracing off, and the calls since are missing" HINT
			"look for another tracing tool, or a 'traceoff' trigger");
}

void tracer__close(struct tracer *tracer)
{
	ftrace_instance__release(&tracer->ftrace);
	for (int i = 0; i < NR_SHARED_SETTINGS; i++)
		free(take_ptr(tracer->shared[i]));
	filters__exit(&tracer->chosen);
}
