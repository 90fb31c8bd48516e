// SPDX-License-Identifier: GPL-2.0-only
#include "results/results.h"

#include <sys/utsname.h>

#include "base/text.h"

const char *const environment_keys[NR_ENV_KEYS] = {
	[ENV_VERSION] = "perf-bpf", [ENV_ARCH] = "arch",     [ENV_KERNEL] = "kernel",
	[ENV_CPU] = "cpu",	    [ENV_SOURCE] = "source", [ENV_COUNTS] = "counts",
	[ENV_INPUT] = "input",	    [ENV_STATE] = "state",   [ENV_EVENTS] = "events",
	[ENV_MODEL] = "model",
};

static void result__exit(struct result *result)
{
	vec__for_each(&result->events, cost) {
		free(cost->event);
		free(cost->unit);
		samples__exit(&cost->samples);
		samples__exit(&cost->reference_time);
	}
	vec__free(&result->events);
	doubts__exit(&result->doubts);
	json_decref(result->output);
	packet_costs__exit(&result->packets);
	vec__for_each(&result->code, code)
		free(code->prog);
	vec__free(&result->code);
	free(result->name);
}

void results__exit(struct results *results)
{
	vec__exit_all(&results->progs, result__exit);
	result__exit(&results->total);
	results->total = (struct result){};
	vec__for_each(&results->scenarios, scenario) {
		free((*scenario)->name);
		free((*scenario)->input);
		free((*scenario)->state);
		rules__exit(&(*scenario)->rules);
		free(*scenario);
	}
	vec__free(&results->scenarios);
	profiles__exit(&results->profiles);
	refusals__exit(&results->refusals);
	json_decref(take_ptr(results->inventory));
	if (results->next)
		results__exit(results->next);
	free(take_ptr(results->next));
	keymap__exit(&results->prog_index);
	keymap__exit(&results->scenario_index);
	for (int key = 0; key < NR_ENV_KEYS; key++)
		free(take_ptr(results->environment[key]));
}

void results__describe(struct results *results, enum environment_key key, const char *text)
{
	free(results->environment[key]);
	results->environment[key] = text ? text__utf8(text) : NULL;
}

/* x86 has a name for the model. arm64 has numbers for the maker and the part. */
static char *cpu_model(void)
{
	__fclose FILE *file = fopen("/proc/cpuinfo", "re");
	__free char *line = NULL;
	char *model = NULL;
	size_t size;

	while (file && getline(&line, &size, file) > 1) {
		char *value = line;
		const char *key = text__trim(strsep(&value, ":"));

		if (value && streq(key, "model name"))
			text__append(&model, ", ", "%s", text__trim(value));
		else if (value && (streq(key, "CPU implementer") || streq(key, "CPU part")))
			text__append(&model, ", ", "%s %s", key, text__trim(value));
	}
	return model;
}

void results__describe_machine(struct results *results)
{
	__free char *cpu = cpu_model();
	struct utsname system;

	uname(&system);
	results__describe(results, ENV_VERSION, PERF_BPF_VERSION);
	results__describe(results, ENV_ARCH, system.machine);
	results__describe(results, ENV_KERNEL, system.release);
	results__describe(results, ENV_CPU, cpu ?: "unknown");
}

/* With its length before it, no part of a scenario's name can be taken for the program's. */
static char *key_of(const char *scenario, const char *name)
{
	if (!scenario)
		return xasprintf("-%s", name);
	return xasprintf("%zu %s%s", strlen(scenario), scenario, name);
}

struct scenario_record *results__find_scenario(const struct results *results, const char *name)
{
	u32 at;

	if (!results || !name)
		return NULL;
	at = keymap__find(&results->scenario_index, TEXT_KEY(name));
	return at == HASHMAP_NONE ? NULL : results->scenarios.items[at];
}

struct scenario_record *results__scenario(struct results *results, const char *name)
{
	__free char *valid = name ? text__utf8(name) : NULL;
	struct scenario_record *scenario = results__find_scenario(results, valid);

	if (scenario || !name)
		return scenario;
	keymap__add(&results->scenario_index, TEXT_KEY(valid), results->scenarios.nr);
	scenario = *vec__push(&results->scenarios) = xcalloc(1, sizeof(*scenario));
	scenario->name = take_ptr(valid);
	return scenario;
}

struct result *results__add_in(struct results *results, const char *scenario, const char *name)
{
	struct result *result = vec__push(&results->progs);
	__free char *key = NULL;

	result->name = text__utf8(name);
	result->scenario = results__scenario(results, scenario);
	key = key_of(result__scenario_name(result), result->name);
	keymap__add(&results->prog_index, TEXT_KEY(key), results->progs.nr - 1);
	return result;
}

struct event_result *result__add(struct result *result, const char *event, const char *unit,
				 enum source source)
{
	struct event_result *cost = vec__push(&result->events);

	cost->event = text__utf8(event);
	cost->unit = text__utf8(unit);
	cost->source = source;
	cost->state = ROW_NOT_COUNTED;
	return cost;
}

void result__take_estimates(struct result *result, struct result *from)
{
	vec__for_each(&from->events, cost) {
		if (result && !result__find(result, cost->event))
			*vec__push(&result->events) = take(*cost, (struct event_result){});
	}
}

void results__take_outputs(struct results *results, struct results *from)
{
	vec__for_each(&from->progs, other) {
		struct result *result = results__find_in(results, result__scenario_name(other),
							 other->name);

		if (result)
			json_decref(take(result->output, take_ptr(other->output)));
	}
}

void results__drop_last(struct results *results)
{
	result__exit(&results->progs.items[--results->progs.nr]);
}

struct result *results__find_in(const struct results *results, const char *scenario,
				const char *name)
{
	__free char *key = key_of(scenario, name);
	u32 at = results ? keymap__find(&results->prog_index, TEXT_KEY(key)) : HASHMAP_NONE;

	/* The index still has a result that was dropped. */
	return at != HASHMAP_NONE && at < results->progs.nr ? &results->progs.items[at] : NULL;
}

bool result__is_wanted(const struct result *result, const struct rules *rules)
{
	return rules__want_prog(rules, result->name) &&
	       rules__want_scenario(rules, result__scenario_name(result));
}

struct event_result *result__find(const struct result *result, const char *event)
{
	return result ? vec__find(&result->events, cost, streq(cost->event, event)) : NULL;
}

void event_result__settle(struct event_result *cost, u64 id)
{
	const struct samples *samples = &cost->samples;
	double median = samples__median(samples), range = samples__range(samples);
	bool counts_work = id == HARDWARE_EVENT(INSTRUCTIONS) ||
			   id == HARDWARE_EVENT(BRANCH_INSTRUCTIONS);

	if (!samples->all.nr)
		return;
	cost->state = ROW_COUNTED;
	cost->value = MAX(median, 0);
	/*
	 * These events do not depend on the machine's speed. Where the samples are too few for a
	 * test, that is a reason to believe them unless they disagree.
	 */
	cost->exact = counts_work &&
		      range <= (samples->all.nr < SAMPLES_FOR_A_TEST ? cost->value / 100 : 0);
}

double event_result__spread(const struct event_result *cost)
{
	double spread = samples__spread(&cost->samples);

	return cost->source == SOURCE_EMULATED && !cost->exact ? MAX(spread, cost->floor) : spread;
}

double event_result__spread_percent(const struct event_result *cost)
{
	return cost->value ? 100 * event_result__spread(cost) / cost->value : 0;
}
