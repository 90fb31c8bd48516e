// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf overhead: what a tracing agent costs a workload, with its hooks and its processes. */
#include "base/log.h"
#include "builtin.h"
#include "session/guest.h"
#include "session/kernels.h"
#include "session/overhead/compare.h"

#define DEFAULT_READY_TIMEOUT 30

struct overhead_opts {
	struct overhead_config overhead;
	struct printer_config output;
	struct gate_config gate;
	struct emulate_config emulate;
	str_list_t events;
};

#define O struct overhead_opts

static const struct opt overhead_opts[] = {
	OPT_HEADING("What to measure"),
	OPT_STRING(0, "agent", O, overhead.agent, "COMMAND",
		   "the shell command that runs the agent"),
	OPT_STRING(0, "ready", O, overhead.ready, "TEXT",
		   "what it prints when it is ready (default: once it has attached)"),
	OPT_NUMBER(0, "ready-timeout", O, overhead.ready_timeout, "SECONDS", 1, 86400,
		   "how long that may take (default: 30)"),
	OPT_LIST('e', "event", O, events, "EVENTS",
		 "events, in perf's syntax; see 'perf-bpf list'"),
	OPT_NUMBER('r', "repeat", O, overhead.repeat, "N", 1, RESULTS_MAX_SAMPLES,
		   "measure N times in turn; show the confidence interval"),

	OPT_HEADING("Output"),
	PRINTER_OPTS(O, output),
	GATE_OPTS(O, gate),

	EMULATE_OPTS(O, emulate),
	OPT_END(),
};

static int add_events(struct overhead_opts *opts)
{
	bool emulated = opts->emulate.enabled;
	int err = 0;

	if (!opts->events.nr)
		err = overhead_config__add_events(
			&opts->overhead,
			emulated ? "instructions,cycles" : "task-clock,cycles,instructions", true);
	vec__for_each(&opts->events, text)
		err = err ?: overhead_config__add_events(&opts->overhead, *text, false);
	return err ?: overhead_config__finish(&opts->overhead, emulated);
}

static int configure(struct overhead_opts *opts, int argc, char **argv)
{
	struct overhead_config *overhead = &opts->overhead;
	int err;

	emulate_config__init(&opts->emulate, overhead_command.name, argc, argv);
	err = command__parse(&overhead_command, argc, argv, opts);
	if (err < 0)
		return err;
	if (!err || !overhead->agent || !*overhead->agent)
		return pr_err(-EINVAL, "overhead needs an agent and a workload" HINT
				       "for example: perf-bpf overhead --agent opensnoop -- make");
	if (overhead->ready && !*overhead->ready)
		return pr_err(-EINVAL, "--ready takes the text that the agent prints");
	overhead->workload = argv;
	err = printer_config__check(&opts->output) ?: emulate_config__finish(&opts->emulate, argv);
	if (err || emulate_config__boots(&opts->emulate))
		return err;
	emulate__divert_output(&opts->emulate, &opts->output.output);
	gate_config__divert(&opts->gate);
	return add_events(opts);
}

static int measure_here(struct overhead_opts *opts, struct printer *printer,
			struct results *results)
{
	__cleanup(overhead__exit) struct overhead overhead = {};
	int err = overhead__measure(&overhead, &opts->overhead), print_err = 0;

	/* What was measured is shown, also if a later repeat failed. */
	if (overhead.repeats) {
		overhead__explain(&overhead);
		print_err = overhead__print(&overhead, printer);
	}
	overhead__to_results(&overhead, results);
	return err || print_err ? STATUS_FAILED : STATUS_OK;
}

static int measure_in_guest(const struct kernel_job *job, struct results *results)
{
	const struct overhead_opts *opts = job->opts;
	__cleanup(guest_session__exit) struct guest_session guest = {
		.command.config = &opts->emulate,
		.command.command = opts->overhead.workload,
		.command.output = &job->printer->output,
	};
	int err = guest_session__run(&guest);

	if (!err && !guest.command.status && gate_config__is_set(&opts->gate))
		err = guest_session__results(&guest, results);
	if (err)
		return gate_status(OUTCOME_UNGATED, err);
	guest_session__name_kernel(&guest, results);
	return guest.command.status;
}

static void overhead_opts__exit(struct overhead_opts *opts)
{
	overhead_config__exit(&opts->overhead);
	emulate_config__exit(&opts->emulate);
	command__free_values(&overhead_command, opts);
}

static int cmd_overhead(int argc, char **argv)
{
	__cleanup(overhead_opts__exit) struct overhead_opts opts = {
		.overhead = { .ready_timeout = DEFAULT_READY_TIMEOUT, .repeat = 1 },
	};
	__cleanup(results__exit) struct results results = {};
	__cleanup(printer__exit) struct printer printer = {};
	__cleanup(gate__exit) struct gate gate = {};
	struct kernel_job job = { &opts.emulate.vm, &printer, measure_in_guest, &opts };
	int status, err;

	if (configure(&opts, argc, argv))
		return STATUS_USAGE;
	if (printer__init(&printer, &opts.output))
		return STATUS_FAILED;
	err = gate__init(&gate, &opts.gate, printer__has_data_on_stderr(&printer));
	if (err)
		return gate_status(gate.outcome, err);
	status = emulate_config__boots(&opts.emulate) ? kernel_job__run(&job, &results) :
							measure_here(&opts, &printer, &results);
	if (status)
		return status;
	err = gate__judge(&gate, &results);
	return gate_status(gate.outcome, err ? -EIO : 0);
}

const struct command overhead_command = {
	.name = "overhead",
	.summary = "Measure what a tracing agent costs a workload, hooks and all",
	.usage = "--agent COMMAND [OPTIONS] -- WORKLOAD",
	.details =
		"It runs WORKLOAD without and with the agent, and splits the difference into the\n"
		"agent's programs, its own processes, and the hooks.\n"
		"Example: perf-bpf overhead --agent opensnoop -r 10 -- git status",
	.opts = overhead_opts,
	.runs_command = true,
	.run = cmd_overhead,
};
