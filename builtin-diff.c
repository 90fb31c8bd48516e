// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf diff: compare saved results, and fail if a program has become too expensive. */
#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "format/output.h"
#include "results/page/page.h"
#include "profile/coverage.h"
#include "profile/print.h"
#include "results/diff.h"
#include "results/gate.h"
#include "results/kernels/compare.h"
#include "results/kernels/list.h"
#include "results/saved.h"

struct diff_opts {
	struct gate_config gate;
	bool json, markdown, svg, html;
	const char *junit, *by, *event;
	enum profile_key key;
	struct rules rules;
};

#define O struct diff_opts

static const struct opt diff_opts[] = {
	OPT_HEADING("The gate"),
	RULE_OPTS(O, gate),
	MIN_COVERAGE_OPT(O, gate.min_coverage),
	ONLY_PROG_OPT(O, rules.progs),
	ONLY_SCENARIO_OPT(O, rules.scenarios),

	OPT_HEADING("Output"),
	JSON_OPT(O, json),
	OPT_FLAG(0, "markdown", O, markdown, "print Markdown, for a pull request"),
	OPT_FLAG(0, "html", O, html, "print a page with the table, flame graphs and the source"),
	OPT_STRING(0, "junit", O, junit, "FILE", "also write JUnit's XML to FILE"),
	OPT_STRING(0, "by", O, by, PROFILE_KEYS, "compare the profiles, with a row for each"),
	OPT_STRING('e', "event", O, event, "EVENT",
		   "compare the profiles of this event (default: the first)"),
	OPT_FLAG(0, "svg", O, svg, "compare the profiles in a flame graph"),
	OPT_END(),
};

static int configure(struct diff_opts *opts, int argc, char **argv)
{
	int nr = command__parse(&diff_command, argc, argv, opts);

	if (nr < 0)
		return nr;
	if (nr != 2)
		return pr_err(-EINVAL, "diff takes two result files, OLD and NEW" HINT
				       "'bench' and 'stat' write them with --save");
	if (opts->json + opts->markdown + opts->svg + opts->html > 1)
		return pr_err(-EINVAL,
			      "-j, --markdown, --svg and --html are different formats; choose one");
	if (opts->by && opts->html)
		return pr_err(-EINVAL,
			      "--by does not go with --html, which shows all of the profiles");
	if (opts->rules.scenarios.nr && opts->gate.min_coverage)
		return coverage__refuse_scenarios();
	if (opts->event && !opts->by && !opts->svg && !opts->html)
		return pr_err(-EINVAL,
			      "-e chooses the event of --by, --svg or --html" HINT
			      "the table compares all events, and --max-increase gates one");
	if (opts->by && profile_key__parse(opts->by, &opts->key))
		return -EINVAL;
	return gate_config__add_rules(&opts->gate, &opts->rules);
}

static void print_profiles(FILE *out, const struct comparison *part, enum diff_style style,
			   const void *ctx)
{
	const struct profile_diff *diff = &part->profiles;
	const struct diff_opts *opts = ctx;

	for (size_t i = 0; i < diff->new.all.nr; i++) {
		fputs(i && !opts->json ? "\n" : "", out);
		profile_diff__print(out, diff, &diff->new.all.items[i], opts->key, SIZE_MAX, style);
	}
	profile_diff__print_untested(out, diff, style);
}

/* One graph has all kernels, each under the release that it has in @new. */
static void print_graph(FILE *out, const struct results *old, const struct results *new,
			const struct comparison *comparison)
{
	__cleanup(profiles__exit) struct profiles before = results__join_profiles(old, new);
	__cleanup(profiles__exit) struct profiles after = results__join_profiles(new, new);
	__cleanup(profile_diff__exit) struct profile_diff joined = {};
	const struct profile_diff *diff = &comparison->profiles;

	if (comparison->parts.nr && !profile_diff__init(&joined, &before, &after))
		diff = &joined;
	profiles__print_svg(out, &diff->new, diff->old.items);
}

static void warn_of_profiles(const struct results *old, const struct results *new,
			     const struct comparison *comparison, bool untested)
{
	const struct comparison *part = comparison->parts.items ?: comparison;

	results__for_each_kernel(new, kernel) {
		const struct results *before = results__pair_kernel(old, new, kernel);
		const struct profile_diff *diff = &(part++)->profiles;

		if (!before)
			continue;
		profiles__warn(&before->profiles);
		profiles__warn(&kernel->profiles);
		profile_diff__warn_of_unpaired(diff, &before->profiles, &kernel->profiles);
		if (untested)
			profile_diff__print_untested(stderr, diff, DIFF_JSON);
	}
}

static int print(FILE *out, const struct diff_opts *opts, const struct results *old,
		 const struct results *new, const struct comparison *comparison)
{
	enum diff_style style = opts->markdown ? DIFF_MARKDOWN : DIFF_TABLE;

	if (opts->json)
		style = DIFF_JSON;
	if (opts->by || opts->svg) {
		warn_of_profiles(old, new, comparison, opts->svg);
		if (comparison->no_profiles)
			return pr_err(-ENODATA, "%s" HINT PROFILE_WAY_OUT, comparison->no_profiles);
	}
	if (opts->html)
		page__print(out, &(struct page){ old, new, comparison, .event = opts->event });
	else if (opts->svg)
		print_graph(out, old, new, comparison);
	else if (opts->by)
		comparison__print_parts(out, comparison, style, print_profiles, opts);
	else if (opts->json)
		diff__print_json(out, comparison);
	else if (opts->markdown)
		diff__print_markdown(out, comparison);
	else
		diff__print_table(out, comparison);
	return 0;
}

static bool is_recorded(const struct results *results)
{
	return results->profiles.nr_events && !results->profiles.exact;
}

static void diff_opts__exit(struct diff_opts *opts)
{
	rules__exit(&opts->rules);
	command__free_values(&diff_command, opts);
}

static int cmd_diff(int argc, char **argv)
{
	__cleanup(diff_opts__exit) struct diff_opts opts = {};
	__cleanup(results__exit) struct results old = {};
	__cleanup(results__exit) struct results new = {};
	__cleanup(comparison__exit) struct comparison comparison = {};
	FILE *out;
	int err = 0;

	if (configure(&opts, argc, argv))
		return STATUS_USAGE;
	if (results__load(&old, argv[0]) || results__load(&new, argv[1]))
		return STATUS_CANNOT_JUDGE;

	if (opts.event && first_of(results__show_event(&old, opts.event, argv[0]),
				   results__show_event(&new, opts.event, argv[1]),
				   results__check_models(&old, &new)))
		return STATUS_CANNOT_JUDGE;

	/* What record saves has no figures but its profiles. */
	if (!opts.by && !opts.html && is_recorded(&old) && is_recorded(&new))
		opts.by = profile_keys[opts.key];
	results__for_each_kernel(&old, kernel)
		profiles__select(&kernel->profiles, &opts.rules);
	results__for_each_kernel(&new, kernel)
		profiles__select(&kernel->profiles, &opts.rules);
	comparison__init_all(&comparison, &old, &new, &opts.rules);
	if (opts.junit)
		err = first_of(output__check(opts.junit),
			       output__replace(opts.junit, diff__print_junit, &comparison));
	if (opts.html && is_recorded(&old) && comparison__outcome(&comparison) == OUTCOME_UNGATED)
		comparison.changes.nr = 0;
	out = opts.junit && streq(opts.junit, "-") ? stderr : stdout;
	if (print(out, &opts, &old, &new, &comparison))
		return STATUS_CANNOT_JUDGE;
	fflush(stdout);
	if ((opts.by || opts.svg) && comparison__outcome(&comparison) == OUTCOME_UNGATED)
		diff__warn(&comparison, true);
	else
		diff__explain(&comparison,
			      opts.json || opts.markdown || opts.by || opts.svg || opts.html);
	return gate_status(comparison__outcome(&comparison), err);
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Compare saved results, and fail on a regression",
	.usage = "OLD NEW [--max-increase EVENT=N[%]]... [OPTIONS]",
	.details = "It exits with 1 on a regression, and with 2 if it cannot judge.\n"
		   "Example: perf-bpf diff main.json pr.json --max-increase instructions=1%",
	.opts = diff_opts,
	.run = cmd_diff,
};
