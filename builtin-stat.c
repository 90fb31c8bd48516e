// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf stat: count events for BPF programs, a command, tasks, cgroups or CPUs. */
#include <limits.h>
#include <signal.h>

#include "base/clock.h"
#include "base/log.h"
#include "builtin.h"
#include "report/print/printer.h"
#include "session/gate_sink.h"
#include "session/guest.h"
#include "session/kernels.h"
#include "session/measure.h"
#include "session/prom_export.h"

#define MSEC_MAX INT_MAX

/* The values of -e and --filter in their order, since a filter belongs to the -e before it. */
struct event_arg {
	const char *text;
	bool is_filter;
};
typedef VEC(struct event_arg) event_args_t;

struct stat_opts {
	struct measure_config measure;
	struct printer_config output;
	struct gate_config gate;
	struct prom_config prom;
	struct emulate_config emulate;
	str_list_t progs;
	event_args_t events;
	int detail;
	bool null, all_user, all_kernel, no_merge;
	long delay_ms, interval_ms, timeout_ms;
	bool per_prog, per_thread;
	bool per_cpus[CPUS_BY_CACHE]; /* by grouping */
	const char *per_cache;
};

static int parse_event(const char *arg, void *events)
{
	*vec__push((event_args_t *)events) = (struct event_arg){ arg, false };
	return 0;
}

static int parse_filter(const char *arg, void *value)
{
	event_args_t *events = value;

	if (!events->nr)
		return pr_err(-EINVAL, "--filter has to follow an -e that names tracepoints");
	*vec__push(events) = (struct event_arg){ arg, true };
	return 0;
}

#define O	struct stat_opts
#define TARGET	measure.session.target
#define COUNTER measure.session.counter

static const struct opt stat_opts[] = {
	OPT_HEADING("What to measure"),
	PROGS_OPT(O, progs),
	OPT_STRING(0, "func", O, TARGET.func, "NAME", "with -b, only this function of the program"),
	OPT_FLAG('a', "all-cpus", O, TARGET.system_wide, "all CPUs"),
	OPT_STRING('C', "cpu", O, TARGET.cpus, "CPUS", "these CPUs, as in 0,2-3"),
	OPT_STRING('p', "pid", O, TARGET.pids, "PIDS", "these processes"),
	OPT_STRING('t', "tid", O, TARGET.tids, "TIDS", "these threads"),
	OPT_STRING('G', "cgroup", O, TARGET.cgroups, "CGROUPS",
		   "a cgroup for each event, or one for all"),
	OPT_STRING(0, "for-each-cgroup", O, TARGET.each_cgroup, "CGROUPS",
		   "all events in each of these cgroups"),
	INHERIT_OPTS(O, TARGET.no_inherit),

	OPT_HEADING("What to count"),
	OPT_CUSTOM('e', "event", O, events, "EVENTS", parse_event,
		   "events, in perf's syntax; see 'perf-bpf list'"),
	OPT_CUSTOM(0, "filter", O, events, "FILTER", parse_filter,
		   "filter the tracepoints of the -e before it"),
	OPT_FLAG('n', "null", O, null, "no default events: only time the command"),
	OPT_FLAG(0, "all-user", O, all_user, "count all events in user space only"),
	OPT_FLAG(0, "all-kernel", O, all_kernel, "count all events in the kernel only"),
	OPT_COUNT('d', "detailed", O, detail, "add cache events; up to three times for more"),
	RAW_OPT(O, COUNTER.raw),
	OPT_NUMBER(0, "sample", O, COUNTER.sample, "N", 1, 1000000,
		   "with -b, measure about one run in N"),
	OPT_FLAG(0, "hist", O, COUNTER.hist, "with -b, show how each event varies from run to run"),
	OPT_CLEAR(0, "scale", O, measure.session.no_scale, "scale partial counts (the default)"),
	OPT_FLAG(0, "no-scale", O, measure.session.no_scale, "leave partial counts as they are"),
	OPT_FLAG(0, "bpf-counters", O, COUNTER.shared, "share the counters with other sessions"),
	REGISTRY_OPT(O, COUNTER.registry),

	OPT_HEADING("When"),
	INTERVAL_OPT(O, interval_ms),
	INTERVAL_COUNT_OPT(0, O, measure.interval_count),
	TIMEOUT_OPT(O, timeout_ms, MSEC_MAX),
	OPT_NUMBER('D', "delay", O, delay_ms, "MS", -1, MSEC_MAX,
		   "start counting after MS milliseconds (-1: by --control)"),
	OPT_STRING(0, "control", O, measure.control, "CHANNEL",
		   "take enable and disable from fifo:CTL[,ACK] or fd:CTL[,ACK]"),
	OPT_NUMBER('r', "repeat", O, measure.repeat, "N", 0, 1000000,
		   "measure N times (0: until interrupted); show mean and spread"),
	OPT_STRING(0, "pre", O, measure.pre, "COMMAND", "run this before each measurement"),
	OPT_STRING(0, "post", O, measure.post, "COMMAND", "run this after each measurement"),

	OPT_HEADING("Print a row"),
	OPT_FLAG(0, "per-prog", O, per_prog, "for each program, the most expensive first"),
	OPT_FLAG(0, "per-owner", O, TARGET.per_owner, "for each process that holds programs"),
	OPT_FLAG(0, "per-thread", O, per_thread, "for each thread, with -p, -t or -a"),
	OPT_FLAG('A', "no-aggr", O, per_cpus[CPUS_APART], "for each CPU"),
	OPT_FLAG(0, "per-core", O, per_cpus[CPUS_BY_CORE], "for each core"),
	OPT_OPTIONAL(0, "per-cache", O, per_cache, "L1|L2|L3|L4", "",
		     "for each cache of this level, or of the last"),
	OPT_FLAG(0, "per-cluster", O, per_cpus[CPUS_BY_CLUSTER], "for each cluster of cores"),
	OPT_FLAG(0, "per-die", O, per_cpus[CPUS_BY_DIE], "for each die"),
	OPT_FLAG(0, "per-socket", O, per_cpus[CPUS_BY_SOCKET], "for each socket"),
	OPT_FLAG(0, "per-node", O, per_cpus[CPUS_BY_NODE], "for each NUMA node"),
	OPT_FLAG(0, "no-merge", O, no_merge, "for each kind of core, on a hybrid CPU"),
	OPT_FLAG(0, "summary", O, output.summary, "with -I, for the whole time too"),

	OPT_HEADING("Output"),
	PRINTER_OPTS(O, output),
	OPT_NUMBER(0, "log-fd", O, output.output.log_fd, "FD", 1, INT_MAX,
		   "write to this file descriptor"),
	OPT_CLEAR('B', "big-num", O, output.no_big_num,
		  "separate thousands in the table (the default)"),
	OPT_FLAG(0, "no-big-num", O, output.no_big_num, "do not separate thousands"),
	OPT_FLAG(0, "no-csv-summary", O, output.no_csv_summary,
		 "do not start the summary's CSV rows with 'summary'"),
	OPT_FLAG(0, "interval-clear", O, output.interval_clear,
		 "clear the terminal before each interval"),
	OPT_FLAG(0, "table", O, output.table, "with -r, show the time of each repeat"),
	OPT_FLAG(0, "quiet", O, output.quiet, "print no results and no notes"),
	OPT_STRING(0, "prom", O, prom.path, "FILE", "keep the counts in FILE, for Prometheus"),
	OPT_CUSTOM(0, "prom-labels", O, prom.labels, "owner|hook|device", prom_config__parse_labels,
		   "add these labels, separated by commas"),
	GATE_OPTS(O, gate),

	EMULATE_OPTS(O, emulate),

	OPT_REFUSED('M', "metrics", NULL),
	OPT_REFUSED('S', "sync", "use --pre sync"),
	OPT_REFUSED('T', "transaction", NULL),
	OPT_REFUSED('g', "group", "write the group as -e '{cycles,instructions}'"),
	OPT_REFUSED(0, "pfm-events", "-e takes libpfm4's names too"),
	OPT_REFUSED(0, "cputype", "name the PMU, as in -e cpu_core/cycles/"),
	OPT_REFUSED(0, "hybrid-merge", "the counts of all kinds of core are merged already"),
	OPT_REFUSED(0, "iostat", NULL),
	OPT_REFUSED(0, "metric-no-group", NULL),
	OPT_REFUSED(0, "metric-no-merge", NULL),
	OPT_REFUSED(0, "metric-no-threshold", NULL),
	OPT_REFUSED(0, "metric-only", NULL),
	OPT_REFUSED(0, "percore-show-thread", NULL),
	OPT_REFUSED(0, "smi-cost", NULL),
	OPT_REFUSED(0, "td-level", NULL),
	OPT_REFUSED(0, "topdown", NULL),
	OPT_END(),
};

static int nr_groupings(const struct stat_opts *opts)
{
	int nr = !!opts->per_cache;

	for (size_t i = 0; i < ARRAY_SIZE(opts->per_cpus); i++)
		nr += opts->per_cpus[i];
	return nr;
}

static int choose_grouping(const struct stat_opts *opts, enum cpu_grouping *grouping)
{
	const char *level = opts->per_cache;

	for (size_t i = 0; i < ARRAY_SIZE(opts->per_cpus); i++) {
		if (opts->per_cpus[i])
			*grouping = i;
	}
	if (!level)
		return 0;
	if (*level && (!strchr("Ll", level[0]) || level[1] < '1' || level[1] > '4' || level[2]))
		return pr_err(-EINVAL, "--per-cache takes L1, L2, L3 or L4, not '%.64s'", level);
	*grouping = CPUS_BY_CACHE + (*level ? level[1] - '0' : 0);
	return 0;
}

/* Each rule is a mistake, and the message for it. */
static int check_options(const struct stat_opts *opts)
{
	const struct measure_config *measure = &opts->measure;
	const struct target_config *target = &measure->session.target;
	const struct counter_config *counter = &measure->session.counter;
	bool progs = opts->progs.nr, tasks = target->pids || target->tids;
	bool cgroups = target->cgroups || target->each_cgroup;
	bool cpus = target->system_wide || target->cpus;
	int by_cpu = nr_groupings(opts);
	const struct {
		bool broken;
		const char *message;
	} rules[] = {
		{ progs && (tasks || cgroups),
		  "-b counts a program wherever it runs, and does not go with -p, -t or cgroups" },
		{ tasks && (cpus || cgroups),
		  "-p and -t follow tasks everywhere, and do not go with -a, -C or cgroups" },
		{ target->cgroups && target->each_cgroup,
		  "-G and --for-each-cgroup do not go together" },
		{ !progs && (target->func || opts->per_prog),
		  "--func and --per-prog need programs, from -b" },
		{ target->per_owner &&
			  (!progs || opts->per_prog || gate_config__is_set(&opts->gate)),
		  "--per-owner needs -b, and does not go with --per-prog or with saved results" },
		{ opts->emulate.enabled &&
			  (tasks || measure->control || (!progs && (cpus || cgroups))),
		  "--emulate counts programs or the command, and does not go with -a, -C, -p, -t, cgroups or --control" },
		{ !progs && (counter->raw || counter->sample || counter->hist),
		  "--raw, --sample and --hist need programs, from -b" },
		{ by_cpu + opts->per_thread > 1,
		  "choose one of -A, --per-thread, --per-core, --per-socket and their like" },
		{ by_cpu && (tasks || (measure->command && !progs && !cpus && !cgroups)),
		  "-A, --per-core, --per-socket and their like need -a, -C, -b or cgroups" },
		{ opts->per_thread && (progs || cgroups || target->cpus || (!tasks && !cpus)),
		  "--per-thread needs -p, -t or -a, and no other target" },
		{ opts->all_user && opts->all_kernel,
		  "--all-user and --all-kernel do not go together" },
		{ opts->no_merge && target->cgroups && strchr(target->cgroups, ','),
		  "--no-merge adds events, so -G can name only one cgroup; use --for-each-cgroup" },
		{ measure->starts_disabled && !measure->control,
		  "-D -1 needs --control, or counting would never start" },
		{ opts->prom.path && opts->emulate.vm.kernels.nr > 1,
		  "--prom takes one kernel; run once with each" },
		{ opts->output.table && measure->repeat == 1, "--table needs -r" },
		{ measure->interval_count && !opts->interval_ms, "--interval-count needs -I" },
		{ measure->repeat != 1 && !measure->command && !opts->timeout_ms &&
			  !measure->interval_count,
		  "-r needs a command or --timeout, to end each measurement" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (rules[i].broken)
			return pr_err(-EINVAL, "%s", rules[i].message);
	}
	return printer_config__check(&opts->output);
}

static int add_default_events(struct stat_opts *opts)
{
	struct session_config *session = &opts->measure.session;
	const struct target_config *target = &session->target;
	bool on_cpus = target->system_wide || target->cpus || target->cgroups ||
		       target->each_cgroup;
	bool on_tasks = target->pids || target->tids || opts->per_thread ||
			(opts->measure.command && !on_cpus);

	if (opts->emulate.enabled)
		return evlist__add_defaults(
			&session->evlist,
			target->progs.all.nr ? "run_cnt,instructions,cycles" :
					       "instructions,cycles,context-switches,page-faults");
	if (selectors__have(&target->progs, SELECT_ALL))
		return evlist__add_defaults(&session->evlist, "run_cnt,run_time");
	if (target->progs.all.nr)
		return evlist__add_defaults(&session->evlist,
					    "run_cnt,run_time,cycles,instructions");
	return first_of(
		evlist__add_defaults(&session->evlist, on_tasks ? "task-clock" : "cpu-clock"),
		evlist__add_defaults(&session->evlist,
				     "context-switches,cpu-migrations,page-faults,"
				     "cycles,instructions,branches,branch-misses"));
}

static int add_events(struct stat_opts *opts)
{
	static const char *const details[] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};
	struct evlist *evlist = &opts->measure.session.evlist;
	int err = opts->events.nr || opts->null ? 0 : add_default_events(opts);
	size_t first = 0;

	vec__for_each(&opts->events, arg) {
		if (err)
			return err;
		if (!arg->is_filter)
			first = evlist->evsels.nr;
		err = arg->is_filter ? evlist__filter(evlist, first, arg->text) :
				       evlist__parse(evlist, arg->text);
	}
	for (int i = 0; i < MIN(opts->detail, (int)ARRAY_SIZE(details)); i++)
		err = err ?: evlist__add_defaults(evlist, details[i]);
	if (opts->all_user || opts->all_kernel)
		evlist__restrict(evlist, opts->all_user ? "u" : "k");
	return !err && opts->no_merge ? evlist__unmerge(evlist) : err;
}

static int configure(struct stat_opts *opts, int argc, char **argv)
{
	struct measure_config *measure = &opts->measure;
	struct target_config *target = &measure->session.target;
	int err;

	emulate_config__init(&opts->emulate, stat_command.name, argc, argv);
	err = command__parse(&stat_command, argc, argv, opts);
	if (err < 0)
		return err;
	measure->command = err ? argv : NULL;
	measure->starts_disabled = opts->delay_ms < 0;
	measure->delay = MAX(opts->delay_ms, 0) * NSEC_PER_MSEC;
	measure->quiet = opts->output.quiet;
	measure->interval = opts->interval_ms * NSEC_PER_MSEC;
	measure->timeout = opts->timeout_ms * NSEC_PER_MSEC;
	target->per_subject = opts->per_prog || opts->per_thread;
	target->details = target->per_owner ? DETAILS_AT_ONCE : DETAILS_NONE;
	measure->session.counter.emulated = opts->emulate.enabled;

	err = first_of(check_options(opts), choose_grouping(opts, &target->grouping),
		       emulate_config__finish(&opts->emulate, measure->command));
	vec__for_each(&opts->progs, list)
		err = err ?: selectors__parse(&target->progs, *list);
	/* Which events there are is for the guest's kernel to say. */
	if (err || emulate_config__boots(&opts->emulate))
		return err;
	emulate__divert_output(&opts->emulate, &opts->output.output);
	emulate__divert_file(&opts->prom.path, "prom");
	gate_config__divert(&opts->gate);
	return add_events(opts);
}

static void stat_opts__exit(struct stat_opts *opts)
{
	session_config__exit(&opts->measure.session);
	vec__free(&opts->events);
	emulate_config__exit(&opts->emulate);
	command__free_values(&stat_command, opts);
}

/* Scripts written for perf read all of stderr as rows, and those say <not supported> themselves. */
static void silence_defaults(struct evlist *evlist)
{
	evlist__for_each(evlist, evsel)
		evsel->silent = evsel->optional;
}

/* Warnings stay: they say that what is saved or exported may be wrong. */
static void drop_notes(enum log_level level, const char *text, const char *hint,
		       void *ctx __maybe_unused)
{
	if (level != LOG_NOTE)
		log__to_stderr(level, text, hint);
}

static bool command_has_failed(const struct stat_opts *opts, int status)
{
	bool timed_out = opts->timeout_ms && status == 128 + SIGTERM;

	return status && !timed_out;
}

static int measure_in_guest(const struct kernel_job *job, struct results *results)
{
	const struct stat_opts *opts = job->opts;
	__cleanup(guest_session__exit) struct guest_session guest = {
		.command.config = &opts->emulate,
		.command.command = opts->measure.command,
		.command.output = &job->printer->output,
		.command.needs_timers = true,
	};
	int err = guest_session__run(&guest);
	const struct blob *prom = vm_command__file(&guest.command, "prom");

	if (!err && prom && output__write(opts->prom.path, prom->data, prom->len, false))
		return STATUS_FAILED;
	if (!err && guest_session__has_results(&guest))
		err = guest_session__results(&guest, results);
	if (err) {
		results__exit(results);
		return gate_status(OUTCOME_UNGATED, err);
	}
	guest_session__name_kernel(&guest, results);
	if (command_has_failed(opts, guest.command.status))
		results__doubt_command(results);
	return guest.command.status;
}

static int stat_in_guests(struct stat_opts *opts, struct printer *printer, struct gate_sink *gate)
{
	struct kernel_job job = { &opts->emulate.vm, printer, measure_in_guest, opts };
	int status = kernel_job__run(&job, &gate->results), err;

	gate_sink__check_received(gate);
	if (status && !gate->collector.complete)
		return status;
	err = gate_sink__judge(gate, command_has_failed(opts, status));
	return status ?: gate_status(gate->gate.outcome, err);
}

static int cmd_stat(int argc, char **argv)
{
	__cleanup(stat_opts__exit) struct stat_opts opts = { .measure.repeat = 1 };
	__cleanup(printer__exit) struct printer printer = {};
	__cleanup(prom_export__exit) struct prom_export exporter = {};
	__cleanup(gate_sink__exit) struct gate_sink gate = {};
	struct sink *sinks = &printer.sink;
	struct measure_result result;
	int err;

	if (configure(&opts, argc, argv))
		return STATUS_USAGE;
	if (opts.output.quiet)
		log__redirect(drop_notes, NULL);
	if (printer__init(&printer, &opts.output))
		return STATUS_FAILED;
	if (printer__has_data_on_stderr(&printer) && !opts.progs.nr)
		silence_defaults(&opts.measure.session.evlist);
	err = first_of(gate_sink__open(&gate, &opts.gate, printer__has_data_on_stderr(&printer),
				       &opts.measure, &sinks),
		       prom_export__open(&exporter, &opts.prom, &opts.measure, &sinks));
	if (err)
		return gate_status(gate.gate.outcome, err);
	if (emulate_config__boots(&opts.emulate))
		return stat_in_guests(&opts, &printer, &gate);
	if (measure(&opts.measure, sinks, &result))
		return result.bad_usage ? STATUS_USAGE : result.status ?: STATUS_FAILED;
	if (result.command_failed)
		results__doubt_command(&gate.results);
	err = gate_sink__judge(&gate, result.command_failed);
	return result.status ?: gate_status(gate.gate.outcome, err);
}

const struct command stat_command = {
	.name = "stat",
	.summary = "Count events for BPF programs, a command, tasks, cgroups or CPUs",
	.usage = "-b LIST [OPTIONS] [-- COMMAND]\n"
		 "[OPTIONS] [-- COMMAND]",
	.details = "It counts until COMMAND ends, the time is up, or it is interrupted.\n"
		   "Example: perf-bpf stat -b 42 -e cycles,instructions -I 1000",
	.opts = stat_opts,
	.runs_command = true,
	.perf_words = (const char *const[]){ "record", "report", NULL },
	.run = cmd_stat,
};
