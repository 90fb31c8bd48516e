// SPDX-License-Identifier: GPL-2.0-only
/* From two sets of readings to the rows of the time between them. */
#include <math.h>

#include "model/hist.h"
#include "report/report.h"

static const struct cpu_group all_cpus;

static struct row_group *group_of(struct report *report, const struct delta_input *input,
				  const struct reading *reading)
{
	const struct report_layout *layout = report->layout;
	struct subject *subject = reading->subject;
	bool grouped = layout->grouping != CPUS_TOGETHER && reading->cpu >= 0;

	if (layout->split == SUBJECT_OWNER)
		subject = subject->details.owner ?: subject;
	return report__group(report, subject->kind == layout->split ? subject : input->whole,
			     grouped ? &input->cpu_groups[reading->cpu] : &all_cpus);
}

/* Each reading is scaled by itself, since one CPU or program says little about another. */
static void add_reading(struct row *row, const struct report_layout *layout,
			const struct reading *now, const struct reading *then)
{
	const struct counts *after = &now->counts, *before = &then->counts;
	u64 enabled = after->enabled - before->enabled, running = after->running - before->running;
	double scale = running && !layout->no_scale ? (double)enabled / (double)running : 1;
	double raw = (double)(after->value - before->value);

	/* A sum that has probed programs in it is not all from the run statistics. */
	if (row->source != SOURCE_PROBE)
		row->source = now->source;
	row->state = ROW_COUNTED;
	row->unmeasurable |= now->unmeasurable;
	row->explained |= now->explained && enabled;
	row->enabled += enabled;
	row->running += running;
	row->skipped += (double)(after->skipped - before->skipped);
	if (enabled && !running)
		return;

	row->covered += enabled;
	row->raw += raw * scale;
	row->value += (raw - (after->overhead - before->overhead)) * scale;
	row->noise += (after->noise - before->noise) * scale;
	if (now->hist)
		hist__add_delta(&row->hist, now->hist, then->hist);
}

static void settle(struct row *row, const struct report_layout *layout)
{
	if (row->unmeasurable || (row->enabled && !row->running)) {
		row->state = ROW_NOT_COUNTED;
		row->value = row->raw = 0;
		row->covered = 0;
		return;
	}
	/* What was not measured at all is taken to be like the rest. */
	if (row->covered < row->enabled && !layout->no_scale) {
		double scale = (double)row->enabled / (double)row->covered;

		row->value *= scale;
		row->raw *= scale;
		row->noise *= scale;
		row->covered = row->enabled;
	}
	if (layout->raw) {
		row->value = row->raw;
	} else if (row->raw && row->value <= row->noise) {
		row->value = 0;
		row->below_noise = true;
	}
	/* Whole numbers, so that intervals add up to their total as printed. */
	row->value = round(MAX(row->value, 0));
	row->raw = round(row->raw);
}

static void settle_group(const struct report *report, struct row_group *group)
{
	row_group__for_each(report, group, row) {
		group->has_runs |= row->source != SOURCE_COUNTER;
		if (row->event->unsupported)
			row->state = ROW_NOT_SUPPORTED;
		else if (row->state == ROW_COUNTED)
			settle(row, report->layout);
	}
}

void report__add_delta(struct report *report, const struct delta_input *input)
{
	static const struct reading nothing;
	const struct report_layout *layout = report->layout;
	const struct reading *old = input->before->all.items;
	size_t at = 0, nr_old = input->before->all.nr;

	vec__for_each(&input->after->all, reading) {
		int order = 1;

		while (at < nr_old && (order = reading__compare(&old[at], reading)) < 0)
			at++;
		add_reading(&group_of(report, input, reading)->rows[reading->event], layout,
			    reading, order ? &nothing : &old[at]);
	}

	/* Events that the machine lacks have no readings, and still need a row. */
	if (!report->groups.nr && !report_layout__lists_progs(layout))
		report__group(report, input->whole, &all_cpus);
	vec__for_each(&report->groups, group)
		settle_group(report, *group);
}

void report__void(struct report *report)
{
	vec__for_each(&report->groups, group) {
		row_group__for_each(report, *group, row)
			row->unmeasurable = row->state == ROW_COUNTED;
		settle_group(report, *group);
	}
	report__finish(report);
}
