// SPDX-License-Identifier: GPL-2.0-only
/* The detail page of top. */
#include <limits.h>

#include "model/hist.h"
#include "report/print/printer.h"
#include "top/detail.h"

enum {
	NOW,
	MEAN,
	TOTAL,
	NR_FIGURES
};

/* A row of the table of events. */
struct event_row {
	const char *name;
	char figures[NR_FIGURES][NUMBER_MAX];
	const char *unit; /* of the total */
	char remark[NUMBER_MAX];
};

static const struct row_group *only_group(const struct report *report)
{
	return report->groups.nr ? report->groups.items[0] : NULL;
}

/* Runs are shown per second, and all other events per run. */
static void format_rate(const struct report *report, int event, char buf[NUMBER_MAX])
{
	const struct row_group *group = only_group(report);
	const struct row *row = group ? &group->rows[event] : NULL;
	char number[NUMBER_MAX];

	if (!row || row->state != ROW_COUNTED || !group->runs)
		snprintf(buf, NUMBER_MAX, "-   ");
	else if (row->event->id == TOOL_EVENT(RUN_CNT))
		snprintf(buf, NUMBER_MAX, "%.40s /s",
			 text__number(number, row->value * 1e9 / report->elapsed, 1, true));
	else
		snprintf(buf, NUMBER_MAX, "%.40s %2s",
			 text__number(number, row__per_run(group, row), 1, true),
			 streq(event_info__run_unit(row->event), "ns") ? "ns" : "");
}

static void format_remark(const struct row *row, char buf[NUMBER_MAX])
{
	if (row__fraction(row) < 1)
		snprintf(buf, NUMBER_MAX, "(%.2f%%)", row__percent(row));
	else if (row->below_noise)
		snprintf(buf, NUMBER_MAX, "below noise");
	else if (row->skipped)
		snprintf(buf, NUMBER_MAX, "%.0f skipped", row->skipped);
	else if (row->event->id == HARDWARE_EVENT(INSTRUCTIONS) && row->metric.unit)
		snprintf(buf, NUMBER_MAX, "%.2f a cycle", row->metric.value);
}

static void format_event(const struct detail_page *detail, const struct row *row,
			 struct event_row *out)
{
	char total[NUMBER_MAX];

	*out = (struct event_row){ .name = row->event->name, .unit = "" };
	format_rate(&detail->latest, row->event->index, out->figures[NOW]);
	format_rate(&detail->total, row->event->index, out->figures[MEAN]);
	snprintf(out->figures[TOTAL], NUMBER_MAX, "%s", row__format_value(row, total, true));
	if (row->state != ROW_COUNTED)
		return;
	out->unit = row->event->unit;
	format_remark(row, out->remark);
}

/* Names, the mean and the remarks are always there. The other figures give way to them. */
static void draw_table(const struct event_row *rows, size_t nr, struct page *page)
{
	int names = 0, ends = 0, widths[NR_FIGURES] = {}, excess;

	for (const struct event_row *row = rows; row < rows + nr; row++) {
		names = MAX(names, line__measure(row->name));
		ends = MAX(ends, line__measure(row->unit) + line__measure(row->remark) + 2);
		for (int i = 0; i < NR_FIGURES; i++)
			widths[i] = MAX(widths[i], line__measure(row->figures[i]) + 2);
	}
	excess = names + widths[NOW] + widths[MEAN] + widths[TOTAL] + ends - screen__columns();
	if (excess > widths[NOW])
		widths[TOTAL] = 0;
	if (excess > 0)
		widths[NOW] = 0;

	for (const struct event_row *row = rows; row < rows + nr; row++) {
		struct line line;

		line__init(&line, INT_MAX);
		line__cell(&line, row->name, names);
		for (int i = 0; i < NR_FIGURES; i++)
			line__cell(&line, row->figures[i], -widths[i]);
		if (widths[TOTAL] && *row->unit)
			line__printf(&line, " %s", row->unit);
		page__printf(page, row == rows ? STYLE_HEADING : STYLE_PLAIN, "%s %s", line.text,
			     row->remark);
	}
}

static void draw_events(const struct detail_page *detail, const struct row_group *group,
			struct page *page)
{
	VEC(struct event_row) rows = {};

	*vec__push(&rows) = (struct event_row){
		.name = "EVENT",
		.figures = { "  PER RUN NOW", " PER RUN MEAN", "      TOTAL" },
		.unit = "",
	};
	row_group__for_each(&detail->total, group, row) {
		if (row->state != ROW_ABSENT)
			format_event(detail, row, vec__push(&rows));
	}
	draw_table(rows.items, rows.nr, page);
	vec__free(&rows);
}

/* Time comes after the events that only probes can count. */
static const struct row *hist_row(const struct report *report, int turns)
{
	const struct row_group *group = only_group(report);
	VEC(const struct row *) rows = {};
	const struct row *chosen;

	for (int tools = 0; tools < 2; tools++) {
		row_group__for_each(report, group, row) {
			if (row->hist && row->hist->count &&
			    event_info__is_tool(row->event) == tools)
				*vec__push(&rows) = row;
		}
	}
	chosen = rows.nr ? rows.items[turns % rows.nr] : NULL;
	vec__free(&rows);
	return chosen;
}

static void draw_bar(const struct hist_bar *bar, u64 most, struct page *page)
{
	char low[NUMBER_MAX], high[NUMBER_MAX], count[NUMBER_MAX];
	struct line line;

	line__init(&line, INT_MAX);
	line__printf(&line, "%11s - %-11s ", text__number(low, (double)bar->low, 0, true),
		     text__number(high, (double)bar->high, 0, true));
	line__bar(&line, (double)bar->count / (double)most, screen__columns() - line.width - 15);
	line__printf(&line, " %14s", text__number(count, (double)bar->count, 0, true));
	screen__put(page->row++, STYLE_PLAIN, &line);
}

/* On a short screen, adjacent bars are joined, so that the tail is never what gets cut off. */
static int join_bars(struct hist_bar *bars, int nr, int rows)
{
	int each = howmany(nr, rows);

	for (int i = 0; i < nr; i++) {
		struct hist_bar bar = bars[i], *into = &bars[i / each];

		if (i % each)
			*into = (struct hist_bar){ into->low, bar.high, into->count + bar.count };
		else
			*into = bar;
	}
	return howmany(nr, each);
}

static void draw_hist(const struct row *row, struct page *page)
{
	const struct hist *hist = row->hist;
	__free char *heading =
		xasprintf("%s of a run: min %llu  p50 %llu  p90 %llu  p99 %llu  max %llu",
			  row->event->name, hist->min, hist__percentile(hist, 0.50),
			  hist__percentile(hist, 0.90), hist__percentile(hist, 0.99), hist->max);
	struct hist_bar bars[HIST_MAX_BARS];
	int nr = hist__bars(hist, bars);
	u64 most = 1;

	page__wrap(page, STYLE_HEADING, heading);
	if (page->row == page->end)
		return;
	nr = join_bars(bars, nr, page->end - page->row);
	for (int i = 0; i < nr; i++)
		most = MAX(most, bars[i].count);
	for (int i = 0; i < nr; i++)
		draw_bar(&bars[i], most, page);
}

void detail_page__draw(const struct detail_page *detail, int hist_turns, struct page *page)
{
	const struct row_group *group = only_group(&detail->total);
	const struct subject *subject = detail->subject;
	const struct row *row;

	page__printf(page, STYLE_STRONG, "program %u (%s), %s", subject->id, subject->name,
		     subject->type);
	page__printf(page, STYLE_PLAIN, "%.1f s, %s", detail->total.elapsed / 1e9, detail->state);
	if (group)
		draw_events(detail, group, page);
	page__printf(page, STYLE_PLAIN, " ");
	page__messages(page, &detail->messages, false);

	row = group ? hist_row(&detail->total, hist_turns) : NULL;
	if (row)
		draw_hist(row, page);
}
