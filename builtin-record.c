// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf record: sample running programs, and save where their cost is. */
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "format/output.h"
#include "os/loop.h"
#include "os/workload.h"
#include "profile/print.h"
#include "results/saved.h"
#include "sample/summary.h"
#include "vm/command.h"

#define MSEC_MAX (1000L * 86400 * 365)

/* A second of the guest takes several on the host, and an interrupt there disturbs nobody. */
#define EMULATED_FREQUENCY 5000

struct record_opts {
	str_list_t progs;
	struct selectors selectors;
	struct sampler_config sampler;
	struct emulate_config emulate;
	const char *output;
	long timeout_ms;
	char **command; /* NULL if there is none */
};

#define O struct record_opts

static const struct opt record_opts[] = {
	OPT_LIST('b', "bpf-prog", O, progs, "LIST", "these BPF programs, as for 'stat -b'"),
	OPT_STRING('e', "event", O, sampler.event, "EVENT",
		   "sample this (default: cycles, or cpu-clock without a PMU)"),
	OPT_NUMBER('F', "freq", O, sampler.frequency, "HZ", 1, SAMPLE_FREQUENCY_MAX,
		   "samples a second on each CPU (default: 1000)"),
	OPT_FLAG(0, "no-run-stats", O, sampler.no_run_stats,
		 "do not count runs: cheaper, but the figures are totals"),
	OPT_STRING('o', "output", O, output, "FILE", "save to FILE (default: " DEFAULT_PROFILE ")"),
	OPT_NUMBER(0, "timeout", O, timeout_ms, "MS", 1, MSEC_MAX, "end after MS milliseconds"),

	EMULATE_OPTS(O, emulate),
	OPT_END(),
};

static int configure_emulation(struct record_opts *opts)
{
	struct sampler_config *sampler = &opts->sampler;

	sampler->emulated = opts->emulate.vm.precise_timers = opts->emulate.enabled;
	if (sampler->emulated && !sampler->frequency)
		sampler->frequency = EMULATED_FREQUENCY;
	if (sampler->emulated && sampler->event && !streq(sampler->event, "instructions"))
		return pr_err(-EINVAL,
			      "--emulate samples instructions, and not %s" HINT "leave out -e",
			      sampler->event);
	if (sampler->emulated)
		sampler->event = "cpu-clock";
	return emulate_config__finish(&opts->emulate, opts->command);
}

static int configure(struct record_opts *opts, int argc, char **argv)
{
	int nr, err;

	emulate_config__init(&opts->emulate, record_command.name, argc, argv);
	nr = command__parse(&record_command, argc, argv, opts);
	err = MIN(nr, 0);
	if (!err && !opts->progs.nr)
		return pr_err(-EINVAL,
			      "record needs the programs to sample" HINT
			      "give -b all, or some of those that 'perf-bpf prog list' shows");
	vec__for_each(&opts->progs, list)
		err = err ?: selectors__parse(&opts->selectors, *list);
	opts->sampler.selectors = &opts->selectors;
	opts->command = nr > 0 ? argv : NULL;
	opts->sampler.open_ended = !opts->command && !opts->timeout_ms;
	return err ?: configure_emulation(opts);
}

static int sample(const struct record_opts *opts, struct sampler *sampler,
		  struct workload *workload)
{
	__cleanup(loop__exit) struct loop loop = {};
	int err = loop__init(&loop), event;

	if (!err && workload->pid && loop__watch_process(&loop, workload->pid))
		return pr_errno("cannot watch '%s'", *opts->command);
	loop__watch_input(&loop, sampler->fd);
	err = first_of(err, sampler__start(sampler), workload->pid ? workload__start(workload) : 0);
	if (err)
		return err;
	if (opts->timeout_ms)
		loop.deadline.next = clock__now() + opts->timeout_ms * NSEC_PER_MSEC;
	else if (!workload->pid && isatty(STDERR_FILENO))
		pr_note("sampling until Ctrl-C");

	while (!err && ((event = loop__wait(&loop)) == LOOP_INPUT || event == LOOP_RESIZE))
		err = sampler__poll(sampler);
	err = first_of(err, MIN(event, 0), sampler__flush(sampler, true));
	workload__stop(workload, loop__signal_for_child(&loop));
	/* Its status is of no interest if it was we who ended it. */
	if (event != LOOP_EXITED)
		workload->status = 0;
	return err;
}

static int save(const struct record_opts *opts, const struct sampler *sampler)
{
	__cleanup(results__exit) struct results results = {};
	const char *path = opts->output;
	bool has_samples = false;
	int err = 0;

	sampler__summarize(sampler, &results.profiles);
	results__describe_machine(&results);
	if (opts->emulate.enabled)
		results__describe(&results, ENV_CPU, "QEMU");
	results__describe(&results, ENV_SOURCE, "sampled");
	vec__for_each(&results.profiles.all, profile) {
		results__add(&results, profile->prog)->runs = profile->runs;
		has_samples |= profile->samples;
	}
	profiles__warn(&results.profiles);
	if (!results.progs.nr)
		pr_warn("none of the programs has run");
	emulate__divert_file(&path, "profile");
	if (!has_samples && (opts->emulate.enabled || output__exists(path)))
		pr_note("'%s' stays as it is, since there is no sample", opts->output);
	else
		err = results__save(&results, path);
	vec__for_each(&results.profiles.all, profile) {
		__free char *heading = profile__heading(&results.profiles, profile);

		fprintf(stderr, "%s\n", heading);
	}
	if (!err && has_samples && !streq(opts->output, "-"))
		pr_note("the profile is in '%s', which 'perf-bpf report' shows", opts->output);
	return err;
}

static int record_in_guest(const struct record_opts *opts)
{
	__cleanup(vm_command__exit) struct vm_command guest = { .config = &opts->emulate,
								.command = opts->command };
	int err = output__check(opts->output) ?: vm_command__run(&guest);
	const struct blob *profile = vm_command__file(&guest, "profile");

	if (!err && profile)
		err = output__write(opts->output, profile->data, profile->len, true);
	return err ? gate_status(OUTCOME_UNGATED, err) : guest.status;
}

static void record_opts__exit(struct record_opts *opts)
{
	emulate_config__exit(&opts->emulate);
	selectors__exit(&opts->selectors);
	command__free_values(&record_command, opts);
}

static int cmd_record(int argc, char **argv)
{
	__cleanup(record_opts__exit) struct record_opts opts = { .output = DEFAULT_PROFILE };
	__cleanup(workload__exit) struct workload workload = {};
	__cleanup(sampler__close) struct sampler sampler = {};
	int err;

	if (configure(&opts, argc, argv))
		return STATUS_USAGE;
	if (emulate_config__boots(&opts.emulate))
		return record_in_guest(&opts);
	signals__hold();
	err = first_of(opts.emulate.enabled ? 0 : output__check(opts.output),
		       opts.command ? workload__prepare(&workload, opts.command, NULL) : 0);
	opts.sampler.command = workload.pid;
	err = first_of(err, sampler__open(&sampler, &opts.sampler),
		       sample(&opts, &sampler, &workload), save(&opts, &sampler));
	return err ? gate_status(OUTCOME_UNGATED, err) : workload.status;
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample running BPF programs, to see where their cost is",
	.usage = "-b LIST [OPTIONS] [-- COMMAND [ARG]...]",
	.details = "It samples until the command ends, the time is up, or it is interrupted.\n"
		   "Example: perf-bpf record -b dev:eth0 --timeout 10000 && perf-bpf report",
	.opts = record_opts,
	.runs_command = true,
	.run = cmd_record,
};
