// SPDX-License-Identifier: GPL-2.0-only
#include "session/gate_sink.h"

#include "base/log.h"

/* Then the sum of all that is chosen is the sum for that name. */
static bool has_one_name(const struct selectors *selectors)
{
	const struct selector *first = selectors->all.items;

	return selectors->all.nr == 1 &&
	       (first->kind == SELECT_ID || first->kind == SELECT_PINNED ||
		(first->kind == SELECT_NAME && !strpbrk(first->text, "*?[")));
}

int gate_sink__open(struct gate_sink *sink, const struct gate_config *config, bool no_table,
		    struct measure_config *measure, struct sink **sinks)
{
	struct target_config *target = &measure->session.target;

	if (!gate_config__is_set(config))
		return 0;
	if (!target->progs.all.nr)
		return pr_err(-EINVAL,
			      "--save, --baseline and --max-increase need programs, from -b");
	target->per_subject |= !has_one_name(&target->progs);
	measure->session.counter.profiled = true;
	collector__init(&sink->collector, &sink->results, target->func);
	sink->collector.sink.next = take(*sinks, &sink->collector.sink);
	return gate__init(&sink->gate, config, no_table);
}

void gate_sink__exit(struct gate_sink *sink)
{
	gate__exit(&sink->gate);
	results__exit(&sink->results);
}

void gate_sink__check_received(struct gate_sink *sink)
{
	sink->collector.complete = true;
	results__for_each_kernel(&sink->results, kernel)
		sink->collector.complete &= !!kernel->environment[ENV_VERSION];
}

static void doubt_failure(struct result *result)
{
	doubts__add(&result->doubts, DOUBT_INPUT,
		    "the command has failed, so it may have done only a part of its work");
}

void results__doubt_command(struct results *results)
{
	vec__for_each(&results->progs, result)
		doubt_failure(result);
	doubt_failure(&results->total);
}

int gate_sink__judge(struct gate_sink *sink, bool command_failed)
{
	if (!sink->gate.config)
		return 0;
	/* This happens when the reader of the output has gone. */
	if (!sink->collector.complete) {
		sink->gate.outcome = OUTCOME_UNJUDGED;
		return pr_err(-ENODATA, "the measurement has no result to save or to compare");
	}
	sink->gate.command_failed = command_failed;
	return gate__judge(&sink->gate, &sink->results);
}
