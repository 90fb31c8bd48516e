// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf report: show a saved profile. */
#include "base/log.h"
#include "builtin.h"
#include "format/output.h"
#include "results/page/page.h"
#include "profile/coverage.h"
#include "profile/print.h"
#include "results/diff.h"
#include "results/kernels/list.h"
#include "results/kernels/rows.h"
#include "results/saved.h"

enum form {
	ANNOTATE,
	FOLDED,
	CALLGRIND,
	SVG,
	HTML,
	COVERAGE,
	TABLE
};

struct report_opts {
	const char *path, *by, *event;
	enum profile_key key;
	bool json, forms[TABLE];
	enum form form;
	struct rules rules;
	struct results results;
};

#define O struct report_opts

static const struct opt report_opts[] = {
	OPT_HEADING("What to show"),
	OPT_STRING(0, "by", O, by, PROFILE_KEYS, "what a row is (default: line)"),
	OPT_STRING('e', "event", O, event, "EVENT", "show this event (default: the first)"),
	ONLY_PROG_OPT(O, rules.progs),
	ONLY_SCENARIO_OPT(O, rules.scenarios),
	OPT_FLAG(0, "coverage", O, forms[COVERAGE], "list the lines that no scenario ran"),
	MIN_COVERAGE_OPT(O, rules.min_coverage),

	OPT_HEADING("Output"),
	JSON_OPT(O, json),
	OPT_FLAG(0, "annotate", O, forms[ANNOTATE], "print the source, with costs in the margin"),
	OPT_FLAG(0, "folded", O, forms[FOLDED], "print folded stacks"),
	OPT_FLAG(0, "callgrind", O, forms[CALLGRIND],
		 "print callgrind's format, for KCachegrind and speedscope"),
	OPT_FLAG(0, "svg", O, forms[SVG], "draw a flame graph"),
	OPT_FLAG(0, "html", O, forms[HTML], "print a page with flame graphs and the source"),
	OPT_END(),
};

static int configure(struct report_opts *opts, int argc, char **argv)
{
	int nr = command__parse(&report_command, argc, argv, opts), nr_forms = 0;

	if (nr < 0)
		return nr;
	if (nr > 1)
		return pr_err(-EINVAL, "report takes one file" HINT
				       "'perf-bpf diff OLD NEW --by line' compares two");
	opts->path = nr ? argv[0] : DEFAULT_PROFILE;
	opts->form = TABLE;
	for (enum form form = 0; form < TABLE; form++) {
		nr_forms += opts->forms[form];
		opts->form = opts->forms[form] ? form : opts->form;
	}
	if (nr_forms + (opts->json && opts->form != COVERAGE) > 1)
		return pr_err(
			-EINVAL,
			"choose one of -j, --annotate, --folded, --callgrind, --svg, --html and --coverage");
	if (opts->by && nr_forms)
		return pr_err(-EINVAL, "--by goes with the table and with -j" HINT
				       "the other forms show all that the profile has");
	if (opts->rules.scenarios.nr && (opts->rules.min_coverage || opts->form == COVERAGE))
		return coverage__refuse_scenarios();
	return opts->by ? profile_key__parse(opts->by, &opts->key) : 0;
}

/* Returns the profiles of a kernel that has some left, or else those of the first. */
static const struct profiles *select_profiles(struct report_opts *opts)
{
	const struct profiles *left = NULL;

	results__for_each_kernel(&opts->results, kernel) {
		struct profiles *profiles = &kernel->profiles;

		profiles__select(profiles, &opts->rules);
		profiles__warn(profiles);
		if (!left && profiles->all.nr)
			left = profiles;
	}
	return left ?: &opts->results.profiles;
}

static int load(struct report_opts *opts)
{
	const struct profiles *profiles = &opts->results.profiles;
	__free char *known = NULL;

	if (streq(opts->path, DEFAULT_PROFILE) && access(opts->path, F_OK))
		return pr_err(-ENOENT,
			      "there is no '%s' here" HINT "name a file, or " PROFILE_WAY_OUT,
			      opts->path);
	if (results__load(&opts->results, opts->path))
		return -EIO;
	results__for_each_kernel(&opts->results, kernel) {
		if (!profiles->nr_events)
			profiles = &kernel->profiles;
	}
	if (!profiles->nr_events)
		return pr_err(-ENODATA, "'%s' has results, but no profile" HINT PROFILE_WAY_OUT,
			      opts->path);
	for (size_t i = 0; i < MIN(profiles->all.nr, 10); i++) {
		__free char *title = profile__title(&profiles->all.items[i]);

		text__append(&known, ", ", "'%s'", title);
	}
	if (opts->event && results__show_event(&opts->results, opts->event, opts->path))
		return -ENODATA;
	profiles = select_profiles(opts);
	if (!profiles->all.nr && !(opts->form == COVERAGE && profiles->coverage.nr))
		return pr_err(-ENODATA, "'%s' has no such profile" HINT "it has %s", opts->path,
			      known ?: "none, since no program ran");
	if (opts->key == BY_CGROUP && profiles->exact)
		return pr_err(-ENODATA, "test runs have no cgroup" HINT
					"'perf-bpf record' tells the cgroups apart");
	if (opts->form == COVERAGE && !profiles->coverage.nr)
		return pr_err(-ENODATA, "a sampled profile has no coverage" HINT
					"'perf-bpf bench --emulate --profile' measures it");
	return 0;
}

struct printing {
	const struct report_opts *opts;
	const struct profiles *profiles;
};

static void print_profiles(FILE *out, void *ctx)
{
	const struct printing *printing = ctx;
	const struct report_opts *opts = printing->opts;
	const struct profiles *profiles = printing->profiles;

	if (opts->form == ANNOTATE)
		profiles__print_annotated(out, profiles);
	else if (opts->form == FOLDED)
		profiles__print_folded(out, profiles);
	else if (opts->form == CALLGRIND)
		profiles__print_callgrind(out, profiles);
	else if (opts->form == SVG)
		profiles__print_svg(out, profiles, NULL);
	else if (opts->form == COVERAGE && opts->json)
		coverage__print_json(out, profiles);
	else if (opts->form == COVERAGE)
		coverage__print_table(out, profiles, true);
	else if (opts->json)
		profiles__print_json(out, profiles, opts->key);
	else
		profiles__print_table(out, profiles, opts->key, SIZE_MAX);
}

static void print(FILE *out, void *ctx)
{
	const struct report_opts *opts = ctx;
	const struct results *results = &opts->results;
	__cleanup(profiles__exit) struct profiles joined = {};

	if (opts->form == HTML) {
		page__print(out, &(struct page){ .new = results,
						 .rules = &opts->rules,
						 .event = opts->event });
	} else if (!results->next) {
		print_profiles(out, &(struct printing){ opts, &results->profiles });
	} else if (opts->form == FOLDED || opts->form == CALLGRIND || opts->form == SVG) {
		joined = results__join_profiles(results, results);
		print_profiles(out, &(struct printing){ opts, &joined });
	} else {
		results__for_each_kernel(results, kernel) {
			struct printing printing = { opts, &kernel->profiles };
			struct kernel_rows rows = { results__release(kernel), print_profiles,
						    &printing, .json = opts->json };

			if (kernel->profiles.nr_events)
				kernel_rows__print(out, &rows);
		}
	}
}

static enum outcome judge_coverage(const struct report_opts *opts, const struct results *kernel)
{
	__cleanup(comparison__exit) struct comparison comparison = {};

	log__at(opts->results.next ? results__release(kernel) : NULL);

	if (!opts->rules.min_coverage)
		return OUTCOME_UNGATED;
	comparison__judge_coverage(&comparison, &kernel->profiles, &opts->rules);
	comparison__count_outcomes(&comparison);
	diff__explain(&comparison, false);
	return comparison__outcome(&comparison);
}

static void report_opts__exit(struct report_opts *opts)
{
	results__exit(&opts->results);
	command__free_values(&report_command, opts);
}

static int cmd_report(int argc, char **argv)
{
	__cleanup(report_opts__exit) struct report_opts opts = {};
	enum outcome worst = OUTCOME_UNGATED;
	int err;

	if (configure(&opts, argc, argv))
		return STATUS_USAGE;
	if (load(&opts))
		return opts.rules.min_coverage ? STATUS_CANNOT_JUDGE : STATUS_FAILED;
	err = output__replace("-", print, &opts);
	results__for_each_kernel(&opts.results, kernel) {
		enum outcome outcome = judge_coverage(&opts, kernel);

		worst = MAX(worst, outcome);
	}
	return gate_status(worst, err);
}

const struct command report_command = {
	.name = "report",
	.summary = "Show a profile: cost by line, function, helper, map or tail call",
	.usage = "[FILE] [--by KEY] [-j | --annotate | --folded | --callgrind | --svg | --html]",
	.details = "FILE comes from 'record' or from 'bench --emulate --profile --save FILE', and\n"
		   "is " DEFAULT_PROFILE " by default.\n"
		   "Example: perf-bpf report --svg >flame.svg",
	.opts = report_opts,
	.run = cmd_report,
};
