// SPDX-License-Identifier: GPL-2.0-only
#include "session/overhead/cost.h"

#include <math.h>

#include "base/log.h"

#define RESULT_NAME "added"

/* The parts come from another run than the total, so they need not fit to the last percent. */
#define PARTS_TOLERANCE 0.1

void event_cost__add_prog(struct event_cost *cost, const struct subject *prog, double runs,
			  double value)
{
	struct prog_cost *sum = vec__find(&cost->progs, known, streq(known->name, prog->name));

	if (!sum) {
		sum = vec__push(&cost->progs);
		*sum = (struct prog_cost){ xstrdup(prog->name), prog->type, 0, 0 };
	}
	sum->runs += runs;
	sum->value += value;
	cost->programs += value;
}

void event_cost__add_function(struct event_cost *cost, const char *name, double value)
{
	struct func_cost *sum = vec__find(&cost->functions, known, streq(known->name, name));

	if (sum)
		sum->value += value;
	else
		*vec__push(&cost->functions) = (struct func_cost){ xstrdup(name), value };
}

/* The 97.5th percentile of Student's t. The formula is good to 1% where the table ends. */
static double t_quantile(size_t degrees)
{
	static const double table[] = { 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306 };

	return degrees <= ARRAY_SIZE(table) ? table[degrees - 1] : 1.96 + 2.6 / (double)degrees;
}

/* The runs of a repeat follow each other, so their difference is free of the machine's drift. */
double event_cost__error(const struct event_cost *cost)
{
	size_t nr = cost->added.all.nr;
	double squares = 0;

	if (nr < 2)
		return cost->floor ?: NAN;
	vec__for_each(&cost->added.all, added)
		squares += pow(*added - event_cost__added(cost), 2);
	return MAX(t_quantile(nr - 1) * sqrt(squares / (double)(nr - 1) / (double)nr), cost->floor);
}

static int most_expensive_first(const void *a, const void *b)
{
	const struct prog_cost *x = a, *y = b;

	return first_of(compare(isnan(y->value) ? -1 : y->value, isnan(x->value) ? -1 : x->value),
			compare(y->runs, x->runs), strcmp(x->name, y->name));
}

static int largest_first(const void *a, const void *b)
{
	const struct func_cost *x = a, *y = b;

	return compare(y->value, x->value) ?: strcmp(x->name, y->name);
}

static void add_doubts(struct overhead *overhead, const struct event_cost *cost)
{
	double error = event_cost__error(cost), added = event_cost__added(cost);

	if (isnan(error) && !overhead->emulated)
		doubts__add(
			&overhead->doubts, DOUBT_NOISE,
			"one run of each says nothing of the noise; -r 10 gives a confidence interval, and --emulate an exact count");
	if (event_cost__hooks(cost) < -error - PARTS_TOLERANCE * fabs(added))
		doubts__add(
			&overhead->doubts, DOUBT_OTHER,
			"the parts of %s come to more than the workload and the agent have gained: the programs also ran for other processes or on idle CPUs, which 'added' leaves out, and 'stat -b' counts",
			cost->event->name);
	else if (error && fabs(added) <= error)
		doubts__add(
			&overhead->doubts, DOUBT_NOISE,
			"the difference in %s is inside the noise, so the agent may add nothing; use a longer workload%s",
			cost->event->name,
			overhead->emulated ? "" : ", more repeats, or --emulate");
}

void overhead__finish(struct overhead *overhead)
{
	double repeats = overhead->repeats;

	vec__for_each(&overhead->events, cost) {
		cost->without /= repeats;
		cost->with /= repeats;
		cost->programs /= repeats;
		cost->agent /= repeats;
		cost->agent_in_kernel /= repeats;
		vec__for_each(&cost->functions, function)
			function->value /= repeats;
		vec__sort(&cost->functions, largest_first);
		vec__for_each(&cost->progs, prog) {
			prog->runs /= repeats;
			prog->value /= repeats;
		}
		vec__sort(&cost->progs, most_expensive_first);
		if (!isnan(event_cost__added(cost)))
			add_doubts(overhead, cost);
	}
}

void overhead__exit(struct overhead *overhead)
{
	vec__for_each(&overhead->events, cost) {
		vec__for_each(&cost->progs, prog)
			free(prog->name);
		vec__for_each(&cost->functions, function)
			free(function->name);
		vec__free(&cost->progs);
		vec__free(&cost->functions);
		samples__exit(&cost->added);
	}
	vec__free(&overhead->events);
	doubts__exit(&overhead->doubts);
	free(take_ptr(overhead->workload));
}

void overhead__explain(const struct overhead *overhead)
{
	vec__for_each(&overhead->doubts.all, doubt)
		log__print(doubt->kind == DOUBT_NOISE ? LOG_NOTE : LOG_WARNING, "%s", doubt->text);
}

void overhead__to_results(const struct overhead *overhead, struct results *results)
{
	enum source source = overhead->emulated ? SOURCE_EMULATED : SOURCE_COUNTER;
	struct result *result = results__add(results, RESULT_NAME);

	result->runs = overhead->repeats;
	doubts__add_all(&result->doubts, &overhead->doubts);
	vec__for_each(&overhead->events, cost) {
		const struct event_info *event = cost->event;
		struct event_result *saved = result__add(result, event->name,
							 event_info__run_unit(event), source);

		if (event->unsupported)
			saved->state = ROW_NOT_SUPPORTED;
		if (isnan(event_cost__added(cost)))
			continue;
		vec__for_each(&cost->added.all, added)
			samples__add(&saved->samples, *added);
		event_result__settle(saved, event->id);
		/* An agent's instructions depend on how its events happen to be batched. */
		saved->exact = false;
		saved->floor = overhead->repeats > 1 ? event_cost__error(cost) : cost->floor;
		saved->estimated = event->estimated;
	}
	results__describe_machine(results);
	if (overhead->emulated)
		results__describe(results, ENV_CPU, "QEMU");
	results__describe(results, ENV_SOURCE, source__name(source));
	results__describe(results, ENV_COUNTS, "net");
	results__describe(results, ENV_INPUT, overhead->workload);
}
