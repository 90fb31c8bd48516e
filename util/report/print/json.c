// SPDX-License-Identifier: GPL-2.0-only
/* -j: one object a line, with perf's keys. */
#include <math.h>

#include "base/clock.h"
#include "format/json.h"
#include "model/hist.h"
#include "report/print/printer.h"

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value);
}

json_t *json__retvals(const struct retvals *retvals)
{
	json_t *object = retvals->nr ? json_object() : NULL;

	for (int i = 0; i < retvals->nr; i++)
		set(object, retvals->all[i].name, json__u64(retvals->all[i].count));
	return object;
}

static void set_group(json_t *object, const struct report_layout *layout,
		      const struct row_group *group)
{
	if (layout->grouping != CPUS_TOGETHER)
		set(object, cpu_grouping__name(layout->grouping),
		    json_string(*group->cpus.label ? group->cpus.label : "all"));
	if (layout->grouping > CPUS_APART)
		set(object, "aggregate-number", json_integer(group->cpus.nr_cpus));
	if (group->subject->kind == SUBJECT_OWNER) {
		set(object, "owner", json__text(group->subject->name));
		set(object, "owner-pid", json__u64(group->subject->id));
	}
	if (layout->split == SUBJECT_THREAD) {
		__free char *label = subject__label(group->subject);

		set(object, "thread", json__text(label));
	}
}

static json_t *hist_to_json(const struct hist *hist)
{
	struct hist_bar bars[HIST_MAX_BARS];
	json_t *object = json_object(), *list = json_array();
	int nr_bars = hist__bars(hist, bars);

	for (int i = 0; i < nr_bars; i++)
		json_array_append_new(list, json_pack("{so so so}", "low", json__u64(bars[i].low),
						      "high", json__u64(bars[i].high), "count",
						      json__u64(bars[i].count)));
	set(object, "count", json__u64(hist->count));
	set(object, "min", json__u64(hist->min));
	set(object, "p50", json__u64(hist__percentile(hist, 0.50)));
	set(object, "p90", json__u64(hist__percentile(hist, 0.90)));
	set(object, "p99", json__u64(hist__percentile(hist, 0.99)));
	set(object, "max", json__u64(hist->max));
	set(object, "buckets", list);
	return object;
}

void json__set_prog(json_t *object, const struct subject *prog, const struct row *row,
		    const struct row *runs)
{
	bool counted = row->state == ROW_COUNTED;

	if (prog->kind != SUBJECT_OWNER) {
		set(object, "prog-id", json__u64(prog->id));
		set(object, "prog-name", json__text(prog->name));
	}
	if (runs)
		set(object, "run-cnt", json__u64(llround(runs->value)));
	if (counted) {
		set(object, "per-run",
		    json__rounded(runs && runs->value ? row->value / runs->value : 0, 3));
		set(object, "raw-value", json__rounded(row->raw * row->event->scale, 6));
	}
	if (runs && runs->skipped)
		set(object, "recursion-misses", json__u64(ceil(runs->skipped)));
	set(object, "source",
	    json_string(source__name(counted || !runs ? row->source : runs->source)));
	if (counted && row->hist)
		set(object, "hist", hist_to_json(row->hist));
}

void json__set_count(json_t *object, const struct count_columns *columns)
{
	const struct row *row = columns->row;
	char value[NUMBER_MAX];
	const char *count = row__format_value(row, value, false);

	if (row->state == ROW_COUNTED && row->event->scale != 1)
		count = text__number(value, row->value * row->event->scale, 6, false);
	set(object, "counter-value", json_string(count));
	set(object, "unit", json__text(row->event->unit));
	set(object, "event", json__text(row->event->name));
	if (row->event->estimated)
		set(object, "estimated", json_true());
	if (columns->cgroup)
		set(object, "cgroup", json__text(columns->cgroup));
	if (columns->has_spread)
		set(object, "variance", json__rounded(columns->spread, 2));
	set(object, "event-runtime", json__u64(columns->runtime));
	set(object, "pcnt-running", json_real(row__percent(row)));
	set(object, "metric-value",
	    json_string(text__number(value, columns->metric.value, 6, false)));
	set(object, "metric-unit", json_string(columns->metric.unit ?: ""));
}

static void print_row(const struct row_group *group, const struct row *row, void *ctx)
{
	const struct printer *printer = ctx;
	const struct report *report = printer->report;
	struct count_columns columns = row__columns(report, group, row);
	json_t *object;

	if (row->event->implicit)
		return;
	object = json_object();
	if (report->kind == REPORT_INTERVAL)
		set(object, "interval", json_real((double)report->time / NSEC_PER_SEC));
	set_group(object, report->layout, group);
	json__set_count(object, &columns);
	if (group->has_runs && (row->source != SOURCE_COUNTER || row->state != ROW_COUNTED))
		json__set_prog(object, group->subject, row,
			       row_group__find(report, group, TOOL_EVENT(RUN_CNT)));
	if (group->has_runs && report->layout->emulated)
		set(object, "source", json_string(source__name(SOURCE_EMULATED)));
	json__write(printer->out, object, false);
}

void json__print(struct printer *printer, const struct report *report)
{
	report__for_each_row(report, print_row, printer);
}
