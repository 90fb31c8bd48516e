// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include <math.h>

#include "report/metrics.h"

void report__init(struct report *report, const struct report_layout *layout, enum report_kind kind)
{
	*report = (struct report){ .layout = layout, .kind = kind };
}

void report__exit(struct report *report)
{
	vec__for_each(&report->places, place) {
		for (int i = 0; i < report->layout->nr_events; i++)
			free((*place)->rows[i].hist);
		subject__put((*place)->subject);
		free(*place);
	}
	vec__free(&report->places);
	vec__free(&report->shown);
	free(take_ptr(report->title));
}

void report__set_title(struct report *report, const char *title)
{
	free(report->title);
	report->title = xstrdup(title);
}

static int compare_place(const struct subject *subject, const struct cpu_group *cpus,
			 const struct place *place)
{
	return first_of(subject__compare(subject, place->subject),
			compare(!*cpus->label, !*place->cpus.label),
			compare(cpus->key, place->cpus.key));
}

struct place *report__place(struct report *report, struct subject *subject,
			    const struct cpu_group *cpus)
{
	const struct report_layout *layout = report->layout;
	size_t low = 0, high = report->places.nr;
	struct place *place;

	while (low < high) {
		size_t middle = (low + high) / 2;
		int order;

		place = report->places.items[middle];
		order = compare_place(subject, cpus, place);
		if (!order) {
			/* A sum of programs changes its name as they join it. */
			subject__get(subject);
			subject__put(place->subject);
			place->subject = subject;
			return place;
		}
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}

	place = xcalloc(1, sizeof(*place) + layout->nr_events * sizeof(place->rows[0]));
	place->subject = subject__get(subject);
	place->cpus = *cpus;
	for (int i = 0; i < layout->nr_events; i++)
		place->rows[i].event = layout->events[i];
	*vec__insert(&report->places, low) = place;
	return place;
}

const struct row *place__find(const struct report *report, const struct place *place, u64 id)
{
	for (int i = 0; i < report->layout->nr_events; i++) {
		if (place->rows[i].state == ROW_COUNTED && place->rows[i].event->id == id)
			return &place->rows[i];
	}
	return NULL;
}

bool place__shows(const struct report *report, const struct place *place, const struct row *row)
{
	if (!row->event->implicit || row->event->id == TOOL_EVENT(RUN_CNT))
		return row->state != ROW_ABSENT;
	for (int i = 0; i < report->layout->nr_events; i++) {
		if (place->rows[i].state == ROW_COUNTED && !place->rows[i].event->implicit)
			return false;
	}
	return row->state == ROW_COUNTED;
}

/* What was asked for decides before what was not, and of each, the runs decide last. */
#define NR_RANKS 4

static double cost_in(const struct row *row, int rank)
{
	int own = 2 * row->event->implicit + (row->event->id == TOOL_EVENT(RUN_CNT));

	return row->state == ROW_COUNTED && own == rank ? row->value : -1;
}

/* By the first event in which they differ. */
static int dearest_first(const void *a, const void *b, void *ctx)
{
	const struct place *x = *(struct place *const *)a, *y = *(struct place *const *)b;
	const struct report_layout *layout = ctx;

	for (int rank = 0; rank < NR_RANKS; rank++) {
		for (int i = 0; i < layout->nr_events; i++) {
			int order = compare(cost_in(&y->rows[i], rank), cost_in(&x->rows[i], rank));

			if (order)
				return order;
		}
	}
	return compare_place(x->subject, &x->cpus, y);
}

static bool is_idle(const struct report *report, const struct place *place)
{
	for (int i = 0; i < report->layout->nr_events; i++) {
		if (place->rows[i].value || place->rows[i].state == ROW_NOT_COUNTED)
			return false;
	}
	return true;
}

void report__finish(struct report *report)
{
	const struct report_layout *layout = report->layout;

	report->shown.nr = 0;
	vec__for_each(&report->places, at) {
		struct place *place = *at;
		const struct row *runs = place__find(report, place, TOOL_EVENT(RUN_CNT));

		place->runs = runs ? runs->value : 0;
		if (!layout->test_runs)
			metrics__derive(report, place);
		if (!layout->hide_idle || !is_idle(report, place))
			*vec__push(&report->shown) = place;
	}
	if (report->shown.nr > 1 && layout->grouping == CPUS_TOGETHER &&
	    (layout->split == SUBJECT_PROG || layout->split == SUBJECT_THREAD))
		qsort_r(report->shown.items, report->shown.nr, vec__item_size(&report->shown),
			dearest_first, (void *)layout);
}

static void visit_row(const struct place *place, int event, row_visit_t visit, void *ctx)
{
	if (place->rows[event].state != ROW_ABSENT)
		visit(place, &place->rows[event], ctx);
}

void report__for_each_row(const struct report *report, row_visit_t visit, void *ctx)
{
	const struct report_layout *layout = report->layout;

	/* As in perf, single CPUs and threads are listed event by event. */
	if (layout->split == SUBJECT_THREAD ||
	    (layout->split == SUBJECT_WHOLE && layout->grouping == CPUS_APART)) {
		for (int i = 0; i < layout->nr_events; i++) {
			vec__for_each(&report->shown, place)
				visit_row(*place, i, visit, ctx);
		}
		return;
	}
	vec__for_each(&report->shown, place) {
		for (int i = 0; i < layout->nr_events; i++)
			visit_row(*place, i, visit, ctx);
	}
}

double spread_percent(double mean, double squares, int repeats)
{
	if (repeats < 2 || !mean)
		return 0;
	return 100 * sqrt(squares / (repeats - 1) / repeats) / mean;
}

bool report__has_spread(const struct report *report)
{
	return report->repeats > 1 || report->layout->test_runs;
}

double row__spread(const struct report *report, const struct row *row)
{
	return report->layout->test_runs ? row->spread :
					   spread_percent(row->value, row->squares, row->repeats);
}
