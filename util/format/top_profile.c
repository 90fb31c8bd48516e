// SPDX-License-Identifier: GPL-2.0-only
/* The detail page of top. */
#include "format/printer.h"
#include "format/screen.h"
#include "format/top_view.h"
#include "report/hist.h"

#define EVENT_FMT "%-14.14s %16s %16s %17s %s"

static const struct place *only_place(const struct report *report)
{
	return report->places.nr ? report->places.items[0] : NULL;
}

/* Runs are shown a second, and all else a run. */
static const char *format_rate(const struct report *report, int event, char buf[NUMBER_MAX])
{
	const struct place *place = only_place(report);
	const struct row *row = &place->rows[event];
	char number[NUMBER_MAX];

	if (row->state != ROW_COUNTED || !place->runs)
		return "-";
	if (row->event->id == TOOL_EVENT(RUN_CNT))
		snprintf(buf, NUMBER_MAX, "%.40s /s ",
			 text__number(number, row->value * 1e9 / report->elapsed, 1, true));
	else
		snprintf(buf, NUMBER_MAX, "%.40s %s",
			 text__number(number, row__per_run(place, row), 1, true),
			 event_info__is_clock(row->event) || streq(row->event->unit, "ns") ? "ns " :
											     "   ");
	return buf;
}

static void draw_event(const struct profile *profile, const struct row *row, struct page *page)
{
	char latest[NUMBER_MAX], mean[NUMBER_MAX], total[NUMBER_MAX], remark[NUMBER_MAX] = "";
	int event = row->event->index;

	if (row->state == ROW_COUNTED && row__share(row) < 1)
		snprintf(remark, sizeof(remark), "(%.2f%%)", row__percent(row));
	else if (row->below_noise)
		snprintf(remark, sizeof(remark), "below noise");
	else if (row->skipped)
		snprintf(remark, sizeof(remark), "%llu skipped", row->skipped);
	else if (row->event->id == HARDWARE_EVENT(INSTRUCTIONS) && row->metric.unit)
		snprintf(remark, sizeof(remark), "%.2f a cycle", row->metric.value);
	else if (row->state == ROW_COUNTED)
		snprintf(remark, sizeof(remark), "%s", row->event->unit);

	page__printf(page, STYLE_PLAIN, EVENT_FMT, row->event->name,
		     only_place(&profile->latest) ? format_rate(&profile->latest, event, latest) :
						    "-",
		     format_rate(&profile->total, event, mean), row__format_value(row, total, true),
		     remark);
}

/* Time comes after the events that only probes can count. */
static const struct row *hist_row(const struct report *report, int turns)
{
	const struct place *place = only_place(report);
	VEC(const struct row *) rows = {};
	const struct row *chosen;

	for (int tools = 0; tools < 2; tools++) {
		for (int i = 0; i < report->layout->nr_events; i++) {
			const struct row *row = &place->rows[i];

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

	line__init(&line, screen__columns());
	line__printf(&line, "%11s - %-11s ", text__number(low, (double)bar->low, 0, true),
		     text__number(high, (double)bar->high, 0, true));
	line__bar(&line, (double)bar->count / (double)most, line.limit - line.width - 15);
	line__printf(&line, " %14s", text__number(count, (double)bar->count, 0, true));
	screen__put(page->row++, STYLE_PLAIN, &line);
}

/* Where rows are short, neighbours are joined, so that the tail is never what gets cut off. */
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
	struct hist_bar bars[HIST_MAX_BARS];
	int nr = hist__bars(hist, bars);
	u64 most = 1;

	page__printf(page, STYLE_HEADING,
		     "%s of a run: min %llu  p50 %llu  p90 %llu  p99 %llu  max %llu",
		     row->event->name, hist->min, hist__percentile(hist, 0.50),
		     hist__percentile(hist, 0.90), hist__percentile(hist, 0.99), hist->max);
	if (page->row == page->end)
		return;
	nr = join_bars(bars, nr, page->end - page->row);
	for (int i = 0; i < nr; i++)
		most = MAX(most, bars[i].count);
	for (int i = 0; i < nr; i++)
		draw_bar(&bars[i], most, page);
}

void profile__draw(const struct profile *profile, int hist_turns, struct page *page)
{
	const struct place *place = only_place(&profile->total);
	const struct subject *subject = profile->subject;
	const struct row *row;

	page__printf(page, STYLE_STRONG, "program %u (%s), %s", subject->id, subject->name,
		     subject->type);
	page__printf(page, STYLE_PLAIN, "%.1f s, %s", profile->total.elapsed / 1e9, profile->state);
	if (place) {
		page__printf(page, STYLE_HEADING, EVENT_FMT, "EVENT", "PER RUN NOW    ",
			     "PER RUN MEAN    ", "TOTAL", "");
		for (int i = 0; i < profile->total.layout->nr_events; i++) {
			if (place->rows[i].state != ROW_ABSENT)
				draw_event(profile, &place->rows[i], page);
		}
	}
	page__printf(page, STYLE_PLAIN, " ");
	page__messages(page, &profile->inbox, false);

	row = place ? hist_row(&profile->total, hist_turns) : NULL;
	if (row)
		draw_hist(row, page);
}
