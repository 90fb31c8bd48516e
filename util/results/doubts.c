// SPDX-License-Identifier: GPL-2.0-only
/* The doubts about a program and its two results, and which of them fail its gate. */
#include "results/comparison.h"
#include "results/judge.h"
#include "results/likeness.h"
#include "results/output/digest.h"

/* The fraction of all runs whose verdict may change without a doubt. */
#define VERDICT_TOLERANCE	0.1
#define EXACT_VERDICT_TOLERANCE 0.005

static void doubt_contention(const struct result *old, const struct result *new,
			     struct doubts *doubts)
{
	const double least_growth = 0.1, least_factor = 1.2;

	if (old->has_contention && new->contention >= least_factor * old->contention + least_growth)
		doubts__add(
			doubts, DOUBT_CONTENTION,
			"%s now writes cache lines that every CPU would write: on several CPUs, a run takes %.2f of them from another, and took %.2f; 'bench --emulate --cpus 2 --save FILE' and 'report FILE --by map' show where",
			new->name, new->contention, old->contention);
}

void judge__gather_doubts(struct judge *judge, const struct result *old_result,
			  const struct result *new_result)
{
	/* Whoever names programs knows that the others are left out. */
	u32 moot = judge->rules->progs.nr ? 1U << DOUBT_LEFT_OUT : 0;
	bool exact = streq(judge->new->environment[ENV_SOURCE] ?: "",
			   source__name(SOURCE_EMULATED));
	u32 known;

	if (!new_result)
		return;
	vec__for_each(&new_result->doubts.all, doubt) {
		if (!(moot & 1U << doubt->kind))
			doubts__add_text(judge->doubts, doubt->text, DOUBT_OTHER);
	}
	if (!old_result)
		return;
	if (!results__doubt_likeness(judge->old, judge->new, result__scenario_name(new_result),
				     judge->doubts))
		judge__warn(
			judge,
			xstrdup("the maps and variables are not compared, since an older perf-bpf has saved one of the results"));
	doubt_contention(old_result, new_result, judge->doubts);
	if (!old_result->output && new_result->output)
		judge__warn(
			judge,
			xstrdup("the packets that runs leave are not compared, since the old results do not describe them"));
	if (!(doubts__kinds(judge->doubts) & 1U << DOUBT_UNLIKE))
		output_digest__compare(old_result->output, new_result->output, new_result->name,
				       judge->doubts);
	known = doubts__kinds(&new_result->doubts);
	judge->unlike = 1U << DOUBT_UNLIKE;
	judge->unlike |= (known ^ doubts__kinds(&old_result->doubts)) & 1U << DOUBT_INPUT;
	vec__for_each(&old_result->doubts.all, doubt) {
		__free char *text = xasprintf("in the old results, %s", doubt->text);

		if (!((known | moot) & 1U << doubt->kind))
			doubts__add_text(judge->doubts, text, DOUBT_OTHER);
	}
	if (retvals__differ(&old_result->verdicts, &new_result->verdicts,
			    exact ? EXACT_VERDICT_TOLERANCE : VERDICT_TOLERANCE)) {
		__free char *before = retvals__describe(&old_result->verdicts);
		__free char *after = retvals__describe(&new_result->verdicts);

		doubts__add(judge->doubts, DOUBT_VERDICT,
			    "%s returned %s and now returns %s, so it takes another path",
			    new_result->name, before, after);
	}
}

/* For the changes from @first on. Some doubts fail a program that is not gated, in its first row. */
void judge__weigh_doubts(struct judge *judge, size_t first)
{
	struct comparison *comparison = judge->comparison;
	u32 kinds = doubts__kinds(judge->doubts);
	bool missed = kinds & 1U << DOUBT_EXPECT;
	bool fatal = missed || kinds & judge->fatal;
	bool always = missed || judge->rules->strict;
	size_t kept = first;

	for (size_t i = first; i < comparison->changes.nr; i++) {
		struct change *change = &comparison->changes.items[i];
		bool gated = change->limit || change->budget || (always && i == first);

		if (fatal && gated && change->outcome < OUTCOME_UNJUDGED) {
			change->outcome = OUTCOME_UNJUDGED;
			change->remark = missed ? "not the expected verdict" : change->remark;
		}
		if (judge->old || change->budget || change->outcome != OUTCOME_UNGATED)
			comparison->changes.items[kept++] = *change;
	}
	comparison->changes.nr = kept;
	comparison->nr_doubted += kinds && kept > first;
}
