// SPDX-License-Identifier: GPL-2.0-only
/* Makes a report ready to print: derives the ratios and rates, and puts the rows in order. */
#include "base/clock.h"
#include "report/report.h"

#define MISS_RATE(cache, label)                                                                    \
	{                                                                                          \
		CACHE_EVENT(cache, READ, MISS), CACHE_EVENT(cache, READ, ACCESS), "of all " label, \
			true                                                                       \
	}

static const struct ratio {
	u64 event;
	u64 base;
	const char *unit;
	bool percent;
} ratios[] = {
	{ HARDWARE_EVENT(INSTRUCTIONS), HARDWARE_EVENT(CPU_CYCLES), "insn per cycle", false },
	{ HARDWARE_EVENT(BRANCH_MISSES), HARDWARE_EVENT(BRANCH_INSTRUCTIONS), "of all branches",
	  true },
	{ HARDWARE_EVENT(CACHE_MISSES), HARDWARE_EVENT(CACHE_REFERENCES), "of all cache refs",
	  true },
	{ HARDWARE_EVENT(STALLED_CYCLES_FRONTEND), HARDWARE_EVENT(CPU_CYCLES),
	  "frontend cycles idle", true },
	{ HARDWARE_EVENT(STALLED_CYCLES_BACKEND), HARDWARE_EVENT(CPU_CYCLES), "backend cycles idle",
	  true },
	MISS_RATE(L1D, "L1-dcache accesses"),
	MISS_RATE(L1I, "L1-icache accesses"),
	MISS_RATE(LL, "LL-cache accesses"),
	MISS_RATE(DTLB, "dTLB cache accesses"),
	MISS_RATE(ITLB, "iTLB cache accesses"),
};

/* The value of the event @id where it was counted just as @row was, or 0. */
static double counterpart(const struct report *report, const struct row_group *group,
			  const struct row *row, u64 id)
{
	row_group__for_each(report, group, other) {
		if (other->state == ROW_COUNTED && other->event->id == id &&
		    other->event->excluded == row->event->excluded &&
		    other->event->core_pmu == row->event->core_pmu)
			return other->value;
	}
	return 0;
}

static bool derive_ratio(const struct report *report, const struct row_group *group,
			 struct row *row)
{
	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		double base;

		if (ratio->event != row->event->id)
			continue;
		base = counterpart(report, group, row, ratio->base);
		if (base)
			row->metric =
				(struct metric){ row->value / base * (ratio->percent ? 100 : 1),
						 ratio->unit, 2, ratio->percent };
		return base;
	}
	return false;
}

static struct metric rate(double count, double nsecs, int decimals)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	double value = count * NSEC_PER_SEC / nsecs;
	size_t unit = 0;

	for (; value >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	return (struct metric){ value, units[unit], decimals, false };
}

/* As in perf, a rate is per second of CPU time if that was counted. */
static void derive_rate(const struct report *report, const struct row_group *group, struct row *row)
{
	const struct row *clock =
		first_of(row_group__find(report, group, SOFTWARE_EVENT(TASK_CLOCK)),
			 row_group__find(report, group, SOFTWARE_EVENT(CPU_CLOCK)));
	double nsecs = clock ? clock->value : report->elapsed;

	if (event_info__is_clock(row->event))
		row->metric = (struct metric){ row->value / report->elapsed, "CPUs utilized", 3,
					       false };
	else if (!nsecs || *row->event->unit)
		return;
	else if (row->event->id == HARDWARE_EVENT(CPU_CYCLES) && clock)
		row->metric = (struct metric){ row->value / nsecs, "GHz", 3, false };
	else
		row->metric = rate(row->value, nsecs, 3);
}

static void derive_metrics(const struct report *report, struct row_group *group)
{
	row_group__for_each(report, group, row) {
		row->metric = (struct metric){};
		if (row->state != ROW_COUNTED || derive_ratio(report, group, row) ||
		    !report->elapsed)
			continue;
		if (row->event->id == TOOL_EVENT(RUN_CNT))
			row->metric = rate(row->value, report->elapsed, 2);
		else if (!group->has_runs)
			derive_rate(report, group, row);
	}
}

/* What was asked for decides before what was not, and of each, the runs decide last. */
#define NR_RANKS 4

static double cost_in(const struct row *row, int rank)
{
	int own = 2 * row->event->implicit + (row->event->id == TOOL_EVENT(RUN_CNT));

	return row->state == ROW_COUNTED && own == rank ? row->value : -1;
}

/* By the first event in which they differ. */
static int most_expensive_first(const void *a, const void *b, void *ctx)
{
	const struct row_group *x = *(struct row_group *const *)a,
			       *y = *(struct row_group *const *)b;
	const struct report_layout *layout = ctx;

	for (int rank = 0; rank < NR_RANKS; rank++) {
		for (int i = 0; i < layout->nr_events; i++) {
			int order = compare(cost_in(&y->rows[i], rank), cost_in(&x->rows[i], rank));

			if (order)
				return order;
		}
	}
	return subject__compare(x->subject, y->subject);
}

static bool is_idle(const struct report *report, const struct row_group *group)
{
	row_group__for_each(report, group, row) {
		if (row->value || row->state == ROW_NOT_COUNTED)
			return false;
	}
	return true;
}

struct row_group *report__sum(const struct report *report)
{
	int nr_events = report->layout->nr_events;
	struct row_group *sum = xcalloc(1, sizeof(*sum) + nr_events * sizeof(sum->rows[0]));

	vec__for_each(&report->groups, group) {
		/* A row is the mean of the repeats that had its program. */
		double share = report->repeats ? (double)(*group)->nr_repeats / report->repeats : 1;

		sum->has_runs |= (*group)->has_runs;
		sum->runs += share * (*group)->runs;
		for (int i = 0; i < nr_events; i++) {
			const struct row *part = &(*group)->rows[i];
			struct row *row = &sum->rows[i];

			/* With a part missing, the rest would pass for the whole. */
			row->event = part->event;
			row->state = MAX(row->state, part->state);
			row->source = MAX(row->source, part->source);
			row->value += share * part->value;
			row->enabled += part->enabled;
			row->running += part->running;
			row->skipped += part->skipped;
		}
	}
	derive_metrics(report, sum);
	return sum;
}

void report__finish(struct report *report)
{
	const struct report_layout *layout = report->layout;

	report->shown.nr = 0;
	vec__for_each(&report->groups, at) {
		struct row_group *group = *at;
		const struct row *runs = row_group__find(report, group, TOOL_EVENT(RUN_CNT));

		group->runs = runs ? runs->value : 0;
		derive_metrics(report, group);
		if (!layout->hide_idle || !is_idle(report, group))
			*vec__push(&report->shown) = group;
	}
	if (report->shown.nr > 1 && layout->grouping == CPUS_TOGETHER &&
	    (report_layout__lists_progs(layout) || layout->split == SUBJECT_THREAD))
		qsort_r(report->shown.items, report->shown.nr, vec__item_size(&report->shown),
			most_expensive_first, (void *)layout);
}
