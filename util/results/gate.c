// SPDX-License-Identifier: GPL-2.0-only
#include "results/gate.h"

#include "base/files_in_use.h"
#include "base/fs.h"
#include "base/log.h"
#include "format/output.h"
#include "results/diff.h"
#include "results/kernels/compare.h"
#include "results/saved.h"

int gate_config__add_rules(const struct gate_config *config, struct rules *rules)
{
	int err = 0;

	rules->strict = config->strict;
	rules->min_coverage = config->min_coverage;
	vec__for_each(&config->limits, limit)
		err = err ?: rules__add_limit(rules, *limit);
	vec__for_each(&config->budgets, budget)
		err = err ?: rules__add_budget(rules, *budget);
	vec__for_each(&config->allowed, kinds)
		err = err ?: rules__allow(rules, *kinds);
	return err;
}

static bool updates_baseline(const struct gate_config *config)
{
	struct stat x, y;

	return config->save && config->baseline && !stat(config->save, &x) &&
	       !stat(config->baseline, &y) && fs__is_same(&x, &y);
}

int gate__init(struct gate *gate, const struct gate_config *config, bool no_table)
{
	int err;

	*gate = (struct gate){ .config = config, .no_table = no_table };
	if (config->limits.nr && !config->baseline)
		return pr_err(-EINVAL, "--max-increase needs --baseline FILE");
	err = gate_config__add_rules(config, &gate->rules);
	if (!err && config->baseline) {
		err = results__load(&gate->baseline, config->baseline);
		gate->outcome = err ? OUTCOME_UNJUDGED : OUTCOME_UNGATED;
	}
	if (updates_baseline(config))
		files__forget_input(config->baseline);
	return !err && config->save ? output__check(config->save) : err;
}

/* Returns why the results must not replace earlier ones, or NULL. */
static const char *find_failure(const struct gate *gate, const struct results *results)
{
	const char *failure = "no program has run";

	if (gate->command_failed)
		return "the command has failed";
	vec__for_each(&results->progs, result) {
		failure = result->runs ? "no event was counted" : failure;
		vec__for_each(&result->events, cost) {
			if (is_counted(cost) && (result->runs || static_event__bit(cost->event)))
				return NULL;
		}
	}
	return results->next ? find_failure(gate, results->next) : failure;
}

int gate__judge(struct gate *gate, const struct results *results)
{
	__cleanup(comparison__exit) struct comparison comparison = {};
	const struct gate_config *config = gate->config;
	const char *failure = find_failure(gate, results);
	int err = 0;

	comparison__init_all(&comparison, config->baseline ? &gate->baseline : NULL, results,
			     &gate->rules);
	gate->outcome = comparison__outcome(&comparison);

	if (config->save && failure && output__exists(config->save)) {
		log__print(LOG_ERROR,
			   "'%s' stays as it is, since %s" HINT
			   "to save these results all the same, remove it first",
			   config->save, failure);
		/* Or the next step of a job would take the old file for this measurement's. */
		gate->outcome = MAX(gate->outcome, OUTCOME_UNJUDGED);
	} else if (gate->outcome > OUTCOME_PASSED && updates_baseline(config)) {
		/* Otherwise a CI job that has failed would pass when it is run again. */
		pr_note("'%s' stays as it is, since it is the baseline of a gate that has not passed" HINT
			"to accept the new figures, measure everything and save it without --baseline",
			config->save);
	} else if (updates_baseline(config)) {
		err = results__update(&gate->baseline, results, &gate->rules, config->save);
	} else if (config->save) {
		err = results__save(results, config->save);
	}

	if (config->baseline || comparison.changes.nr) {
		if (!gate->no_table)
			diff__print_table(stderr, &comparison);
		diff__explain(&comparison, gate->no_table);
	}
	return err;
}

void gate__exit(struct gate *gate)
{
	rules__exit(&gate->rules);
	results__exit(&gate->baseline);
}
