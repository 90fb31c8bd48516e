// SPDX-License-Identifier: GPL-2.0-only
/* perf stat's table, for people to read. */
#include <math.h>

#include "base/clock.h"
#include "report/print/printer.h"
#include "model/hist.h"

#define EVENT_WIDTH	32
#define METRIC_WIDTH	38
#define LABEL_MAX_WIDTH 40
#define HEADER_PERIOD	25

struct table {
	struct printer *printer;
	const struct report *report;
	bool grouped;
	int subject_width; /* 0 if there is no such column; likewise the next */
	int cpus_width;
	char time[NUMBER_MAX];	       /* empty but for an interval */
	const struct row_group *group; /* of the last row */
	int column, blanks; /* where the line has got to, and how much of that is not written yet */
};

static bool has_cpu_count(const struct report *report)
{
	return report->layout->grouping > CPUS_APART;
}

/*
 * Writes @text and a blank, in @width columns as printf() would. Blanks wait until more text
 * follows, so that no line ends in them. With a thousand programs, printf() took half our time.
 */
static void put(struct table *table, const char *text, int width)
{
	static const char blanks[] = "                                ";
	int len = (int)strlen(text);

	table->blanks += MAX(width - len, 0);
	while (len && table->blanks) {
		int some = MIN(table->blanks, (int)sizeof(blanks) - 1);

		fwrite_unlocked(blanks, 1, some, table->printer->out);
		table->blanks -= some;
	}
	fwrite_unlocked(text, 1, len, table->printer->out);
	table->column += MAX(len, abs(width)) + 1;
	table->blanks += MAX(-width - len, 0) + 1;
}

/* Joins @text to what was put last. */
static void put_suffix(struct table *table, const char *text)
{
	table->blanks--;
	table->column--;
	put(table, text, 0);
}

static void put_untrusted(struct table *table, const char *text, int width)
{
	__free char *printable = text__printable(text);

	put(table, printable, width);
}

static void put_number(struct table *table, double value, int decimals, int width)
{
	char number[NUMBER_MAX];

	put(table, text__number(number, value, decimals, table->grouped), width);
}

static void put_group(struct table *table, const struct row_group *group)
{
	if (*table->time)
		put(table, table->time, 0);
	if (table->subject_width) {
		__free char *label = group->subject ? subject__label(group->subject) :
						      xstrdup("total");

		put_untrusted(table, label, table->subject_width);
	}
	if (table->cpus_width) {
		bool single = *group->cpus.label && !has_cpu_count(table->report);
		__free char *label = xasprintf("%s%s", single ? "CPU" : "", group->cpus.label);

		put(table, *label ? label : "all", -table->cpus_width);
	}
	if (has_cpu_count(table->report))
		put_number(table, group->cpus.nr_cpus, 0, 4);
}

/* The decimal points of the first metrics line up, whatever the number of decimals. */
static void put_metric(struct table *table, const struct metric *metric, bool first)
{
	if (first)
		put(table, "#", 0);
	else
		put_suffix(table, ",");
	put_number(table, metric->value, metric->decimals, first ? 5 + metric->decimals : 0);
	if (metric->percent)
		put_suffix(table, "%");
	put(table, metric->unit, 0);
}

static void put_metrics(struct table *table, const struct row_group *group, const struct row *row)
{
	int start = table->column;
	struct row plain = *row;
	struct metric per_run;

	plain.metric.unit = NULL;
	per_run = row__metric(&plain, group->runs);
	if (per_run.unit && row->event->id != TOOL_EVENT(RUN_CNT))
		put_metric(table, &per_run, true);
	if (row->metric.unit)
		put_metric(table, &row->metric, table->column == start);
	if (row->skipped)
		put_metric(table,
			   &(struct metric){ ceil(row->skipped), "more skipped by the kernel", 0,
					     false },
			   table->column == start);
	put(table, "", MAX(start + METRIC_WIDTH - table->column, 0));
}

static void put_confidence(struct table *table, const struct row *row)
{
	char text[NUMBER_MAX];

	if (table->report->repeats > 1 && row->repeats > 1) {
		snprintf(text, sizeof(text), "( +-%6.2f%% )",
			 spread_percent(row->value, row->squares, row->repeats));
		put(table, text, -(int)strlen(text) - 1);
	}
	if (row__fraction(row) < 1) {
		snprintf(text, sizeof(text), "(%.2f%%)", row__percent(row));
		put(table, text, 0);
	}
}

static void print_row(struct table *table, const struct row_group *group, const struct row *row)
{
	bool cgroup = group->subject && group->subject->kind == SUBJECT_CGROUP;
	char value[NUMBER_MAX];

	table->column = table->blanks = 0;
	put_group(table, group);
	put(table, row__format_value(row, value, table->grouped), 18);
	put_untrusted(table, row->event->unit, -4);
	put_untrusted(table, row->event->name, cgroup ? 8 - EVENT_WIDTH : -EVENT_WIDTH);
	if (cgroup)
		put_untrusted(table, group->subject->name, -16);
	put_metrics(table, group, row);
	if (row->state == ROW_COUNTED)
		put_confidence(table, row);
	if (row->event->estimated)
		put(table, "(estimated)", 0);
	fputc('\n', table->printer->out);
	if (row->hist && row->state == ROW_COUNTED)
		table__print_hist(table->printer->out, row, table->grouped);
}

static void print_implicit(struct table *table, const struct row_group *group)
{
	row_group__for_each(table->report, group, row) {
		if (row->event->implicit && row_group__shows(table->report, group, row))
			print_row(table, group, row);
	}
}

static bool lists_by_event(const struct report *report)
{
	return report->layout->split == SUBJECT_WHOLE && report->layout->grouping == CPUS_APART;
}

/* The implicit rows come first, though their events are the last in the list. */
static void visit_row(const struct row_group *group, const struct row *row, void *ctx)
{
	struct table *table = ctx;

	if (group != table->group && !lists_by_event(table->report)) {
		if (table->group && group->has_runs && table->report->kind != REPORT_INTERVAL)
			fputc('\n', table->printer->out);
		print_implicit(table, group);
	}
	table->group = group;
	if (!row->event->implicit)
		print_row(table, group, row);
}

/* Only for people: whoever adds up the rows of CSV or JSON would count everything twice. */
static void print_sum(struct table *table)
{
	const struct report *report = table->report;
	__free struct row_group *sum = NULL;

	if (!report_layout__lists_progs(report->layout) || report->shown.nr < 2 ||
	    report->layout->grouping != CPUS_TOGETHER)
		return;
	sum = report__sum(report);
	row_group__for_each(report, sum, row) {
		if (row->state != ROW_ABSENT)
			visit_row(sum, row, table);
	}
}

static void measure_columns(struct table *table)
{
	static const int cpus_widths[] = {
		[CPUS_APART] = 7,     [CPUS_BY_CORE] = 12,  [CPUS_BY_CLUSTER] = 16,
		[CPUS_BY_DIE] = 8,    [CPUS_BY_SOCKET] = 6, [CPUS_BY_NODE] = 6,
		[CPUS_BY_CACHE] = 16,
	};
	const struct report_layout *layout = table->report->layout;

	table->cpus_width = cpus_widths[MIN(layout->grouping, CPUS_BY_CACHE)];
	if (!report_layout__lists_progs(layout) && layout->split != SUBJECT_THREAD)
		return;
	table->subject_width = 24;
	vec__for_each(&table->report->shown, group) {
		int width = (int)strlen((*group)->subject->name) + (int)strlen("-1234567");

		table->subject_width = MAX(table->subject_width, MIN(width, LABEL_MAX_WIDTH));
	}
}

static void print_interval_header(const struct table *table, FILE *out)
{
	const struct report_layout *layout = table->report->layout;

	fprintf(out, "#%15s ", "time");
	if (table->subject_width)
		fprintf(out, "%*s ", table->subject_width,
			layout->split == SUBJECT_PROG ? "program-id" : "comm-pid");
	if (table->cpus_width)
		fprintf(out, "%-*s ", table->cpus_width,
			layout->grouping == CPUS_APART ? "CPU" :
							 cpu_grouping__name(layout->grouping));
	fprintf(out, "%s%18s unit events\n", has_cpu_count(table->report) ? "cpus " : "", "counts");
}

/* Each repeat's time, its distance from the mean, and a bar that grows with each 5% of that. */
static void print_repeats(const struct printer *printer, double mean, FILE *out)
{
	fprintf(out, "\n%10s# Table of individual measurements:\n", "");
	vec__for_each(&printer->elapsed, elapsed) {
		double distance = *elapsed - mean;
		int bar = 1 + (int)MIN(20 * fabs(distance) / *elapsed, 40);

		fprintf(out, "%18.6f (%+.6f) ", *elapsed / NSEC_PER_SEC, distance / NSEC_PER_SEC);
		while (bar--)
			fputc('#', out);
		fputc('\n', out);
	}
	fprintf(out, "\n%10s# Final result:", "");
}

static void print_footer(const struct printer *printer, const struct report *report, FILE *out)
{
	double spread = spread_percent(report->elapsed, report->elapsed_squares, report->repeats);
	double elapsed = report->elapsed / NSEC_PER_SEC;

	if (report->repeats > 1) {
		if (printer->config->table)
			print_repeats(printer, report->elapsed, out);
		fprintf(out, "\n%18.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n\n", elapsed,
			elapsed * spread / 100, spread);
		return;
	}
	fprintf(out, "\n%18.9f seconds time elapsed\n\n", elapsed);
	if (report->has_times)
		fprintf(out, "%18.9f seconds user\n%18.9f seconds sys\n\n",
			report->user / NSEC_PER_SEC, report->sys / NSEC_PER_SEC);
}

void table__print(struct printer *printer, const struct report *report)
{
	struct table table = { printer, report, .grouped = !printer->config->no_big_num };
	__free char *title = text__printable(report->title);
	FILE *out = printer->out;

	measure_columns(&table);
	if (report->kind == REPORT_INTERVAL)
		snprintf(table.time, sizeof(table.time), "%6llu.%09llu",
			 report->time / NSEC_PER_SEC, report->time % NSEC_PER_SEC);
	if (report->kind != REPORT_INTERVAL) {
		fprintf(out, "\n Performance counter stats for '%s'", title);
		if (report->repeats > 1)
			fprintf(out, " (%d runs)", report->repeats);
		fputs(":\n\n", out);
	} else if (printer->nr_intervals % HEADER_PERIOD == 0 || printer->config->interval_clear) {
		print_interval_header(&table, out);
	}

	if (lists_by_event(report)) {
		vec__for_each(&report->shown, group)
			print_implicit(&table, *group);
	}
	report__for_each_row(report, visit_row, &table);
	print_sum(&table);
	if (report->kind != REPORT_INTERVAL)
		print_footer(printer, report, out);
}

#define INDENT	  24
#define BAR_WIDTH 32

void table__print_hist(FILE *out, const struct row *row, bool grouped)
{
	const struct hist *hist = row->hist;
	const struct {
		const char *name;
		u64 value;
	} marks[] = {
		{ "min", hist->min },
		{ "p50", hist__percentile(hist, 0.50) },
		{ "p90", hist__percentile(hist, 0.90) },
		{ "p99", hist__percentile(hist, 0.99) },
		{ "max", hist->max },
	};
	char low[NUMBER_MAX], high[NUMBER_MAX], count[NUMBER_MAX];
	struct hist_bar bars[HIST_MAX_BARS];
	int nr_bars = hist__bars(hist, bars);
	u64 most = 1;

	fprintf(out, "%*s", INDENT - 2, "");
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		fprintf(out, "  %s %s", marks[i].name,
			text__number(low, (double)marks[i].value, 0, grouped));
	fputc('\n', out);

	for (int i = 0; i < nr_bars; i++)
		most = MAX(most, bars[i].count);
	for (int i = 0; i < nr_bars; i++) {
		int len = (int)howmany(bars[i].count * BAR_WIDTH, most);

		fprintf(out, "%*s - %-9s |", INDENT + 7,
			text__number(low, (double)bars[i].low, 0, grouped),
			text__number(high, (double)bars[i].high, 0, grouped));
		for (int column = 0; column < BAR_WIDTH; column++)
			fputc(column < len ? '#' : ' ', out);
		fprintf(out, "| %s\n", text__number(count, (double)bars[i].count, 0, grouped));
	}
}
