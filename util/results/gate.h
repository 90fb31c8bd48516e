/* SPDX-License-Identifier: GPL-2.0-only */
/* --save and --baseline: keeping results, and comparing them with earlier ones. */
#ifndef RESULTS_GATE_H
#define RESULTS_GATE_H

#include "results/comparison.h"

struct gate_config {
	const char *save;
	const char *baseline;
	str_list_t limits, budgets, allowed;
	bool strict;
	double min_coverage;
};

static inline bool gate_config__is_set(const struct gate_config *config)
{
	return config->save || config->baseline || config->limits.nr || config->budgets.nr ||
	       config->allowed.nr || config->strict;
}

/* Adds the rules that the options give. Logs its errors. */
int gate_config__add_rules(const struct gate_config *config, struct rules *rules);

struct gate {
	const struct gate_config *config;
	struct rules rules;
	struct results baseline;
	bool no_table; /* stderr has CSV or JSON on it */
	bool command_failed;
	enum outcome outcome;
};

/*
 * Checks the options and files before anything is measured. -EINVAL means a mistake in the
 * options. A baseline that cannot be read also sets ->outcome. Exit the gate also on failure.
 */
int gate__init(struct gate *gate, const struct gate_config *config, bool no_table);
void gate__exit(struct gate *gate);

/* Saves and compares, as configured, and sets ->outcome. */
int gate__judge(struct gate *gate, const struct results *results);

#endif
