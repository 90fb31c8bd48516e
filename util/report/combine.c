// SPDX-License-Identifier: GPL-2.0-only
/* Makes one report of several. */
#include <math.h>

#include "base/text.h"
#include "model/hist.h"
#include "report/report.h"

/* One step of Welford's method, for the @n'th value. */
static void update_mean(double *mean, double *squares, double value, int n)
{
	double distance = value - *mean;

	*mean += distance / n;
	if (squares)
		*squares += distance * (value - *mean);
}

static void sum_row(struct row *into, const struct row *row)
{
	into->value += row->value;
	into->raw += row->raw;
	into->noise += row->noise;
	into->covered += row->covered;
	into->skipped += row->skipped;
}

static void average_row(struct row *into, const struct row *row)
{
	into->repeats++;
	update_mean(&into->skipped, NULL, row->skipped, into->repeats);
	update_mean(&into->value, &into->squares, row->value, into->repeats);
	update_mean(&into->raw, NULL, row->raw, into->repeats);
}

static void combine_row(struct row *into, const struct row *row,
			void (*add)(struct row *into, const struct row *row))
{
	if (row->state == ROW_ABSENT)
		return;
	if (into->state != ROW_COUNTED)
		into->state = row->state;
	if (into->source != SOURCE_PROBE)
		into->source = row->source;
	into->unmeasurable |= row->unmeasurable;
	into->explained |= row->explained;
	into->below_noise |= row->below_noise;
	into->enabled += row->enabled;
	into->running += row->running;
	if (row->hist)
		hist__add_delta(&into->hist, row->hist, NULL);
	if (row->state == ROW_COUNTED)
		add(into, row);
	into->below_noise &= !into->value;
}

static bool has_subject(const struct report *report, const struct subject *subject)
{
	return vec__any(&report->groups, group, !subject__compare((*group)->subject, subject));
}

/* A command loads its programs anew in each repeat. They go on in the rows of their namesakes. */
static struct subject *find_namesake(const struct report *mean, const struct report *run,
				     const struct row_group *group)
{
	struct subject *subject = group->subject;

	if (!mean->repeats || (subject->kind != SUBJECT_PROG && subject->kind != SUBJECT_OWNER) ||
	    has_subject(mean, subject))
		return subject;
	vec__for_each(&mean->groups, at) {
		struct subject *old = (*at)->subject;

		if ((*at)->last_repeat < mean->repeats && (*at)->cpus.key == group->cpus.key &&
		    streq(old->name, subject->name) && !has_subject(run, old))
			return old;
	}
	return subject;
}

static void combine(struct report *into, const struct report *report,
		    void (*add)(struct row *into, const struct row *row))
{
	if (!into->repeats)
		report__set_title(into, report->title);
	into->has_times = report->has_times;
	vec__for_each(&report->groups, from) {
		struct row_group *group = report__group(into, find_namesake(into, report, *from),
							&(*from)->cpus);

		group->last_repeat = into->repeats;
		group->nr_repeats += add == average_row;
		group->has_runs |= (*from)->has_runs;
		for (int i = 0; i < into->layout->nr_events; i++)
			combine_row(&group->rows[i], &(*from)->rows[i], add);
	}
}

void report__add_interval(struct report *total, const struct report *interval)
{
	combine(total, interval, sum_row);
	total->time = interval->time;
	total->elapsed += interval->elapsed;
	total->user += interval->user;
	total->sys += interval->sys;
}

static void close_row(struct row *row, const struct report_layout *layout)
{
	if (row->state != ROW_COUNTED)
		return;
	if (row->unmeasurable || (row->enabled && !row->covered)) {
		row->state = ROW_NOT_COUNTED;
		row->value = row->raw = 0;
	} else if (row->covered < row->enabled && !layout->no_scale) {
		double scale = (double)row->enabled / (double)row->covered;

		row->value = round(row->value * scale);
		row->raw = round(row->raw * scale);
	}
}

void report__close_intervals(struct report *total)
{
	vec__for_each(&total->groups, group) {
		row_group__for_each(total, *group, row)
			close_row(row, total->layout);
	}
}

void report__add_repeat(struct report *mean, const struct report *run)
{
	combine(mean, run, average_row);
	mean->time = run->time;
	mean->repeats++;
	update_mean(&mean->elapsed, &mean->elapsed_squares, run->elapsed, mean->repeats);
	update_mean(&mean->user, NULL, run->user, mean->repeats);
	update_mean(&mean->sys, NULL, run->sys, mean->repeats);
}
