// SPDX-License-Identifier: GPL-2.0-only
/* perf stat's table, for people to read. */
#include "base/clock.h"
#include "format/printer.h"

#define EVENT_WIDTH	32
#define METRIC_WIDTH	36
#define LABEL_MAX_WIDTH 40
#define HEADER_PERIOD	25

struct table {
	struct printer *printer;
	const struct report *report;
	bool grouped;
	int subject_width; /* 0 if there is no such column; likewise the next */
	int cpus_width;
	const struct place *place; /* of the last row */
};

static bool has_cpu_count(const struct report *report)
{
	return report->layout->grouping > CPUS_APART;
}

static void print_place(const struct table *table, const struct place *place, FILE *out)
{
	if (table->subject_width) {
		__free char *label = subject__label(place->subject);
		__free char *printable = text__printable(label);

		fprintf(out, "%*s ", table->subject_width, printable);
	}
	if (table->cpus_width) {
		bool single = *place->cpus.label && !has_cpu_count(table->report);

		fprintf(out, "%s%-*s ", single ? "CPU" : "", table->cpus_width - (single ? 3 : 0),
			*place->cpus.label ? place->cpus.label : "all");
	}
	if (has_cpu_count(table->report))
		fprintf(out, "%4d ", place->cpus.nr_cpus);
}

/* Decimal points line up, whatever the number of decimals. */
static void append_metric(char **text, const struct metric *metric, bool grouped)
{
	char number[NUMBER_MAX];

	text__append(text, ",", " %*s%s %s", *text ? 0 : 5 + metric->decimals,
		     text__number(number, metric->value, metric->decimals, grouped),
		     metric->percent ? "%" : "", metric->unit);
}

static char *comment_for(const struct table *table, const struct place *place,
			 const struct row *row)
{
	struct row plain = *row;
	struct metric per_run;
	char *text = NULL;

	plain.metric.unit = NULL;
	per_run = row__metric(place, &plain);
	if (per_run.unit && row->event->id != TOOL_EVENT(RUN_CNT))
		append_metric(&text, &per_run, table->grouped);
	if (row->metric.unit)
		append_metric(&text, &row->metric, table->grouped);
	if (row->skipped)
		text__append(&text, ",", " %llu more skipped by the kernel", row->skipped);
	return text;
}

static void print_row(const struct table *table, const struct place *place, const struct row *row)
{
	const struct report *report = table->report;
	__free char *comment = comment_for(table, place, row);
	__free char *name = text__printable(row->event->name);
	__free char *unit = text__printable(row->event->unit);
	FILE *out = table->printer->out;
	char value[NUMBER_MAX];
	__free char *tail = NULL;

	if (report->kind == REPORT_INTERVAL)
		fprintf(out, "%6llu.%09llu ", report->time / NSEC_PER_SEC,
			report->time % NSEC_PER_SEC);
	print_place(table, place, out);
	fprintf(out, "%18s %-4s ", row__format_value(row, value, table->grouped), unit);

	if (place->subject->kind == SUBJECT_CGROUP) {
		__free char *cgroup = text__printable(place->subject->name);

		text__append(&tail, "", "%-*s %-16s", EVENT_WIDTH - 8, name, cgroup);
	} else {
		text__append(&tail, "", "%-*s", EVENT_WIDTH, name);
	}
	text__append(&tail, " ", "%c%-*s", comment ? '#' : ' ', METRIC_WIDTH, comment ?: "");
	if (report->repeats > 1 && row->state == ROW_COUNTED)
		text__append(&tail, "  ", "( +-%6.2f%% )",
			     spread_percent(row->value, row->squares, row->repeats));
	if (row->state == ROW_COUNTED && row__share(row) < 1)
		text__append(&tail, "  ", "(%.2f%%)", row__percent(row));
	fprintf(out, "%s\n", text__trim(tail));
	if (row->hist && row->state == ROW_COUNTED)
		table__print_hist(out, row, table->grouped);
}

static void print_implicit(const struct table *table, const struct place *place)
{
	for (int i = 0; i < table->report->layout->nr_events; i++) {
		const struct row *row = &place->rows[i];

		if (row->event->implicit && place__shows(table->report, place, row))
			print_row(table, place, row);
	}
}

static bool lists_by_event(const struct report *report)
{
	return report->layout->split == SUBJECT_WHOLE && report->layout->grouping == CPUS_APART;
}

/* The implicit rows come first, though their events are the last in the list. */
static void visit_row(const struct place *place, const struct row *row, void *ctx)
{
	struct table *table = ctx;

	if (place != table->place && !lists_by_event(table->report)) {
		if (table->place && place->has_runs && table->report->kind != REPORT_INTERVAL)
			fputc('\n', table->printer->out);
		print_implicit(table, place);
	}
	table->place = place;
	if (!row->event->implicit)
		print_row(table, place, row);
}

static void measure_columns(struct table *table)
{
	static const int cpus_widths[] = {
		[CPUS_APART] = 7, [CPUS_BY_CORE] = 12, [CPUS_BY_SOCKET] = 6
	};
	const struct report_layout *layout = table->report->layout;

	table->cpus_width = cpus_widths[layout->grouping];
	if (layout->split != SUBJECT_PROG && layout->split != SUBJECT_THREAD)
		return;
	table->subject_width = 24;
	vec__for_each(&table->report->shown, place) {
		int width = (int)strlen((*place)->subject->name) + (int)strlen("-1234567");

		table->subject_width = MAX(table->subject_width, MIN(width, LABEL_MAX_WIDTH));
	}
}

static void print_interval_header(const struct table *table, FILE *out)
{
	static const char *const cpus_titles[] = { "", "CPU", "core", "socket" };
	const struct report_layout *layout = table->report->layout;

	fprintf(out, "#%15s ", "time");
	if (table->subject_width)
		fprintf(out, "%*s ", table->subject_width,
			layout->split == SUBJECT_PROG ? "program-id" : "comm-pid");
	if (table->cpus_width)
		fprintf(out, "%-*s ", table->cpus_width, cpus_titles[layout->grouping]);
	fprintf(out, "%s%18s unit events\n", has_cpu_count(table->report) ? "cpus " : "", "counts");
}

static void print_footer(const struct report *report, FILE *out)
{
	double spread = spread_percent(report->elapsed, report->elapsed_squares, report->repeats);
	double elapsed = report->elapsed / NSEC_PER_SEC;

	if (report->repeats > 1) {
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

	if (report->layout->test_runs) {
		table__print_test_runs(printer, report);
		return;
	}
	measure_columns(&table);
	if (report->kind != REPORT_INTERVAL) {
		fprintf(out, "\n Performance counter stats for '%s'", title);
		if (report->repeats > 1)
			fprintf(out, " (%d runs)", report->repeats);
		fputs(":\n\n", out);
	} else if (printer->nr_intervals % HEADER_PERIOD == 0) {
		print_interval_header(&table, out);
	}

	if (lists_by_event(report)) {
		vec__for_each(&report->shown, place)
			print_implicit(&table, *place);
	}
	report__for_each_row(report, visit_row, &table);
	if (report->kind != REPORT_INTERVAL)
		print_footer(report, out);
}
