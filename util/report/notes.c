// SPDX-License-Identifier: GPL-2.0-only
/* The notes that explain the rows of a report. */
#include "base/clock.h"
#include "base/log.h"
#include "report/report.h"

/* Below this rate the probes are taken to run cold, which can make them this many times as slow. */
#define WARM_RUNS_PER_SEC 1000
#define COLD_FACTOR	  10

struct explainer {
	const struct report *report;
	bool below_noise; /* it has been said for this report */
};

/* Whether cold probes could account for much of @row. Calibration sees only warm ones. */
static bool may_be_cold(const struct report *report, const struct row_group *group,
			const struct row *row)
{
	const struct event_info *event = row->event;

	if (row->source != SOURCE_PROBE || report->layout->emulated ||
	    event->id == HARDWARE_EVENT(INSTRUCTIONS))
		return false;
	return group->runs * NSEC_PER_SEC < WARM_RUNS_PER_SEC * report->elapsed &&
	       row->value < COLD_FACTOR * (row->raw - row->value);
}

static void explain_row(const struct row_group *group, const struct row *row, void *ctx)
{
	struct explainer *explainer = ctx;
	const char *name = row->event->name;

	if (!row_group__shows(explainer->report, group, row))
		return;
	if (row->below_noise && explainer->report->layout->split == SUBJECT_PROG) {
		if (!explainer->below_noise)
			pr_note("a cost that is below the noise of the measurement reads 0");
		explainer->below_noise = true;
	} else if (row->below_noise) {
		pr_note("%s reads 0: the cost beyond an empty program is below the noise" HINT
			"--raw shows the count with the measurement's overhead left in",
			name);
	}

	if (may_be_cold(explainer->report, group, row))
		pr_note("a program that runs less than %d times a second runs too rarely to stay in "
			"the caches, and so do its probes: times and cycles include what that adds to them" HINT
			"instructions do not depend on the caches",
			WARM_RUNS_PER_SEC);
	if (row->repeats && row->repeats < explainer->report->repeats)
		pr_note("some rows were not counted in every repeat, and show the mean of those in "
			"which they were");

	if (row->state != ROW_NOT_COUNTED || row->unmeasurable || row->explained)
		return;
	if (group->has_runs)
		pr_note("%s reads <not counted> where none of the runs was measured for it", name);
	else
		pr_note("%s reads <not counted> where it never got a hardware counter" HINT
			"count fewer events or for longer; pinned events of other tools, and the NMI "
			"watchdog, keep counters to themselves",
			name);
}

void report__explain(const struct report *report)
{
	struct explainer explainer = { report, false };

	report__for_each_row(report, explain_row, &explainer);
}
