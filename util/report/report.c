// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include <math.h>

void report__init(struct report *report, const struct report_layout *layout, enum report_kind kind)
{
	*report = (struct report){ .layout = layout, .kind = kind };
}

void report__exit(struct report *report)
{
	vec__for_each(&report->groups, group) {
		row_group__for_each(report, *group, row)
			free(row->hist);
		subject__put((*group)->subject);
		free(*group);
	}
	vec__free(&report->groups);
	vec__free(&report->shown);
	free(take_ptr(report->title));
}

void report__set_title(struct report *report, const char *title)
{
	free(report->title);
	report->title = xstrdup(title);
}

static int compare_group(const struct subject *subject, const struct cpu_group *cpus,
			 const struct row_group *group)
{
	return first_of(subject__compare(subject, group->subject),
			compare(!*cpus->label, !*group->cpus.label),
			compare(cpus->key, group->cpus.key));
}

struct row_group *report__group(struct report *report, struct subject *subject,
				const struct cpu_group *cpus)
{
	const struct report_layout *layout = report->layout;
	size_t at = vec__bisect(&report->groups, it, compare_group(subject, cpus, *it) > 0);
	struct row_group *group = at < report->groups.nr ? report->groups.items[at] : NULL;

	if (group && !compare_group(subject, cpus, group)) {
		/* A sum of programs changes its name as they join it. */
		subject__put(take(group->subject, subject__get(subject)));
		return group;
	}

	group = xcalloc(1, sizeof(*group) + layout->nr_events * sizeof(group->rows[0]));
	group->subject = subject__get(subject);
	group->cpus = *cpus;
	for (int i = 0; i < layout->nr_events; i++)
		group->rows[i].event = layout->events[i];
	*vec__insert(&report->groups, at) = group;
	return group;
}

const struct row *row_group__find(const struct report *report, const struct row_group *group,
				  u64 id)
{
	row_group__for_each(report, group, row) {
		if (row->state == ROW_COUNTED && row->event->id == id)
			return row;
	}
	return NULL;
}

bool row_group__shows(const struct report *report, const struct row_group *group,
		      const struct row *row)
{
	if (!row->event->implicit || row->event->id == TOOL_EVENT(RUN_CNT))
		return row->state != ROW_ABSENT;
	row_group__for_each(report, group, other) {
		if (other->state == ROW_COUNTED && !other->event->implicit)
			return false;
	}
	return row->state == ROW_COUNTED;
}

static void visit_row(const struct row_group *group, int event, row_visit_t visit, void *ctx)
{
	if (group->rows[event].state != ROW_ABSENT)
		visit(group, &group->rows[event], ctx);
}

void report__for_each_row(const struct report *report, row_visit_t visit, void *ctx)
{
	const struct report_layout *layout = report->layout;

	/* As in perf, single CPUs and threads are listed event by event. */
	if (layout->split == SUBJECT_THREAD ||
	    (layout->split == SUBJECT_WHOLE && layout->grouping == CPUS_APART)) {
		for (int i = 0; i < layout->nr_events; i++) {
			vec__for_each(&report->shown, group)
				visit_row(*group, i, visit, ctx);
		}
		return;
	}
	vec__for_each(&report->shown, group) {
		for (int i = 0; i < layout->nr_events; i++)
			visit_row(*group, i, visit, ctx);
	}
}

double spread_percent(double mean, double squares, int repeats)
{
	if (repeats < 2 || !mean)
		return 0;
	return 100 * sqrt(squares / (repeats - 1) / repeats) / mean;
}
