// SPDX-License-Identifier: GPL-2.0-only
/* What profiles add to a comparison: a gate on coverage, and the lines behind a regression. */
#include "profile/coverage.h"
#include "results/comparison.h"

#define EXPLAINING_ROWS 5

static void add_coverage(struct comparison *comparison, const char *prog, enum outcome outcome,
			 char *remark)
{
	*vec__push(&comparison->remarks) = remark;
	*vec__push(&comparison->changes) = (struct change){
		.prog = prog,
		.event = "coverage",
		.doubts = &no_doubts,
		.outcome = outcome,
		.remark = remark,
	};
}

void comparison__judge_coverage(struct comparison *comparison, const struct profiles *profiles,
				const str_list_t *progs, double minimum)
{
	size_t before = comparison->changes.nr;

	vec__for_each(&profiles->coverage, coverage) {
		bool too_low = 100.0 * coverage->ran < minimum * coverage->insns;

		if (!coverage__is_wanted(coverage, profiles, progs))
			continue;
		if (!coverage->insns)
			add_coverage(comparison, coverage->prog, OUTCOME_UNJUDGED,
				     xstrdup("no line information; compile it with -g"));
		else
			add_coverage(
				comparison, coverage->prog,
				too_low ? OUTCOME_REGRESSED : OUTCOME_PASSED,
				xasprintf("%.1f%% of its instructions ran; the minimum is %g%%",
					  coverage__percent(coverage), minimum));
	}
	if (comparison->changes.nr == before)
		add_coverage(comparison, "", OUTCOME_UNJUDGED,
			     xstrdup("not measured; that takes bench --emulate --profile"));
}

void comparison__init_for_coverage(struct comparison *comparison, const struct results *results,
				   double minimum)
{
	*comparison = (struct comparison){};
	comparison__judge_coverage(comparison, &results->profiles, &(str_list_t){}, minimum);
	comparison__count_outcomes(comparison);
}

/* The position of the event that explains a change in @name, or -1. */
static int explaining_event(const struct profiles *profiles, const char *name)
{
	/* Samples are of one event, and are the best guide that there is to the time of a run too. */
	if (!profiles->exact)
		return 0;
	return profiles__find_event(profiles, name);
}

void comparison__print_causes(FILE *out, const struct comparison *comparison, enum diff_style style)
{
	const struct profile_diff *diff = &comparison->profiles;
	const struct profile *last_profile = NULL;
	int last_event = -1;

	vec__for_each(&comparison->changes, change) {
		const struct profile *profile;
		int event;

		if (change->outcome != OUTCOME_REGRESSED || !change->compared)
			continue;
		profile = profiles__find(&diff->new, change->scenario, change->prog);
		event = explaining_event(&diff->new, change->event);
		if (!profile || event < 0)
			continue;
		if (profile == last_profile && event == last_event)
			continue;
		last_profile = profile;
		last_event = event;
		fputc('\n', out);
		profile_diff__explain(out, diff, profile, event, EXPLAINING_ROWS, style);
	}
	/* That lines lack their text matters only where they would explain a regression. */
	if (last_profile || !diff->lacks_text)
		profile_diff__print_untested(out, diff, style);
}
