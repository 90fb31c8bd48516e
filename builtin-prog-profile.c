// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf prog profile: stat for one program, in bpftool's grammar. */
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "format/json.h"
#include "report/print/bpftool.h"
#include "session/measure.h"

#define MAX_SECONDS    1e9
#define MAX_CANDIDATES 20

struct profile_opts {
	struct measure_config measure;
	struct bpftool_printer printer;
	bool failed; /* the error has been printed as JSON */
};

#define O struct profile_opts

static const struct opt profile_opts[] = {
	JSON_OPT(O, printer.json),
	PRETTY_OPT(O, printer.pretty),
	OPT_FLAG(0, "per-run", O, printer.per_run, "add the figure for one run"),
	RAW_OPT(O, measure.session.counter.raw),
	OPT_END(),
};

static const struct {
	const char *name;
	const char *event;
} metrics[] = {
	{ "cycles", "cycles" },
	{ "instructions", "instructions" },
	{ "l1d_loads", "L1-dcache-loads" },
	{ "llc_misses", "LLC-load-misses" },
	{ "itlb_misses", "iTLB-load-misses" },
	{ "dtlb_misses", "dTLB-load-misses" },
};

/* bpftool takes any start of a keyword for the whole. */
static bool abbreviates(const char *word, const char *keyword)
{
	return word && *word && text__after(keyword, word);
}

static int parse_prog(struct selectors *selectors, char **words)
{
	static const char *const keywords[] = {
		[SELECT_ID] = "id",
		[SELECT_NAME] = "name",
		[SELECT_TAG] = "tag",
		[SELECT_PINNED] = "pinned",
	};

	for (size_t kind = 0; kind < ARRAY_SIZE(keywords); kind++) {
		if (abbreviates(words[0], keywords[kind]) && words[1])
			return selectors__add(selectors, kind, words[1]);
	}
	return pr_err(
		-EINVAL,
		"expected a program" HINT
		"give id ID, name NAME, tag TAG or pinned PATH; 'perf-bpf prog list' shows them all");
}

static int parse_duration(const char *word, u64 *nsecs)
{
	double seconds;

	if (!word || text__to_double(word, &seconds) || seconds > MAX_SECONDS ||
	    seconds * NSEC_PER_SEC < 1)
		return pr_err(-EINVAL,
			      "duration takes a number of seconds above 0, such as 10 or 0.5");
	*nsecs = (u64)(seconds * NSEC_PER_SEC);
	return 0;
}

/* Returns the position of the first metric that @word stands for, or -1. */
static int find_metric(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		if (abbreviates(word, metrics[i].name))
			return (int)i;
	}
	return -1;
}

static int add_metric(struct evlist *evlist, int metric)
{
	int err = evlist__parse(evlist, metrics[metric].event);

	if (!err)
		evsel__set_name(evlist__at(evlist, evlist->evsels.nr - 1), metrics[metric].name);
	return err;
}

/* bpftool prints each of its metrics once and in a fixed order, on which a script may rely. */
static int parse_metrics(struct evlist *evlist, char **words)
{
	bool chosen[ARRAY_SIZE(metrics)] = {};
	int err = 0;

	for (char **word = words; *word; word++) {
		if (find_metric(*word) >= 0)
			chosen[find_metric(*word)] = true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(metrics) && !err; i++) {
		if (chosen[i])
			err = add_metric(evlist, (int)i);
	}
	for (char **word = words; *word && !err; word++) {
		if (find_metric(*word) < 0)
			err = evlist__parse(evlist, *word);
	}
	return err;
}

static int parse_words(struct measure_config *measure, char **words)
{
	int err = parse_prog(&measure->session.target.progs, words);

	if (err)
		return err;
	words += 2;
	if (abbreviates(*words, "duration")) {
		err = parse_duration(words[1], &measure->timeout);
		if (err)
			return err;
		words += 2;
	}
	if (!*words)
		return pr_err(-EINVAL, "expected metrics, such as 'cycles instructions'");
	return parse_metrics(&measure->session.evlist, words);
}

/* Makes the selector stand for the one program that it matches now. */
static int pin_down(struct selectors *selectors)
{
	__cleanup(progs__exit) struct progs progs = {};
	__free char *candidates = NULL;
	__free char *id = NULL;
	int err = progs__init(&progs, selectors);

	if (err)
		return err;
	for (size_t i = 0; i < MIN(progs.all.nr, MAX_CANDIDATES); i++)
		text__append(&candidates, ", ", "id %u (%s)", PROG_ARGS(progs.all.items[i]));
	if (progs.all.nr != 1)
		return pr_err(-ENOTUNIQ,
			      "%zu programs match '%s': %s%s" HINT
			      "choose one by its id, or sum them with 'perf-bpf stat -b'",
			      progs.all.nr, selectors->all.items[0].text, candidates,
			      progs.all.nr > MAX_CANDIDATES ? ", ..." : "");

	id = xasprintf("%u", progs.all.items[0]->subject->id);
	selectors__exit(selectors);
	return selectors__add(selectors, SELECT_ID, id);
}

static void print_error_as_json(enum log_level level, const char *text, const char *hint, void *ctx)
{
	struct profile_opts *opts = ctx;

	if (level == LOG_ERROR && !opts->failed)
		json__write(stdout, json_pack("{so}", "error", json__text(text)),
			    opts->printer.pretty);
	opts->failed |= level == LOG_ERROR;
	log__to_stderr(level, text, hint);
}

static int profile(struct profile_opts *opts, char **words)
{
	struct measure_result result;

	if (parse_words(&opts->measure, words))
		return STATUS_USAGE;
	if (pin_down(&opts->measure.session.target.progs))
		return STATUS_FAILED;
	bpftool_printer__init(&opts->printer, stdout);
	if (measure(&opts->measure, &opts->printer.sink, &result))
		return result.bad_usage ? STATUS_USAGE : STATUS_FAILED;
	return STATUS_OK;
}

static int cmd_prog_profile(int argc, char **argv)
{
	struct profile_opts opts = { .measure.repeat = 1 };
	int status;

	if (command__parse(&prog_profile_command, argc, argv, &opts) < 0)
		return STATUS_USAGE;
	opts.printer.json |= opts.printer.pretty;
	if (opts.printer.json)
		log__redirect(print_error_as_json, &opts);
	status = profile(&opts, argv);
	log__redirect(NULL, NULL);
	session_config__exit(&opts.measure.session);
	return status;
}

const struct command prog_profile_command = {
	.name = "prog profile",
	.summary = "Count events for one BPF program, as bpftool does",
	.usage = "[OPTIONS] PROG [duration SECONDS] METRIC...",
	.details = "PROG is id ID, name NAME, tag TAG or pinned PATH. A METRIC is cycles,\n"
		   "instructions, l1d_loads, llc_misses, itlb_misses, dtlb_misses, or any event\n"
		   "of 'perf-bpf list'. Without a duration it counts until it is interrupted.",
	.opts = profile_opts,
	.run = cmd_prog_profile,
};
