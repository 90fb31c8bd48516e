// SPDX-License-Identifier: GPL-2.0-only
#include "results/collector.h"

#include <math.h>

#include "base/text.h"

/* From a smaller fraction of the runs, a count is an estimate. */
#define WHOLE 0.99

/* An event summed over all programs of one name, and over their CPUs. */
struct sum {
	double value, raw, noise;
	bool scaled;
	enum row_state state;
	enum source source;
};

static bool is_per_run(const struct event_info *event)
{
	return !event_info__is_tool(event) || event->id == TOOL_EVENT(RUN_TIME);
}

/* A NULL @name stands for all programs. */
static bool is_named(const struct row_group *group, const char *name)
{
	return group->has_runs && (!name || streq(group->subject->name, name));
}

static struct sum sum_event(const struct report *report, const char *name, int event)
{
	struct sum sum = { .state = ROW_ABSENT, .source = SOURCE_RUN_STATS };

	vec__for_each(&report->groups, group) {
		const struct row *row = &(*group)->rows[event];

		if (!is_named(*group, name) || row->state == ROW_ABSENT)
			continue;
		if (!name && !(*group)->runs && row->state != ROW_COUNTED)
			continue;
		/* With a part missing, the rest over all runs would be too low. */
		sum.state = MAX(sum.state, row->state);
		sum.source = row->source == SOURCE_PROBE ? SOURCE_PROBE : sum.source;
		sum.value += row->value;
		sum.raw += row->raw;
		sum.noise += row->noise;
		sum.scaled |= row->state == ROW_COUNTED && row->value && row__fraction(row) < WHOLE;
	}
	return sum;
}

static void add_sample(struct result *result, const struct event_info *event, const struct sum *sum,
		       double runs)
{
	struct event_result *cost = first_of(
		result__find(result, event->name),
		result__add(result, event->name, event_info__run_unit(event), sum->source));

	if (sum->state == ROW_NOT_SUPPORTED)
		cost->state = ROW_NOT_SUPPORTED;
	if (sum->state != ROW_COUNTED || !runs || cost->samples.all.nr == RESULTS_MAX_SAMPLES)
		return;
	samples__add(&cost->samples, sum->value / runs);
	cost->source = sum->source;
	cost->overhead = MAX(sum->raw - sum->value, 0) / runs;
	cost->floor = sum->noise / runs;
}

static void add_run_count(struct result *result, double runs)
{
	struct event_result *count =
		first_of(result__find(result, RESULTS_RUN_COUNT),
			 result__add(result, RESULTS_RUN_COUNT, "", SOURCE_EMULATED));

	if (count->samples.all.nr < RESULTS_MAX_SAMPLES)
		samples__add(&count->samples, runs);
}

/* Without a @name, the samples are sums over all runs of all programs. */
static void add_samples(struct collector *collector, struct result *result,
			const struct report *report, const char *name)
{
	const struct report_layout *layout = report->layout;
	double runs = 0;

	vec__for_each(&report->groups, group)
		runs += is_named(*group, name) ? (*group)->runs : 0;
	result->runs += llround(runs);
	for (int i = 0; i < layout->nr_events; i++) {
		struct sum sum = sum_event(report, name, i);
		bool repeated = false;

		for (int j = 0; j < i; j++)
			repeated |= streq(layout->events[j]->name, layout->events[i]->name);
		if (layout->events[i]->id == TOOL_EVENT(RUN_CNT) && sum.state > ROW_COUNTED)
			doubts__add(&result->doubts, DOUBT_OTHER, "the runs of %s were not counted",
				    name ?: "some programs");
		if (layout->events[i]->implicit && sum.state != ROW_COUNTED)
			continue;
		collector->scaled |= sum.scaled;
		if (is_per_run(layout->events[i]) && !repeated)
			add_sample(result, layout->events[i], &sum, name ? runs : 1);
	}
	if (layout->emulated)
		add_run_count(result, runs);
}

static void add_prog(struct collector *collector, const struct report *report, const char *name)
{
	__free char *label = xasprintf("%s%s%s", name, collector->func ? "/" : "",
				       collector->func ?: "");
	__free char *key = text__utf8(label);
	struct result *result = first_of(results__find(collector->results, key),
					 results__add(collector->results, key));

	doubts__add_raised(&result->doubts, name);
	add_samples(collector, result, report, name);
}

/* Only the emulator runs the same work each time, so that a sum can be compared. */
static void add_total(struct collector *collector, const struct report *report)
{
	struct result *total = &collector->results->total;

	if (!report->layout->emulated || !collector->results->progs.nr)
		return;
	if (!total->name)
		total->name = xstrdup(RESULTS_TOTAL);
	add_samples(collector, total, report, NULL);
	vec__for_each(&collector->results->progs, result)
		doubts__add_all(&total->doubts, &result->doubts);
}

static void add_repeat(struct collector *collector, const struct report *report)
{
	vec__for_each(&report->groups, group) {
		const char *name = (*group)->subject->name;

		/* The first of a name stands for all that have it. */
		if (group == vec__find(&report->groups, first, is_named(*first, name)))
			add_prog(collector, report, name);
	}
	add_total(collector, report);
}

/* In the emulator nothing depends on the machine's speed, so repeats that differ show real noise. */
static void settle_emulated(struct event_result *cost)
{
	event_result__settle(cost, HARDWARE_EVENT(INSTRUCTIONS));
	cost->exact &= !samples__range(&cost->samples);
	cost->source = SOURCE_EMULATED;
}

/* Returns whether probes have counted any event. */
static bool settle(const struct collector *collector, struct result *result,
		   const struct report_layout *layout)
{
	struct event_result *count = result__find(result, RESULTS_RUN_COUNT);
	bool probed = false;

	if (count)
		settle_emulated(count);
	for (int i = 0; i < layout->nr_events; i++) {
		struct event_result *cost = result__find(result, layout->events[i]->name);

		if (!cost || cost == count)
			continue;
		if (layout->emulated)
			settle_emulated(cost);
		else
			event_result__settle(cost, layout->events[i]->id);
		cost->exact &= !collector->scaled;
		cost->estimated = layout->events[i]->estimated;
		probed |= cost->source == SOURCE_PROBE;
	}
	return probed;
}

static void finish(struct collector *collector, const struct report_layout *layout)
{
	struct results *results = collector->results;
	enum source source = SOURCE_RUN_STATS;

	vec__for_each(&results->progs, result) {
		if (settle(collector, result, layout))
			source = SOURCE_PROBE;
	}
	settle(collector, &results->total, layout);
	results__describe_machine(results);
	if (layout->emulated)
		results__describe(results, ENV_CPU, "QEMU");
	results__describe(results, ENV_SOURCE,
			  source__name(layout->emulated ? SOURCE_EMULATED : source));
	results__describe(results, ENV_COUNTS, layout->raw ? "raw" : "net");
	collector->complete = true;
}

static int collect(struct sink *sink, const struct report *report)
{
	struct collector *collector = container_of(sink, struct collector, sink);

	if (report->kind == REPORT_RUN)
		add_repeat(collector, report);
	else if (report->kind != REPORT_INTERVAL)
		finish(collector, report->layout);
	return 0;
}

void collector__init(struct collector *collector, struct results *results, const char *func)
{
	*collector = (struct collector){ .sink = { .write = collect, .wants_summary = true },
					 .results = results,
					 .func = func };
}
