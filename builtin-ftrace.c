// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf ftrace profile and ftrace latency: where the kernel's time goes. */
#include <limits.h>

#include "base/clock.h"
#include "base/log.h"
#include "builtin.h"
#include "format/output.h"
#include "ftrace/latency.h"
#include "ftrace/session.h"
#include "kernel/ksyms.h"
#include "report/print/printer.h"

struct ftrace_opts {
	const struct command *command;
	struct ftrace_config config;
	struct ftrace_format format;
	str_list_t patterns[NR_FILTER_KINDS];
	enum profile_order order;
	const char *path;
	bool folded;
	bool nsecs;
	struct latency latency;
	struct func_profile *profile; /* to be printed */
};

static int parse_order(const char *arg, void *order)
{
	static const char *const names[] = {
		[BY_TOTAL] = "total", [BY_AVG] = "avg",	  [BY_MAX] = "max",
		[BY_COUNT] = "count", [BY_NAME] = "name", [BY_SELF] = "self",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (streq(arg, names[i])) {
			*(enum profile_order *)order = i;
			return 0;
		}
	}
	return pr_err(-EINVAL,
		      "cannot sort by '%.64s'" HINT "-s takes total, avg, max, count, name or self",
		      arg);
}

#define O struct ftrace_opts

/* clang-format off */
#define TRACING_OPTS                                                                               \
	OPT_CUSTOM(0, "graph-opts", O, config.graph, "LIST", graph_opts__parse,                    \
		   "depth=N, thresh=MICROSECONDS, nosleep-time, noirqs"),                          \
	OPT_CUSTOM('m', "buffer-size", O, config.buffer_kb, "SIZE", buffer_size__parse,            \
		   "each CPU's buffer, with B, K, M or G (default: 4M)"),                          \
	OPT_HEADING("Where and how long"),                                                         \
	OPT_FLAG('a', "all-cpus", O, config.system_wide, "all tasks on all CPUs"),                 \
	OPT_STRING('C', "cpu", O, config.cpus, "CPUS", "all tasks on these CPUs, as in 0,2-3"),    \
	OPT_STRING('p', "pid", O, config.pids, "PIDS", "these processes"),                         \
	OPT_STRING('t', "tid", O, config.tids, "TIDS", "these threads"),                           \
	INHERIT_OPTS(O, config.no_inherit),                                                        \
	TIMEOUT_OPT(O, config.timeout_ms, INT_MAX)

#define OUTPUT_OPTS                                                                                \
	CSV_OPT(O, format.separator),                                                              \
	JSON_OPT(O, format.json),                                                                  \
	OPT_STRING('o', "output", O, path, "FILE", "write to FILE and not to stdout")
/* clang-format on */

static const struct opt profile_opts[] = {
	OPT_HEADING("What to trace"),
	OPT_LIST('T', "trace-funcs", O, patterns[FILTER_TRACE], "FUNCS",
		 "trace only these kernel functions: names or globs"),
	OPT_LIST('N', "notrace-funcs", O, patterns[FILTER_NOTRACE], "FUNCS",
		 "do not trace these functions"),
	OPT_LIST('G', "graph-funcs", O, patterns[FILTER_GRAPH], "FUNCS",
		 "trace only these functions and what they call"),
	OPT_LIST('g', "nograph-funcs", O, patterns[FILTER_NOGRAPH], "FUNCS",
		 "trace neither these functions nor what they call"),
	TRACING_OPTS,
	OPT_HEADING("Output"),
	OPT_CUSTOM('s', "sort", O, order, "total|avg|max|count|name|self", parse_order,
		   "sort the rows by this column (default: total)"),
	OPT_FLAG(0, "self", O, format.self, "add the time not spent in other traced functions"),
	OPT_FLAG(0, "folded", O, folded,
		 "print stacks for flame graph tools, in place of the table"),
	OUTPUT_OPTS,
	OPT_END(),
};

static const struct opt latency_opts[] = {
	OPT_HEADING("What to trace"),
	OPT_LIST('T', "trace-funcs", O, patterns[FILTER_TRACE], "FUNC",
		 "trace this kernel function"),
	TRACING_OPTS,
	OPT_HEADING("Output"),
	OPT_FLAG('n', "use-nsec", O, nsecs, "use buckets of nanoseconds and not microseconds"),
	OPT_NUMBER(0, "bucket-range", O, latency.range, "N", 1, INT_MAX,
		   "use buckets of this width, in that unit"),
	OPT_NUMBER(0, "min-latency", O, latency.min, "N", 0, INT_MAX,
		   "start the buckets at this latency"),
	OPT_NUMBER(0, "max-latency", O, latency.max, "N", 1, INT_MAX,
		   "end the buckets at this latency"),
	OPT_FLAG(0, "hide-empty", O, latency.hide_empty, "leave out buckets without a call"),
	OUTPUT_OPTS,
	OPT_REFUSED('b', "use-bpf", "leave it out: the tracer gives the same histogram"),
	OPT_END(),
};

static int check_options(const struct ftrace_opts *opts)
{
	const struct ftrace_config *config = &opts->config;
	const struct ftrace_format *format = &opts->format;

	if (opts->command == &ftrace_latency_command && !opts->patterns[FILTER_TRACE].nr)
		return pr_err(-EINVAL, "ftrace latency needs a function" HINT
				       "name it with -T, as in -T vfs_read");
	if ((config->pids || config->tids) && (config->system_wide || config->cpus))
		return pr_err(-EINVAL,
			      "-p and --tid follow tasks everywhere, and do not go with -a or -C");
	if (opts->folded && (format->json || format->separator))
		return pr_err(-EINVAL,
			      "--folded is a format of its own, and goes without -j or -x");
	return printer_config__check(
		&(struct printer_config){ .separator = format->separator, .json = format->json });
}

/* Returns an exit status. */
static int configure(struct ftrace_opts *opts, int argc, char **argv)
{
	int nr_operands = command__parse(opts->command, argc, argv, opts);
	int err = nr_operands < 0 ? nr_operands : check_options(opts);

	for (int kind = 0; kind < NR_FILTER_KINDS; kind++) {
		vec__for_each(&opts->patterns[kind], list)
			err = err ?: filters__add(&opts->config.filters, kind, *list);
	}
	if (err)
		return STATUS_USAGE;

	opts->config.command = nr_operands ? argv : NULL;
	opts->format.self |= opts->order == BY_SELF;
	opts->config.needs_self = opts->format.self || opts->folded;
	if (opts->path && streq(opts->path, "-"))
		opts->path = NULL;
	return opts->path && output__check(opts->path) ? STATUS_FAILED : STATUS_OK;
}

static void ftrace_opts__exit(struct ftrace_opts *opts)
{
	filters__exit(&opts->config.filters);
	command__free_values(opts->command, opts);
}

static int write_results(struct ftrace_opts *opts, output_print_t print)
{
	if (opts->path)
		return output__replace(opts->path, print, opts);
	print(stdout, opts);
	return 0;
}

static void print_profile(FILE *out, void *ctx)
{
	struct ftrace_opts *opts = ctx;

	if (opts->folded) {
		func_profile__print_folded(out, opts->profile);
	} else {
		func_profile__rank(opts->profile, opts->order);
		func_profile__print(out, opts->profile, &opts->format);
	}
}

static int cmd_profile(int argc, char **argv)
{
	__cleanup(
		ftrace_opts__exit) struct ftrace_opts opts = { .command = &ftrace_profile_command };
	__cleanup(func_profile__exit) struct func_profile profile = {};
	__cleanup(ksyms__exit) struct ksyms ksyms = {};
	struct ftrace_result result;
	int err, status = configure(&opts, argc, argv);

	if (status)
		return status;
	profile.with_stacks = opts.folded;
	err = ftrace_session__run(&opts.config, func_profile__add, &profile, &result);
	if (err)
		return gate_status(OUTCOME_UNGATED, err);
	if (profile.cut_short)
		pr_warn("there are over %d stacks, so the time of %llu calls went to a caller" HINT
			"trace less with -G or --graph-opts noirqs,depth=N",
			STACKS_MAX, profile.cut_short);
	if (profile.funcs.nr)
		ksyms__open(&ksyms);
	func_profile__name(&profile, &ksyms);
	opts.format.lost = result.lost;
	opts.profile = &profile;
	return write_results(&opts, print_profile) ? STATUS_FAILED : result.status;
}

static void print_latency(FILE *out, void *ctx)
{
	const struct ftrace_opts *opts = ctx;

	latency__print(out, &opts->latency, &opts->format);
}

static int cmd_latency(int argc, char **argv)
{
	__cleanup(
		ftrace_opts__exit) struct ftrace_opts opts = { .command = &ftrace_latency_command };
	struct ftrace_result result;
	int err, status = configure(&opts, argc, argv);

	if (status)
		return status;
	opts.latency.unit = opts.nsecs ? 1 : NSEC_PER_USEC;
	if (latency__init(&opts.latency))
		return STATUS_USAGE;
	err = ftrace_session__run(&opts.config, latency__add, &opts.latency, &result);
	if (err)
		return gate_status(OUTCOME_UNGATED, err);
	if (result.nr_functions > 1)
		pr_note("-T matches %d functions, and the histogram holds the calls of all of them",
			result.nr_functions);
	opts.format.lost = result.lost;
	return write_results(&opts, print_latency) ? STATUS_FAILED : result.status;
}

/* The globs of -F, the first of which may be attached to it. */
static int list_functions(const char *attached, char **operands)
{
	__cleanup(filters__exit) struct filters filters = {};
	int err = *attached ? filters__add(&filters, FILTER_TRACE, attached) : 0;

	for (; *operands && !err; operands++)
		err = filters__add(&filters, FILTER_TRACE, *operands);
	if (err)
		return STATUS_USAGE;
	return filters__list(&filters, stdout) ? STATUS_FAILED : STATUS_OK;
}

static int cmd_ftrace(int argc __maybe_unused, char **argv)
{
	const char *attached = first_of(text__after(argv[0], "-F"),
					text__after(argv[0], "--funcs="),
					streq(argv[0], "--funcs") ? "" : NULL);

	if (attached)
		return list_functions(attached, argv + 1);
	command__leave_to_perf(&ftrace_command, "ftrace without 'profile', 'latency' or -F", argv);
	return STATUS_USAGE;
}

const struct command ftrace_command = { .name = "ftrace", .run = cmd_ftrace };

const struct command ftrace_profile_command = {
	.name = "ftrace profile",
	.summary = "Show which kernel functions take the time",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "It traces until COMMAND ends, the time is up, or it is interrupted.\n"
		   "'perf-bpf ftrace -F [GLOB]' lists the functions that can be traced.\n"
		   "Example: perf-bpf ftrace profile -G __sys_bpf -s self -- bpftool prog list",
	.opts = profile_opts,
	.runs_command = true,
	.run = cmd_profile,
};

const struct command ftrace_latency_command = {
	.name = "ftrace latency",
	.summary = "Show a histogram of one kernel function's duration",
	.usage = "-T FUNC [OPTIONS] [-- COMMAND]",
	.details = "It traces until COMMAND ends, the time is up, or it is interrupted.\n"
		   "Example: perf-bpf ftrace latency -a -T net_rx_action --timeout 5000",
	.opts = latency_opts,
	.runs_command = true,
	.run = cmd_latency,
};
