// SPDX-License-Identifier: GPL-2.0-only
#include "report/metrics.h"

#include "base/clock.h"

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
static double counterpart(const struct report *report, const struct place *place,
			  const struct row *row, u64 id)
{
	for (int i = 0; i < report->layout->nr_events; i++) {
		const struct row *other = &place->rows[i];

		if (other->state == ROW_COUNTED && other->event->id == id &&
		    other->event->excluded == row->event->excluded &&
		    other->event->core_pmu == row->event->core_pmu)
			return other->value;
	}
	return 0;
}

static bool derive_ratio(const struct report *report, const struct place *place, struct row *row)
{
	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		double base;

		if (ratio->event != row->event->id)
			continue;
		base = counterpart(report, place, row, ratio->base);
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
static void derive_rate(const struct report *report, const struct place *place, struct row *row)
{
	const struct row *clock = first_of(place__find(report, place, SOFTWARE_EVENT(TASK_CLOCK)),
					   place__find(report, place, SOFTWARE_EVENT(CPU_CLOCK)));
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

void metrics__derive(const struct report *report, struct place *place)
{
	for (int i = 0; i < report->layout->nr_events; i++) {
		struct row *row = &place->rows[i];

		row->metric = (struct metric){};
		if (row->state != ROW_COUNTED || derive_ratio(report, place, row) ||
		    !report->elapsed)
			continue;
		if (row->event->id == TOOL_EVENT(RUN_CNT))
			row->metric = rate(row->value, report->elapsed, 2);
		else if (!place->has_runs)
			derive_rate(report, place, row);
	}
}
