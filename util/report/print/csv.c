// SPDX-License-Identifier: GPL-2.0-only
/* -x: one line for each event that was asked for, in perf's order of columns. */
#include "base/clock.h"
#include "base/text.h"
#include "format/csv.h"
#include "report/print/printer.h"

static void put_text(struct printer *printer, const char *text)
{
	csv__field(printer->out, printer->config->separator, text, true);
	fputs(printer->config->separator, printer->out);
}

static __printf(2, 3) void put(struct printer *printer, const char *fmt, ...)
{
	char field[NUMBER_MAX];

	text__format_args(field, fmt);
	csv__plain(printer->out, printer->config->separator, field);
	fputs(printer->config->separator, printer->out);
}

static void put_group(struct printer *printer, const struct row_group *group)
{
	const struct report_layout *layout = printer->report->layout;
	const char *cpus = group->cpus.label;

	if (layout->grouping != CPUS_TOGETHER)
		put(printer, "%s%s", *cpus && layout->grouping == CPUS_APART ? "CPU" : "",
		    *cpus ? cpus : "all");
	if (layout->grouping > CPUS_APART)
		put(printer, "%d", group->cpus.nr_cpus);
	if (report_layout__lists_progs(layout) || layout->split == SUBJECT_THREAD) {
		__free char *label = subject__label(group->subject);

		put_text(printer, label);
	}
}

void csv__put_count(struct printer *printer, const struct count_columns *columns)
{
	const struct metric *metric = &columns->metric;
	const struct row *row = columns->row;
	__free char *unit = NULL;
	char value[NUMBER_MAX];

	put(printer, "%s", row__format_value(row, value, false));
	put_text(printer, row->event->unit);
	put_text(printer, row->event->name);
	if (columns->cgroup)
		put_text(printer, columns->cgroup);
	if (columns->has_spread)
		put(printer, "%.2f%%", columns->spread);
	put(printer, "%llu", columns->runtime);
	put(printer, "%.2f", row__percent(row));
	if (metric->unit)
		put(printer, "%.*f", metric->decimals, metric->value);
	else
		fputs(printer->config->separator, printer->out);
	if (row->event->estimated)
		unit = xasprintf("%s%s(estimated)", metric->unit ?: "", metric->unit ? " " : "");
	if (unit || metric->unit)
		csv__field(printer->out, printer->config->separator, unit ?: metric->unit, false);
}

static void print_row(const struct row_group *group, const struct row *row, void *ctx)
{
	struct printer *printer = ctx;
	const struct report *report = printer->report;
	struct count_columns columns = row__columns(report, group, row);

	if (row->event->implicit)
		return;
	if (report->kind == REPORT_INTERVAL)
		put(printer, "%llu.%09llu", report->time / NSEC_PER_SEC,
		    report->time % NSEC_PER_SEC);
	else if (report->kind == REPORT_SUMMARY && !printer->config->no_csv_summary)
		put(printer, "summary");
	put_group(printer, group);
	csv__put_count(printer, &columns);
	fputc('\n', printer->out);
}

void csv__print(struct printer *printer, const struct report *report)
{
	report__for_each_row(report, print_row, printer);
}
