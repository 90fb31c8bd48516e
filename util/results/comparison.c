// SPDX-License-Identifier: GPL-2.0-only
#include "results/comparison.h"

#include "base/text.h"
#include "results/judge.h"
#include "results/likeness.h"

bool judge__warn(struct judge *judge, char *text)
{
	struct comparison *comparison = judge->comparison;

	if (!keymap__add(&comparison->warned, TEXT_KEY(text), 0)) {
		free(text);
		return false;
	}
	*vec__push(&comparison->warnings) = text;
	return true;
}

static bool differs(const struct judge *judge, enum environment_key key)
{
	return results__differ_in(judge->old, judge->new, key);
}

static bool lacks_runs(const struct result *result, const struct change *change)
{
	return !result->runs && !static_event__bit(change->event);
}

/* It was watched, and had no run in any of the results. */
static bool is_idle(const struct change *change)
{
	if (!change->new || !lacks_runs(change->new_result, change))
		return false;
	return !change->old_result || lacks_runs(change->old_result, change);
}

static const char *find_gap(const struct change *change)
{
	const struct result *old = change->old_result, *new = change->new_result;

	if (!new)
		return old ? "program is gone" : "no such program";
	if (!old)
		return "program is new";
	if (lacks_runs(old, change) || lacks_runs(new, change))
		return new->runs ? "did not run before" : "did not run";
	if (!change->new)
		return change->old ? "event is gone" : "event was not measured";
	if (!change->old)
		return "event is new";
	if (change->old->state == ROW_NOT_SUPPORTED || change->new->state == ROW_NOT_SUPPORTED)
		return "not supported";
	return is_counted(change->old) && is_counted(change->new) ? NULL : "not counted";
}

static const char *find_unlikeness(const struct judge *judge, const struct change *change)
{
	const struct event_result *old = change->old, *new = change->new;
	bool counted = is_counted(old) && is_counted(new);

	if (differs(judge, ENV_SOURCE) || (counted && old->source != new->source))
		return "unlike sources";
	if (counted && !streq(old->unit, new->unit))
		return "unlike units";
	if (differs(judge, ENV_ARCH))
		return "unlike architectures";
	return differs(judge, ENV_COUNTS) ? "raw against net counts" : NULL;
}

/* That leaves the other events comparable, so it fails only a limit on the estimate. */
static const char *find_other_model(const struct judge *judge, const struct change *change)
{
	if (change->old->estimated != change->new->estimated)
		return "only one is an estimate";
	return differs(judge, ENV_MODEL) && change->new->estimated ? "unlike models" : NULL;
}

static void judge_costs(struct judge *judge, struct change *change)
{
	change__judge_costs(change, judge->doubts);
	if (!change->limit)
		return;
	if (differs(judge, ENV_CPU) && !(change->old->exact && change->new->exact))
		doubts__add(judge->doubts, DOUBT_UNLIKE,
			    "%s depends on the CPU, which is another one", change->event);
	/* Figures of different work prove no regression either. */
	if (doubts__kinds(judge->doubts) & judge->unlike & judge->fatal)
		change->outcome = OUTCOME_UNJUDGED;
}

/* @prog has the members that all changes of the program share. */
static void add_change(struct judge *judge, const struct change *prog, const char *event)
{
	struct change *change = vec__push(&judge->comparison->changes);
	const char *unlike;

	*change = *prog;
	change->event = event;
	change->old = result__find(prog->old_result, event);
	change->new = result__find(prog->new_result, event);
	/* A budget is for a run, or for the runs of one program. */
	if (!prog->of_total)
		change->budget = judge__tightest_limit(judge, change, true);
	/* A newcomer has nothing to be held to, unless it was asked for by name. */
	if (judge->old && (prog->old_result || judge->rules->progs.nr))
		change->limit = judge__tightest_limit(judge, change, false);
	unlike = find_unlikeness(judge, change);
	if (!unlike && is_idle(change) && (prog->old_result || !change->limit)) {
		change->remark = prog->old_result || !judge->old ? "not run" : "new, and not run";
		return;
	}
	if (judge->old) {
		change->remark = first_of(unlike, find_gap(change),
					  find_other_model(judge, change));
		if (!change->remark)
			judge_costs(judge, change);
		else if (change->limit || unlike || (!prog->old_result && !prog->new_result))
			change->outcome = OUTCOME_UNJUDGED;
	}
	if (change->budget)
		change__judge_budget(change, judge->doubts);
}

static struct change *find_change(const struct comparison *comparison, size_t first,
				  const char *event)
{
	for (size_t i = first; i < comparison->changes.nr; i++) {
		if (streq(comparison->changes.items[i].event, event))
			return &comparison->changes.items[i];
	}
	return NULL;
}

/* Such a program cannot be test-run, and has a doubt that says so. */
static bool was_left_out(const struct result *result)
{
	return result && !result->runs && doubts__kinds(&result->doubts) & 1U << DOUBT_LEFT_OUT;
}

static void add_missing_events(struct judge *judge, const struct change *prog, size_t first)
{
	vec__for_each(&judge->limits, limit) {
		const char *event = (*limit)->event;

		if (!find_change(judge->comparison, first, event) &&
		    (static_event__bit(event) || judge->rules->progs.nr ||
		     !was_left_out(prog->old_result ?: prog->new_result)))
			add_change(judge, prog, event);
	}
}

static bool has_passed(const struct change *change)
{
	return change && change->compared && change->limit && change->outcome == OUTCOME_PASSED;
}

/* Looks for the cost that the mean of @change, in instructions, has not shown. */
static void check_unseen(struct judge *judge, const struct change *change)
{
	const struct result *old = change->old_result, *new = change->new_result;

	if (old->code.nr && new->code.nr)
		judge__check_new_code(judge, change);
	else if (old->code.nr || new->code.nr)
		judge__warn(
			judge,
			xstrdup("single packets and code that did not run are not compared, since an older perf-bpf has saved one of the results"));
	if (old->packets.cut || new->packets.cut)
		judge__warn(
			judge,
			xasprintf(
				"%s has so many packets that the last ones count only for the mean; the first %d are compared one by one",
				change->prog, PACKET_RANGES_MAX));
}

/* Packets and code are known in instructions, so these are held to the same share as @time. */
static void check_unseen_time(struct judge *judge, struct change instructions, struct change *time)
{
	struct limit share = { .percent = true };

	if (time->old->value > 0)
		share.amount = 100 * change__allowance(time, time->limit) / time->old->value;
	instructions.limit = &share;
	change__check_packets(&instructions, judge->doubts);
	if (instructions.packet.has_grown) {
		time->outcome = OUTCOME_REGRESSED;
		time->remark = "a packet has grown in instructions";
		time->packet = instructions.packet;
		return;
	}
	check_unseen(judge, &instructions);
}

static void check_passed(struct judge *judge, size_t first)
{
	const struct change *instructions = find_change(judge->comparison, first, "instructions");
	struct change *cycles = find_change(judge->comparison, first, "cycles");
	struct change *time = has_passed(cycles) ?
				      cycles :
				      find_change(judge->comparison, first, "run_time");

	if (!instructions || !instructions->compared || instructions->of_total)
		return;
	if (has_passed(instructions)) {
		change__check_cycles(cycles, judge->doubts);
		check_unseen(judge, instructions);
	} else if (!instructions->limit && has_passed(time) && change__is_estimate(time)) {
		check_unseen_time(judge, *instructions, time);
	}
}

/* @prog has the members that all changes of the program share. */
static void compare_results(struct judge *judge, struct change prog)
{
	const struct result *old = prog.old_result, *new = prog.new_result;
	struct comparison *comparison = judge->comparison;
	size_t first = comparison->changes.nr;

	judge->doubts = xcalloc(1, sizeof(struct doubts));
	*vec__push(&comparison->doubts) = judge->doubts;
	prog.doubts = judge->doubts;
	judge__gather_limits(judge, &prog);
	judge__gather_doubts(judge, old, new);

	for (size_t i = 0; old && i < old->events.nr; i++)
		add_change(judge, &prog, old->events.items[i].event);
	for (size_t i = 0; i < (new ? new->events.nr : 0); i++) {
		if (!result__find(old, new->events.items[i].event))
			add_change(judge, &prog, new->events.items[i].event);
	}
	add_missing_events(judge, &prog, first);
	if (comparison->changes.nr == first)
		add_change(judge, &prog, "");
	check_passed(judge, first);
	judge__weigh_doubts(judge, first);
}

static void compare_prog(struct judge *judge, const char *scenario, const char *name)
{
	compare_results(
		judge,
		(struct change){ scenario, name,
				 .old_result = results__find_in(judge->old, scenario, name),
				 .new_result = results__find_in(judge->new, scenario, name) });
}

/* No program has brackets in its name. */
static void compare_totals(struct judge *judge)
{
	const struct result *old = &judge->old->total, *new = &judge->new->total;
	bool name_is_taken = results__find(judge->old, RESULTS_TOTAL) ||
			     results__find(judge->new, RESULTS_TOTAL);

	if (!new->name || !result__is_wanted(new, judge->rules))
		return;
	if (!old->name)
		judge__warn(judge,
			    xstrdup("the total is not compared, since the old results have none"));
	else
		compare_results(judge,
				(struct change){ .prog = name_is_taken ? "(" RESULTS_TOTAL ")" :
									 RESULTS_TOTAL,
						 .old_result = old,
						 .new_result = new,
						 .of_total = true });
}

static void require_prog(struct judge *judge, const char *name)
{
	if (vec__any(&judge->comparison->changes, change, streq(change->prog, name)))
		return;
	compare_prog(judge, NULL, name);
}

static void check_environment(struct judge *judge)
{
	static const enum environment_key keys[] = { ENV_SOURCE, ENV_ARCH, ENV_CPU, ENV_KERNEL,
						     ENV_MODEL };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		/* Another kernel is a doubt about each program, but record saves only profiles. */
		if (differs(judge, keys[i]) && (keys[i] != ENV_KERNEL || !judge->new->progs.nr))
			judge__warn(judge,
				    results__describe_difference(judge->old, judge->new, keys[i]));
	}
}

void comparison__init(struct comparison *comparison, const struct results *old,
		      const struct results *new, const struct rules *rules)
{
	struct judge judge = { comparison, old, new, .rules = rules };

	*comparison = (struct comparison){};
	check_environment(&judge);
	if (old)
		comparison->no_profiles = profile_diff__init(&comparison->profiles, &old->profiles,
							     &new->profiles);
	for (size_t i = 0; old && i < old->progs.nr; i++) {
		const struct result *result = &old->progs.items[i];

		if (result__is_wanted(result, rules))
			compare_prog(&judge, result__scenario_name(result), result->name);
	}
	vec__for_each(&new->progs, result) {
		const char *scenario = result__scenario_name(result);

		if (result__is_wanted(result, rules) &&
		    !results__find_in(old, scenario, result->name))
			compare_prog(&judge, scenario, result->name);
	}
	if (old) {
		compare_totals(&judge);
		vec__for_each(&rules->progs, name)
			require_prog(&judge, *name);
	}
	judge__require_results(&judge);
	comparison__judge_coverage(comparison, &new->profiles, rules);
	comparison__count_outcomes(comparison);
	vec__free(&judge.limits);
}

void comparison__exit(struct comparison *comparison)
{
	vec__free_all(&comparison->warnings, free);
	vec__for_each(&comparison->doubts, doubts) {
		doubts__exit(*doubts);
		free(*doubts);
	}
	vec__free_all(&comparison->remarks, free);
	vec__exit_all(&comparison->parts, comparison__exit);
	vec__free(&comparison->differences);
	profile_diff__exit(&comparison->profiles);
	keymap__exit(&comparison->warned);
	vec__free(&comparison->doubts);
	vec__free(&comparison->changes);
}

void comparison__count_outcomes(struct comparison *comparison)
{
	memset(comparison->outcomes, 0, sizeof(comparison->outcomes));
	vec__for_each(&comparison->changes, change)
		comparison->outcomes[change->outcome]++;
}

enum outcome comparison__outcome(const struct comparison *comparison)
{
	enum outcome worst = NR_OUTCOMES - 1;

	while (worst && !comparison->outcomes[worst])
		worst--;
	return worst;
}
