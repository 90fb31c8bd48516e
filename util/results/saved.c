// SPDX-License-Identifier: GPL-2.0-only
#include "results/saved.h"

#include <math.h>

#include "base/log.h"
#include "base/text.h"
#include "format/output.h"
#include "profile/saved.h"
#include "report/print/printer.h"
#include "results/inventory/inventory.h"
#include "results/kernels/list.h"
#include "results/output/digest.h"

#define DECIMALS    6
#define KERNELS_MAX 1000
#define NUMBER_TOP  1e18
#define WAY_OUT	    HINT "make it again with --save"

static const char *const state_names[] = {
	[ROW_COUNTED] = "counted",
	[ROW_NOT_COUNTED] = "not-counted",
	[ROW_NOT_SUPPORTED] = "not-supported",
};

static json_t *samples_to_json(const struct samples *samples)
{
	if (!samples->all.nr)
		return NULL;
	return json__array_of(&samples->all, value, json__rounded(*value, DECIMALS));
}

static json_t *cost_to_json(const struct event_result *cost)
{
	json_t *json = json_pack("{ss ss ss}", "state", state_names[cost->state], "source",
				 source__name(cost->source), "unit", cost->unit);

	if (cost->state == ROW_COUNTED)
		json_object_update_new(
			json, json_pack("{so so so sb so* so*}", "per-run",
					json__rounded(cost->value, DECIMALS), "overhead",
					json__rounded(cost->overhead, DECIMALS), "floor",
					json__rounded(cost->floor, DECIMALS), "exact", cost->exact,
					"samples", samples_to_json(&cost->samples), "pace",
					samples_to_json(&cost->reference_time)));
	if (cost->estimated)
		json_object_set_new(json, "estimated", json_true());
	if (cost->unsettled)
		json_object_set_new(json, "unsettled", json_true());
	if (cost->load)
		json_object_set_new(json, "load", json__rounded(cost->load, DECIMALS));
	if (cost->has_first_pass)
		json_object_set_new(json, "first-pass", json__rounded(cost->first_pass, DECIMALS));
	return json;
}

json_t *json__doubts(const struct doubts *doubts)
{
	return json__array_of(&doubts->all, doubt, json_string(doubt->text));
}

static json_t *code_to_json(const struct result *result)
{
	json_t *sizes = result->code.nr ? json_object() : NULL;

	vec__for_each(&result->code, code)
		json_object_set_new(sizes, code->prog, json_integer(code->insns));
	return sizes;
}

static json_t *result_to_json(const struct result *result)
{
	json_t *events = json_object();

	vec__for_each(&result->events, cost)
		json_object_set_new(events, cost->event, cost_to_json(cost));
	return json_pack("{sI so* so so* so* sO* so* so*}", "runs", (json_int_t)result->runs,
			 "verdicts", json__retvals(&result->verdicts), "events", events, "doubts",
			 result->doubts.all.nr ? json__doubts(&result->doubts) : NULL, "packets",
			 packet_costs__to_json(&result->packets), "output", result->output, "code",
			 code_to_json(result), "contention",
			 result->has_contention ? json__rounded(result->contention, 6) : NULL);
}

static json_t *limits_to_json(const struct rules *rules, bool budgets)
{
	json_t *list = NULL;

	vec__for_each(&rules->limits, limit) {
		__free char *text = xasprintf("%s=%.*f%s", limit->event, DECIMALS, limit->amount,
					      limit->percent ? "%" : "");

		if (limit->budget != budgets)
			continue;
		list = list ?: json_array();
		json_array_append_new(list, json__text(text));
	}
	return list;
}

static json_t *scenario_to_json(const struct scenario_record *scenario)
{
	const struct rules *rules = &scenario->rules;
	json_t *allowed = rules->allowed ? json_array() : NULL;

	for (int kind = 0; kind < NR_DOUBT_KINDS; kind++) {
		if (rules->allowed & 1U << kind)
			json_array_append_new(allowed, json_string(doubt_kind_names[kind]));
	}
	return json_pack("{ss* ss* so* so* sb so* s{}}", "input", scenario->input, "state",
			 scenario->state, "max-increase", limits_to_json(rules, false), "max",
			 limits_to_json(rules, true), "strict", rules->strict, "allow", allowed,
			 "programs");
}

json_t *results__to_json(const struct results *results)
{
	json_t *scenarios = results->scenarios.nr ? json_object() : NULL;
	json_t *environment = json_object(), *json;

	for (int key = 0; key < NR_ENV_KEYS; key++) {
		if (results->environment[key])
			json_object_set_new(environment, environment_keys[key],
					    json_string(results->environment[key]));
	}
	vec__for_each(&results->scenarios, scenario)
		json_object_set_new(scenarios, (*scenario)->name, scenario_to_json(*scenario));
	json = json_pack("{ss si so s{} so* so*}", "format", SAVED_FORMAT, "version",
			 scenarios ? SAVED_VERSION : 1, "environment", environment, "programs",
			 "scenarios", scenarios, "profile", profiles__to_json(&results->profiles));
	json_object_set_new(json, "refused", refusals__to_json(&results->refusals));
	json_object_set(json, "inventory", results->inventory);
	if (results->total.name)
		json_object_set_new(json, "total", result_to_json(&results->total));
	vec__for_each(&results->progs, result) {
		json_t *parent = result->scenario ?
					 json_object_get(scenarios, result->scenario->name) :
					 json;

		json_object_set_new(json_object_get(parent, "programs"), result->name,
				    result_to_json(result));
	}
	return json;
}

static json_t *kernels_to_json(const struct results *results)
{
	json_t *list = json_array();

	results__for_each_kernel(results, kernel)
		json_array_append_new(list, results__to_json(kernel));
	return json_pack("{ss si so}", "format", SAVED_FORMAT, "version", SAVED_KERNELS, "kernels",
			 list);
}

static void print(FILE *out, void *ctx)
{
	const struct results *results = ctx;

	json__write(out, results->next ? kernels_to_json(results) : results__to_json(results),
		    true);
}

int results__save(const struct results *results, const char *path)
{
	__cleanup(blob__exit) struct blob text = {};

	if (output__format(&text, print, (void *)results))
		return -ENOMEM;
	if (text.len > SAVED_MAX_SIZE && results->progs.nr && results->profiles.nr_events) {
		struct results figures = *results;

		pr_warn("the profiles are left out of '%s', which would have over %lu MiB with them" HINT
			"save fewer scenarios in one file",
			path, SAVED_MAX_SIZE / MIB);
		figures.profiles = (struct profiles){};
		return results__save(&figures, path);
	}
	if (text.len > SAVED_MAX_SIZE || results->progs.nr > RESULTS_MAX_PROGS)
		return pr_err(
			-EFBIG,
			"the results are too large to save: the limits are %lu MiB and %d programs" HINT
			"measure fewer programs, events or repeats",
			SAVED_MAX_SIZE / MIB, RESULTS_MAX_PROGS);
	return output__write(path, text.data, text.len, true);
}

/* The readers below return the key that is missing or wrong, or NULL. */

static bool is_within(const json_t *json, double least)
{
	return json_is_number(json) && json_number_value(json) >= least &&
	       json_number_value(json) <= NUMBER_TOP;
}

static const char *read_number(const json_t *object, const char *key, bool needed, double *value)
{
	const json_t *json = json_object_get(object, key);

	*value = json_number_value(json);
	return is_within(json, 0) || (!json && !needed) ? NULL : key;
}

static const char *read_samples(const json_t *object, const char *key, double least,
				struct samples *samples)
{
	const json_t *list = json_object_get(object, key);

	if ((list && !json_is_array(list)) || json_array_size(list) > RESULTS_MAX_SAMPLES)
		return key;
	json__for_each(list, sample) {
		if (!is_within(sample, least))
			return key;
		samples__add(samples, json_number_value(sample));
	}
	return NULL;
}

static const char *read_counts(struct event_result *cost, const json_t *json)
{
	const json_t *exact = json_object_get(json, "exact");
	const char *wrong = read_number(json, "per-run", true, &cost->value);

	wrong = wrong ?: read_number(json, "overhead", false, &cost->overhead);
	wrong = wrong ?: read_number(json, "floor", false, &cost->floor);
	wrong = wrong ?: read_number(json, "load", false, &cost->load);
	wrong = wrong ?: read_number(json, "first-pass", false, &cost->first_pass);
	wrong = wrong ?: read_samples(json, "samples", -NUMBER_TOP, &cost->samples);
	wrong = wrong ?: read_samples(json, "pace", pow(10, -DECIMALS), &cost->reference_time);
	if (wrong || !json_is_boolean(exact))
		return wrong ?: "exact";
	cost->exact = json_is_true(exact);
	cost->estimated = json_is_true(json_object_get(json, "estimated"));
	cost->unsettled = json_is_true(json_object_get(json, "unsettled"));
	cost->load = MIN(cost->load, 1);
	cost->has_first_pass = json_object_get(json, "first-pass");
	if (!cost->exact && !cost->samples.all.nr)
		return "samples";
	return cost->reference_time.all.nr && cost->reference_time.all.nr != cost->samples.all.nr ?
		       "pace" :
		       NULL;
}

static const char *read_cost(struct result *result, const char *event, const json_t *json)
{
	enum source source = SOURCE_COUNTER;
	enum row_state state = ROW_COUNTED;
	struct event_result *cost;

	while (!streq(source__name(source), json__text_of(json, "source"))) {
		if (source++ == SOURCE_EMULATED)
			return "source";
	}
	while (!streq(state_names[state], json__text_of(json, "state"))) {
		if (state++ == ROW_NOT_SUPPORTED)
			return "state";
	}
	cost = result__add(result, event, json__text_of(json, "unit"), source);
	cost->state = state;
	return state == ROW_COUNTED ? read_counts(cost, json) : NULL;
}

static const char *read_doubts(struct doubts *doubts, const json_t *list)
{
	if ((list && !json_is_array(list)) || json_array_size(list) > DOUBTS_MAX)
		return "doubts";
	json__for_each(list, text) {
		if (!json_is_string(text))
			return "doubts";
		doubts__add_text(doubts, json_string_value(text), DOUBT_OTHER);
	}
	return NULL;
}

static const char *read_code(struct result *result, json_t *sizes)
{
	if (json_object_size(sizes) > RESULTS_MAX_PROGS)
		return "code";
	json__for_each_member(sizes, prog, size) {
		if (!is_within(size, 0) || json_number_value(size) > UINT_MAX)
			return "code";
		*vec__push(&result->code) = (struct code_size){ xstrdup(prog),
								(u32)json_number_value(size) };
	}
	return NULL;
}

static const char *read_result(struct result *result, const json_t *json)
{
	json_t *verdicts = json_object_get(json, "verdicts");
	json_t *events = json_object_get(json, "events");
	const char *wrong;
	double runs;

	if (read_number(json, "runs", true, &runs))
		return "runs";
	result->runs = (u64)runs;
	result->has_contention = json_object_get(json, "contention");
	if (read_number(json, "contention", false, &result->contention))
		return "contention";
	result->output = json_incref(json_object_get(json, "output"));
	if (result->output && !output_digest__is_valid(result->output))
		return "output";
	json__for_each_member(verdicts, key, value) {
		if (!is_within(value, 0))
			return "verdicts";
		retvals__add(&result->verdicts, key, (u64)json_number_value(value));
	}
	if (!json_is_object(events) || json_object_size(events) > RESULTS_MAX_EVENTS)
		return "events";
	json__for_each_member(events, key, value) {
		wrong = read_cost(result, key, value);
		if (wrong)
			return wrong;
	}
	return first_of(
		read_doubts(&result->doubts, json_object_get(json, "doubts")),
		read_code(result, json_object_get(json, "code")),
		packet_costs__from_json(&result->packets, json_object_get(json, "packets")));
}

static int refuse(const char *path, const char *key)
{
	return pr_err(-EINVAL, "'%s' has no valid \"%s\"" WAY_OUT, path, key);
}

static int read_progs(struct results *results, const char *scenario, json_t *parent,
		      const char *path)
{
	json_t *progs = json_object_get(parent, "programs");

	if (!json_is_object(progs))
		return refuse(path, "programs");
	if (results->progs.nr + json_object_size(progs) > RESULTS_MAX_PROGS)
		return pr_err(-EFBIG, "'%s' has too many programs: the limit is %d", path,
			      RESULTS_MAX_PROGS);
	json__for_each_member(progs, name, value) {
		const char *wrong = read_result(results__add_in(results, scenario, name), value);

		if (wrong)
			return pr_err(
				-EINVAL,
				"in '%s', \"%s\" of program '%.200s' is missing, out of range or too long" WAY_OUT,
				path, wrong, name);
	}
	return 0;
}

static int read_total(struct result *total, const json_t *json, const char *path)
{
	if (!json)
		return 0;
	total->name = xstrdup(RESULTS_TOTAL);
	if (read_result(total, json))
		return refuse(path, "total");
	return 0;
}

static int read_rules(struct rules *rules, const json_t *json, const char *key,
		      int (*add)(struct rules *rules, const char *text), const char *path)
{
	json_t *list = json_object_get(json, key);

	if ((list && !json_is_array(list)) || json_array_size(list) > RESULTS_MAX_EVENTS)
		return pr_err(-EINVAL, "'%s' has a scenario without a valid \"%s\"" WAY_OUT, path,
			      key);
	log__at(path);
	json__for_each(list, item) {
		if (add(rules, json_string_value(item) ?: ""))
			return -EINVAL;
	}
	return 0;
}

static int read_scenario(struct results *results, const char *name, json_t *json, const char *path)
{
	struct scenario_record *scenario = results__scenario(results, name);
	struct rules *rules = &scenario->rules;

	if (!scenario->input && *json__text_of(json, "input"))
		scenario->input = xstrdup(json__text_of(json, "input"));
	if (!scenario->state && *json__text_of(json, "state"))
		scenario->state = xstrdup(json__text_of(json, "state"));
	rules->strict |= !json_is_false(json_object_get(json, "strict"));
	return first_of(read_rules(rules, json, "max-increase", rules__add_limit, path),
			read_rules(rules, json, "max", rules__add_budget, path),
			read_rules(rules, json, "allow", rules__allow, path),
			read_progs(results, name, json, path));
}

static int check_version(const json_t *json, const char *path)
{
	double version = json_number_value(json_object_get(json, "version"));

	if (!streq(json__text_of(json, "format"), SAVED_FORMAT))
		return pr_err(
			-EINVAL,
			"'%s' does not hold saved results" HINT
			"'bench' and 'stat' write them with --save; the output of -j is something else",
			path);
	if (version > SAVED_KERNELS)
		return pr_err(
			-EINVAL,
			"'%s' has version %g of the format, and this perf-bpf reads version %d" HINT
			"use a newer perf-bpf, or make the file again with this one",
			path, version, SAVED_KERNELS);
	if (version != 1 && version != SAVED_VERSION)
		return refuse(path, "version");
	return 0;
}

int results__from_json(struct results *results, json_t *json, const char *path)
{
	const json_t *environment = json_object_get(json, "environment");
	json_t *scenarios = json_object_get(json, "scenarios");
	json_t *inventory = json_object_get(json, "inventory");
	int err = check_version(json, path);

	if (err)
		return err;
	if (!json_is_object(environment) || (scenarios && !json_is_object(scenarios)))
		return refuse(path, json_is_object(environment) ? "scenarios" : "environment");
	for (int key = 0; key < NR_ENV_KEYS; key++)
		results__describe(
			results, key,
			json_string_value(json_object_get(environment, environment_keys[key])));
	if (inventory && !inventory__is_valid(inventory))
		return refuse(path, "inventory");
	results->inventory = results->inventory ?: json_incref(inventory);
	if (!refusals__from_json(&results->refusals, json_object_get(json, "refused")))
		return refuse(path, "refused");
	err = read_progs(results, NULL, json, path) ?:
		      read_total(&results->total, json_object_get(json, "total"), path);
	json__for_each_member(scenarios, name, value)
		err = err ?: read_scenario(results, name, value, path);
	return err   ?:
		       profiles__from_json(&results->profiles, json_object_get(json, "profile"),
					   path);
}

static int read_kernels(struct results *results, json_t *list, const char *path)
{
	size_t nr = json_array_size(list), i;

	for (i = 0; i < MIN(nr, KERNELS_MAX); i++) {
		__cleanup(results__exit) struct results kernel = {};
		int err = results__from_json(&kernel, json_array_get(list, i), path);

		if (err)
			return err;
		if (!*results__release(&kernel) ||
		    results__find_kernel(results, results__release(&kernel)))
			break;
		results__add_kernel(results, &kernel);
	}
	return nr && i == nr ? 0 : refuse(path, "kernels");
}

/* jansson takes memory that it cannot get for a mistake in the text. */
static void *alloc_or_exit(size_t size)
{
	return xreallocarray(NULL, size, 1);
}

int results__parse(struct results *results, struct blob *text, const char *path)
{
	json_auto_t *json = NULL;
	json_error_t error;

	if (blob__to_text(text))
		return pr_err(-EINVAL,
			      "'%s' is not text, so it does not hold saved results" HINT
			      "'bench' and 'stat' write them with --save",
			      path);
	/* What -j -o writes starts with a comment, and what -j writes has an object a line. */
	if (text__after(text->data, "# started on") ||
	    text__after(text->data, "{\"counter-value\""))
		return check_version(NULL, path);
	json_set_alloc_funcs(alloc_or_exit, free);
	json = json_loadb(text->data, text->len, JSON_REJECT_DUPLICATES, &error);
	if (json_number_value(json_object_get(json, "version")) == SAVED_KERNELS &&
	    streq(json__text_of(json, "format"), SAVED_FORMAT))
		return read_kernels(results, json_object_get(json, "kernels"), path);
	if (json)
		return results__from_json(results, json, path);
	if (!text->len || json_error_code(&error) == json_error_premature_end_of_input ||
	    (*text->data == '{' && (size_t)error.position >= text->len))
		return pr_err(-EINVAL, "'%s' is %s" WAY_OUT, path,
			      text->len ? "cut short" : "empty");
	return pr_err(-EINVAL, "'%s' is not valid JSON: line %d: %s" WAY_OUT, path, error.line,
		      error.text);
}

int results__load(struct results *results, const char *path)
{
	__cleanup(blob__exit) struct blob text = {};

	return first_of(blob__read(&text, path, "result file", SAVED_MAX_SIZE),
			results__parse(results, &text, path));
}
