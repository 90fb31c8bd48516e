// SPDX-License-Identifier: GPL-2.0-only
/* The gate on coverage, which profiles add to a comparison. */
#include "profile/coverage.h"
#include "results/comparison.h"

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
				const struct rules *rules)
{
	size_t before = comparison->changes.nr;
	double minimum = rules->min_coverage;

	if (!minimum)
		return;
	vec__for_each(&profiles->coverage, coverage) {
		bool too_low = 100.0 * coverage->ran < minimum * coverage->insns;

		if (!coverage__is_wanted(coverage, profiles, rules))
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
