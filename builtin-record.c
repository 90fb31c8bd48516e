// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf record: sample running programs, and save where their cost is. */
#include <signal.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "format/output.h"
#include "os/loop.h"
#include "os/workload.h"
#include "profile/print.h"
#include "results/saved.h"
#include "sample/sampler.h"
#include "session/guest.h"

#define MSEC_MAX (1000L * 86400 * 365)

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
	PROGS_OPT(O, progs),
	OPT_STRING('e', "event", O, sampler.event, "EVENT",
		   "sample this event (default: cycles, or cpu-clock without a PMU)"),
	OPT_NUMBER('F', "freq", O, sampler.frequency, "HZ", 1, SAMPLE_FREQUENCY_MAX,
		   "take so many samples a second on each CPU (default: 1000)"),
	OPT_FLAG(0, "no-run-stats", O, sampler.no_run_stats,
		 "do not count runs: cheaper, but the figures are totals"),
	OPT_STRING('o', "output", O, output, "FILE", "save to FILE (default: " DEFAULT_PROFILE ")",
		   .alias = "save"),
	TIMEOUT_OPT(O, timeout_ms, MSEC_MAX),

	EMULATE_OPTS(O, emulate),
	OPT_END(),
};

static int configure(struct record_opts *opts, int argc, char **argv)
{
	int nr = command__parse(&record_command, argc, argv, opts);
	int err = MIN(nr, 0);

	if (!err && !opts->progs.nr)
		return pr_err(-EINVAL,
			      "record needs the programs to sample" HINT
			      "give -b all, or some of those that 'perf-bpf prog list' shows");
	vec__for_each(&opts->progs, list)
		err = err ?: selectors__parse(&opts->selectors, *list);
	if (opts->emulate.vm.kernels.nr > 1)
		return pr_err(-EINVAL,
			      "--kernel is given twice" HINT
			      "'stat --emulate --save' keeps the profiles of several kernels");
	opts->sampler.selectors = &opts->selectors;
	opts->command = nr > 0 ? argv : NULL;
	opts->sampler.open_ended = !opts->command && !opts->timeout_ms;
	return err ?: emulate_config__finish(&opts->emulate, opts->command);
}

static int sample(const struct record_opts *opts, struct sampler *sampler,
		  struct workload *workload)
{
	__cleanup(loop__exit) struct loop loop = {};
	int err = loop__init(&loop) ?: workload__watch(workload, &loop), event;

	loop__watch_input(&loop, sampler->fd);
	err = first_of(err, sampler__start(sampler), workload->pid ? workload__start(workload) : 0);
	if (err)
		return err;
	if (opts->timeout_ms)
		loop.deadline.next = clock__now() + opts->timeout_ms * NSEC_PER_MSEC;
	else if (!workload->pid && isatty(STDERR_FILENO))
		pr_note("sampling until Ctrl-C");

	while (!err && (event = loop__wait(&loop)) == LOOP_INPUT)
		err = sampler__poll(sampler);
	err = first_of(err, MIN(event, 0), sampler__flush(sampler, true));
	workload__stop(workload, loop__signal_for_child(&loop));
	/* Its status is of no interest if it was we who ended it. */
	if (event != LOOP_EXITED)
		workload->status = 0;
	return err;
}

/* Without any cost to show, the profile replaces no file. */
static int save(const struct results *results, const char *path, bool has_cost)
{
	int err = 0;

	profiles__warn(&results->profiles);
	if (!results->profiles.all.nr)
		pr_warn("none of the programs has run");
	if (!has_cost && output__exists(path))
		pr_note("'%s' stays as it is, since there is no sample", path);
	else
		err = results__save(results, path);
	vec__for_each(&results->profiles.all, profile) {
		__free char *heading = profile__heading(&results->profiles, profile);

		fprintf(stderr, "%s\n", heading);
	}
	if (!err && has_cost && !streq(path, "-"))
		pr_note("the profile is in '%s', which 'perf-bpf report' shows", path);
	return err;
}

static int save_samples(const struct record_opts *opts, const struct sampler *sampler)
{
	__cleanup(results__exit) struct results results = {};
	bool has_samples = false;

	sampler__summarize(sampler, &results.profiles);
	results__describe_machine(&results);
	results__describe(&results, ENV_SOURCE, "sampled");
	vec__for_each(&results.profiles.all, profile) {
		results__add(&results, profile->prog)->runs = profile->runs;
		has_samples |= profile->samples;
	}
	return save(&results, opts->output, has_samples);
}

static void add_option(str_list_t *words, const char *option, const char *value)
{
	*vec__push(words) = option;
	if (value)
		*vec__push(words) = value;
}

/* In the emulator every instruction is counted, and stat's results come with their profiles. */
static void ask_for_stat(struct record_opts *opts, const char *timeout)
{
	str_list_t *words = &opts->emulate.argv;

	emulate_config__init(&opts->emulate, stat_command.name, 0, NULL);
	add_option(words, "--emulate", NULL);
	add_option(words, "--quiet", NULL);
	add_option(words, "--save", opts->output);
	vec__for_each(&opts->progs, list)
		add_option(words, "--bpf-prog", *list);
	if (opts->sampler.event)
		add_option(words, "--event", opts->sampler.event);
	if (opts->timeout_ms)
		add_option(words, "--timeout", timeout);
	add_option(words, "--", NULL);
	for (char **word = opts->command; *word; word++)
		add_option(words, *word, NULL);
}

static int record_in_guest(struct record_opts *opts)
{
	__cleanup(results__exit) struct results results = {};
	__cleanup(guest_session__exit) struct guest_session guest = {
		.command.config = &opts->emulate,
		.command.command = opts->command,
		.command.needs_timers = true,
	};
	__free char *timeout = xasprintf("%ld", opts->timeout_ms);
	int err;

	ask_for_stat(opts, timeout);
	err = output__check(opts->output) ?: guest_session__run(&guest);
	if (!err && guest_session__has_results(&guest))
		err = first_of(guest_session__results(&guest, &results),
			       save(&results, opts->output, results.profiles.all.nr));
	if (err)
		return gate_status(OUTCOME_UNGATED, err);
	/* The command's status is of no interest if it was we who ended it. */
	if (opts->timeout_ms && guest.command.status == 128 + SIGTERM)
		return STATUS_OK;
	return guest.command.status;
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
	if (opts.emulate.enabled)
		return record_in_guest(&opts);
	signals__hold();
	err = first_of(output__check(opts.output),
		       opts.command ? workload__prepare(&workload, opts.command, NULL) : 0);
	opts.sampler.command = workload.pid;
	err = first_of(err, sampler__open(&sampler, &opts.sampler),
		       sample(&opts, &sampler, &workload), save_samples(&opts, &sampler));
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
