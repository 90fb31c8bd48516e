// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each kernel has a comparison of its own, which knows nothing of the others, nor of refusals: to
 * it, a program that does not load is just missing. Its rows about such a program are replaced here
 * by one that says why, and then the rows of all kernels are joined into one table.
 */
#include "results/kernels/compare.h"

#include "base/text.h"
#include "results/kernels/list.h"
#include "results/kernels/rows.h"

static bool is_paired(const struct results *old, const struct results *new,
		      const struct results *old_kernel)
{
	results__for_each_kernel(new, kernel) {
		if (results__pair_kernel(old, new, kernel) == old_kernel)
			return true;
	}
	return false;
}

static bool was_refused(const struct results *results, const char *scenario, const char *prog)
{
	return results && refusals__find(&results->refusals, scenario, prog);
}

/* A program that is refused can have a result too, with the verifier's work. */
static bool loads(const struct results *results, const struct refusal *refusal)
{
	return results__find_in(results, refusal->scenario, refusal->prog) &&
	       !was_refused(results, refusal->scenario, refusal->prog);
}

static bool loads_somewhere(const struct results *all, const struct refusal *refusal)
{
	results__for_each_kernel(all, kernel) {
		if (loads(kernel, refusal))
			return true;
	}
	return false;
}

static bool may_be_left_out(const struct results *results, const struct refusal *refusal,
			    const struct rules *rules)
{
	const struct scenario_record *record = results__find_scenario(results, refusal->scenario);

	return (rules->allowed | (record ? record->rules.allowed : 0)) & 1U << DOUBT_LEFT_OUT;
}

/* The results of one kernel, and those of all that the new ones are among. */
struct sides {
	const struct results *old, *new, *all;
};

static void add_refusal(struct comparison *comparison, const struct sides *sides,
			const struct refusal *refusal, const struct rules *rules)
{
	struct change change = change__of_refusal(refusal);

	if (loads(sides->old, refusal)) {
		change.outcome = OUTCOME_REGRESSED;
		change.remark = "no longer loads";
	} else if (was_refused(sides->old, refusal->scenario, refusal->prog)) {
		change.remark = "does not load, and did not before";
	} else if (!loads_somewhere(sides->all, refusal) &&
		   !may_be_left_out(sides->new, refusal, rules)) {
		change.outcome = OUTCOME_UNJUDGED;
		change.remark = "loads on no kernel";
	}
	*vec__push(&comparison->changes) = change;
}

static bool has_only_refusals(const struct results *results)
{
	return results && !results->progs.nr && results->refusals.nr;
}

/* Whether all that the row says is that a program which was refused is missing. */
static bool is_about_refused(const struct change *change, const struct sides *sides)
{
	if (!*change->prog)
		return has_only_refusals(sides->old) || has_only_refusals(sides->new);
	if (change->old_result || change->new_result)
		return !change->new_result &&
		       was_refused(sides->new, change->scenario, change->prog);
	/* --prog has named it, and so the row has no scenario. */
	return vec__any(&sides->new->refusals, refusal, streq(refusal->prog, change->prog));
}

static void compare_kernel(struct comparison *comparison, const struct sides *sides,
			   const struct rules *rules)
{
	comparison__init(comparison, sides->old, sides->new, rules);
	vec__for_each(&comparison->changes, change) {
		/* It has nothing to be held to, even if it was asked for by name. */
		if (change->new && !change->old && !change->budget &&
		    !doubts__kinds(change->doubts) &&
		    was_refused(sides->old, change->scenario, change->prog)) {
			change->outcome = OUTCOME_UNGATED;
			change->remark = "did not load before";
		}
	}
	vec__remove_if(&comparison->changes, change, is_about_refused(change, sides));
	vec__for_each(&sides->new->refusals, refusal) {
		struct scenario_record scenario = { .name = refusal->scenario };
		struct result named = { .name = refusal->prog, .scenario = &scenario };

		if (result__is_wanted(&named, rules))
			add_refusal(comparison, sides, refusal, rules);
	}
	comparison__count_outcomes(comparison);
}

static void add_part(struct comparison *whole, const struct sides *sides, const struct rules *rules)
{
	const char *release = results__release(sides->new);
	struct comparison *part = vec__push(&whole->parts);

	compare_kernel(part, sides, rules);
	part->kernel = release;
	vec__for_each(&part->changes, change) {
		change->kernel = release;
		*vec__push(&whole->changes) = *change;
	}
	vec__for_each(&part->warnings, warning)
		*vec__push(&whole->warnings) = xasprintf("%s: %s", release, *warning);
	if (sides->old && whole->no_profiles)
		whole->no_profiles = part->no_profiles;
	whole->nr_doubted += part->nr_doubted;
	whole->nr_dropped = MAX(whole->nr_dropped, part->nr_dropped);
}

/* A gate must not pass for a kernel that only one side has measured. */
static void add_unpaired(struct comparison *whole, const struct results *kernel, const char *remark,
			 const struct rules *rules)
{
	bool gated = rules->limits.nr || rules->strict;

	vec__for_each(&kernel->scenarios, scenario)
		gated |= (*scenario)->rules.limits.nr;
	*vec__push(&whole->changes) = (struct change){
		.kernel = results__release(kernel),
		.prog = "",
		.event = "",
		.doubts = &no_doubts,
		.outcome = gated ? OUTCOME_UNJUDGED : OUTCOME_UNGATED,
		.remark = remark,
	};
}

static void compare_kernels(struct comparison *comparison, const struct results *old,
			    const struct results *new, const struct rules *rules)
{
	/* Without a baseline, one kernel's refusals are of programs that were left out. */
	if (!new->next && !old) {
		comparison__init(comparison, old, new, rules);
		return;
	}
	if (!new->next && !old->next) {
		compare_kernel(comparison, &(struct sides){ old, new, new }, rules);
		return;
	}
	*comparison = (struct comparison){ .no_profiles = "the results have no kernel in common" };
	results__for_each_kernel(new, kernel) {
		struct sides sides = { results__pair_kernel(old, new, kernel), kernel, new };

		if (old && !sides.old)
			add_unpaired(comparison, kernel, "kernel is new", rules);
		add_part(comparison, &sides, rules);
	}
	results__for_each_kernel(old, kernel) {
		if (!is_paired(old, new, kernel))
			add_unpaired(comparison, kernel, "kernel is gone", rules);
	}
	comparison__count_outcomes(comparison);
}

void comparison__init_all(struct comparison *comparison, const struct results *old,
			  const struct results *new, const struct rules *rules)
{
	compare_kernels(comparison, old, new, rules);
	if (old)
		differences__find(&comparison->differences, old->inventory, new->inventory,
				  &rules->progs);
}

struct part_printer {
	part_print_t print;
	const struct comparison *comparison;
	enum diff_style style;
	const void *ctx;
};

static void print_part(FILE *out, void *ctx)
{
	const struct part_printer *printer = ctx;

	printer->print(out, printer->comparison, printer->style, printer->ctx);
}

void comparison__print_parts(FILE *out, const struct comparison *comparison, enum diff_style style,
			     part_print_t print, const void *ctx)
{
	if (!comparison->parts.nr)
		print(out, comparison, style, ctx);
	vec__for_each(&comparison->parts, part) {
		struct part_printer printer = { print, part, style, ctx };

		kernel_rows__print(out,
				   &(struct kernel_rows){ part->kernel, print_part, &printer,
							  style == DIFF_JSON,
							  .markdown = style == DIFF_MARKDOWN });
	}
}
