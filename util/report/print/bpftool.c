// SPDX-License-Identifier: GPL-2.0-only
#include "report/print/bpftool.h"

#include <math.h>

#include "format/json.h"
#include "report/print/printer.h"

#define RATIO_WIDTH 41

static const struct ratio {
	u64 event;
	u64 base;
	double factor;
	const char *text;
} ratios[] = {
	{ HARDWARE_EVENT(CPU_CYCLES), TOOL_EVENT(RUN_CNT), 1, "cycles per run" },
	{ HARDWARE_EVENT(INSTRUCTIONS), HARDWARE_EVENT(CPU_CYCLES), 1, "insns per cycle" },
	{ CACHE_EVENT(LL, READ, MISS), HARDWARE_EVENT(INSTRUCTIONS), 1e6,
	  "LLC misses per million insns" },
	{ CACHE_EVENT(ITLB, READ, MISS), HARDWARE_EVENT(INSTRUCTIONS), 1e6,
	  "itlb misses per million insns" },
	{ CACHE_EVENT(DTLB, READ, MISS), HARDWARE_EVENT(INSTRUCTIONS), 1e6,
	  "dtlb misses per million insns" },
};

static int print_ratio(FILE *out, const struct report *report, const struct row_group *group,
		       const struct row *row)
{
	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		const struct row *base = row_group__find(report, group, ratio->base);

		if (ratio->event == row->event->id && base && base->value)
			return fprintf(out, "# %8.2f %s", row->value * ratio->factor / base->value,
				       ratio->text);
	}
	return 0;
}

static bool is_runs(const struct row *row)
{
	return row->event->id == TOOL_EVENT(RUN_CNT);
}

/* Values are whole counts, as the kernel has them: clocks are in nanoseconds. */
static void print_row(const struct bpftool_printer *printer, const struct report *report,
		      const struct row_group *group, const struct row *row)
{
	FILE *out = printer->out;
	__free char *name = text__printable(row->event->name);
	char value[NUMBER_MAX];
	int width;

	if (row->state != ROW_COUNTED) {
		fprintf(out, "%18s %-20s\n", row__format_value(row, value, false), name);
		return;
	}
	fprintf(out, "%18.0f %-20s", row->value, name);
	if (printer->per_run && group->runs && !is_runs(row))
		fprintf(out, "%12.1f per run  ", row__per_run(group, row));
	width = print_ratio(out, report, group, row);
	if (row__fraction(row) < 1)
		fprintf(out, "%*s(%.2f%%)", MAX(RATIO_WIDTH - width, 1), "", row__percent(row));
	fputc('\n', out);
}

static void print_table(const struct bpftool_printer *printer, const struct report *report,
			const struct row_group *group)
{
	fputc('\n', printer->out);
	for (int runs = 1; runs >= 0; runs--) {
		row_group__for_each(report, group, row) {
			if (is_runs(row) == runs && row_group__shows(report, group, row))
				print_row(printer, report, group, row);
		}
	}
}

static json_t *count_or_null(const struct row *row, double value)
{
	return row->state == ROW_COUNTED ? json_integer(llround(value)) : json_null();
}

/* A script may scale "value" by the two times itself, so that one is for the measured runs only. */
static json_t *row_to_json(const struct report *report, const struct row_group *group,
			   const struct row *row)
{
	/* clang-format off */
	return json_pack("{so sI so sI sI so}",
			 "metric", json__text(row->event->name),
			 "run_cnt", (json_int_t)group->runs,
			 "value", count_or_null(row, row->value * row__fraction(row)),
			 "enabled", (json_int_t)report->elapsed,
			 "running", (json_int_t)row__columns(report, group, row).runtime,
			 "value_scaled", count_or_null(row, row->value));
	/* clang-format on */
}

static json_t *to_json(const struct report *report, const struct row_group *group, bool per_run)
{
	json_t *metrics = json_array();

	row_group__for_each(report, group, row) {
		json_t *metric;

		if (row->event->implicit)
			continue;
		metric = row_to_json(report, group, row);
		if (per_run && row->state == ROW_COUNTED && group->runs)
			json_object_set_new(metric, "per_run",
					    json__rounded(row__per_run(group, row), 3));
		else if (per_run)
			json_object_set_new(metric, "per_run", json_null());
		json_array_append_new(metrics, metric);
	}
	return metrics;
}

static int write_report(struct sink *sink, const struct report *report)
{
	const struct bpftool_printer *printer = container_of(sink, struct bpftool_printer, sink);

	if (report->kind != REPORT_TOTAL)
		return 0;
	if (printer->json)
		json__write(printer->out,
			    to_json(report, report->groups.items[0], printer->per_run),
			    printer->pretty);
	else
		print_table(printer, report, report->groups.items[0]);
	return 0;
}

void bpftool_printer__init(struct bpftool_printer *printer, FILE *out)
{
	printer->sink = (struct sink){ .write = write_report };
	printer->out = out;
}
