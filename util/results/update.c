// SPDX-License-Identifier: GPL-2.0-only
/*
 * Updating a baseline from a measurement of only some of its scenarios, programs or events.
 *
 * The new results are laid over the old ones in their saved form, so that what was not measured
 * stays as it was, and in its place.
 */
#include "results/saved.h"

#include "base/log.h"
#include "base/text.h"
#include "profile/copy.h"
#include "results/kernels/list.h"
#include "results/likeness.h"

#define WORK (static_events[STATIC_VERIFIED_INSNS].info.name)

static bool lacks_events(const struct result *old, const struct result *new)
{
	return vec__any(&old->events, cost, !result__find(new, cost->event));
}

/* Whether @old, or an event of it, was not to be measured again. */
static bool is_kept(const struct result *old, const struct results *new, const struct rules *rules)
{
	const struct result *again = results__find_in(new, result__scenario_name(old), old->name);

	if (!again)
		return !result__is_wanted(old, rules);
	return new->environment[ENV_EVENTS] && lacks_events(old, again);
}

/* A file has one description of the machine, and one of each scenario, for all of its figures. */
static bool can_keep(const struct result *kept, const struct results *old,
		     const struct results *new)
{
	static const enum environment_key keys[] = { ENV_SOURCE, ENV_ARCH, ENV_CPU, ENV_COUNTS,
						     ENV_MODEL };
	__cleanup(doubts__exit) struct doubts doubts = {};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (results__differ_in(old, new, keys[i]))
			return false;
	}
	results__doubt_likeness(old, new, result__scenario_name(kept), &doubts);
	return !doubts.all.nr;
}

static json_t *progs_of(json_t *json, const struct result *result)
{
	if (result->scenario)
		json = json_object_get(json_object_get(json, "scenarios"), result->scenario->name);
	return json_object_get(json, "programs");
}

/* Takes the new description and rules of each scenario, beside its old programs. */
static void update_scenarios(json_t *old, json_t *new)
{
	json_t *scenarios = json_object_get(old, "scenarios");

	if (!json_object_get(new, "scenarios"))
		return;
	if (!scenarios) {
		scenarios = json_object();
		json_object_set_new(old, "scenarios", scenarios);
		json_object_set(old, "version", json_object_get(new, "version"));
	}
	json__for_each_member(json_object_get(new, "scenarios"), name, scenario) {
		json_t *progs = json_object_get(json_object_get(scenarios, name), "programs");
		json_t *copy = json_copy(scenario);

		if (progs)
			json_object_set(copy, "programs", progs);
		json_object_set_new(scenarios, name, copy);
	}
}

static void update_prog(json_t *old, json_t *new, const struct result *result, bool keep_events)
{
	json_t *before = json_object_get(progs_of(old, result), result->name);
	json_t *after = json_object_get(progs_of(new, result), result->name);
	json_t *old_events = json_object_get(before, "events");
	json_t *new_events = json_object_get(after, "events");

	/* If nothing ran, the runs, verdicts and doubts of the other events stay. */
	if (before && keep_events && !result->runs) {
		json_object_update(old_events, new_events);
		return;
	}
	/* The costs of packets are those of the first event. */
	if (before && keep_events)
		json_object_update_missing(new_events, old_events);
	json_object_set(progs_of(old, result), result->name, after);
}

static void forget_work(const struct profiles *profiles, struct profile *profile)
{
	int work = profiles__find_event(profiles, WORK);

	for (size_t i = 0; work >= 0 && i < profile->stacks.nodes.nr; i++)
		profile->stacks.nodes.items[i].values[work] = 0;
}

static bool has_other_size(const struct coverage *coverage, const struct result *result)
{
	return vec__any(&result->code, code,
			streq(code->prog, coverage->prog) && code->insns != coverage->insns);
}

/* Coverage is of all scenarios, so a part cannot renew it. That of other code would mislead. */
static void drop_stale_coverage(struct profiles *profiles, const struct results *new)
{
	vec__remove_if(&profiles->coverage, coverage,
		       vec__any(&new->progs, result, has_other_size(coverage, result)),
		       coverage__exit(coverage));
}

/* The profile of a program that has run or been verified again goes, also if it gets no new one. */
static void update_profiles(struct results *merged, const struct results *new)
{
	struct profiles *profiles = &merged->profiles;
	size_t kept = 0;

	vec__for_each(&profiles->all, profile) {
		const char *scenario = *profile->scenario ? profile->scenario : NULL;
		const struct result *again = results__find_in(new, scenario, profile->prog);

		if (result__find(again, WORK))
			forget_work(profiles, profile);
		if ((again && again->runs) || !results__find_in(merged, scenario, profile->prog))
			profile__exit(profile);
		else
			profiles->all.items[kept++] = *profile;
	}
	profiles->all.nr = kept;
	drop_stale_coverage(profiles, new);
	if (profiles__find_event(&new->profiles, WORK) == 0) {
		profiles__add_work(profiles, &new->profiles, NULL);
		return;
	}
	vec__for_each(&new->profiles.all, profile) {
		if (!profiles__find(profiles, profile->scenario, profile->prog))
			profiles__add_copy(profiles, &new->profiles, profile, profile->scenario);
	}
	if (!profiles->all.nr)
		profiles__exit(profiles);
}

static int save_merged(const struct results *old, const struct results *new,
		       const struct rules *rules, const char *path)
{
	__cleanup(results__exit) struct results merged = {};
	json_auto_t *json = results__to_json(old);
	json_auto_t *fresh = results__to_json(new);
	json_auto_t *model = json_pack("{ss*}", environment_keys[ENV_MODEL],
				       new->environment[ENV_MODEL]);
	int err;

	vec__for_each(&old->progs, result) {
		if (result__is_wanted(result, rules) &&
		    !results__find_in(new, result__scenario_name(result), result->name))
			json_object_del(progs_of(json, result), result->name);
	}
	json_object_update_missing(json_object_get(json, "environment"), model);
	json_object_set(json, "inventory", new->inventory);
	update_scenarios(json, fresh);
	vec__for_each(&new->progs, result)
		update_prog(json, fresh, result, new->environment[ENV_EVENTS]);
	err = results__from_json(&merged, json, path);
	if (err)
		return err;
	update_profiles(&merged, new);
	return results__save(&merged, path);
}

static bool keeps_any(const struct results *old, const struct results *new,
		      const struct rules *rules)
{
	results__for_each_kernel(old, kernel) {
		const struct results *again = results__pair_kernel(new, old, kernel);

		if (vec__any(&kernel->progs, result, !again || is_kept(result, again, rules)))
			return true;
	}
	return false;
}

int results__update(const struct results *old, const struct results *new, const struct rules *rules,
		    const char *path)
{
	bool keeps = false;

	if ((old->next || new->next) && keeps_any(old, new, rules))
		return pr_err(
			-EEXIST,
			"'%s' stays as it is, since results of several kernels are replaced only as a whole" HINT
			"measure all of it again on each kernel, without --scenario, --prog and -e",
			path);
	if (old->next || new->next)
		return results__save(new, path);
	vec__for_each(&old->progs, result) {
		if (!is_kept(result, new, rules))
			continue;
		if (!can_keep(result, old, new))
			return pr_err(
				-EEXIST,
				"'%s' stays as it is, since its other results are of another machine, kernel, input or state" HINT
				"measure all of it again, without --scenario, --prog and -e",
				path);
		keeps = true;
	}
	return keeps ? save_merged(old, new, rules, path) : results__save(new, path);
}
