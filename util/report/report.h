/* SPDX-License-Identifier: GPL-2.0-only */
/* A report covers one stretch of time. It has a row for each event in each group of rows. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "model/event_info.h"
#include "model/reading.h"

enum row_state {
	ROW_ABSENT, /* the event does not apply to the group */
	ROW_COUNTED,
	ROW_NOT_COUNTED,
	ROW_NOT_SUPPORTED,
};

/* A number derived from a row, such as 1.23 insn per cycle. */
struct metric {
	double value;
	const char *unit; /* NULL if there is none */
	int decimals;
	bool percent;
};

struct row {
	const struct event_info *event;
	enum row_state state;
	enum source source;
	bool unmeasurable; /* some of it cannot be measured at all */
	bool explained;	   /* as in struct reading */
	bool below_noise;  /* ->value is 0 because it cannot be told from the overhead */
	double value;	   /* net and scaled, before event->scale; a whole number but for a mean */
	double raw;	   /* the same with the overhead left in */
	double noise;
	u64 enabled, running; /* as in struct counts */
	u64 covered;	      /* the part of ->enabled that ->value stands for */
	double skipped;	      /* runs; a whole number but for a mean */
	int repeats;	      /* how many went into the mean */
	double squares;	      /* their squared deviations from it, summed */
	struct metric metric;
	struct hist *hist; /* may be NULL */
};

/* The rows of one subject on some CPUs. */
struct row_group {
	struct subject *subject;
	struct cpu_group cpus;
	int nr_repeats, last_repeat; /* of a mean: how many had it, and the last of them, from 0 */
	bool has_runs;		     /* it is one or more BPF programs */
	double runs;
	struct row rows[]; /* by event index */
};

/* Which groups and rows a report has, and how their values are worked out. */
struct report_layout {
	const struct event_info *const *events;
	int nr_events;
	enum subject_kind split; /* subjects of this kind have groups of their own */
	enum cpu_grouping grouping;
	bool hide_idle; /* leave out groups that counted nothing */
	bool raw;
	bool no_scale;
	bool emulated;
};

enum report_kind {
	REPORT_INTERVAL,
	REPORT_RUN,	/* one whole repeat, or the only run; for sinks that keep samples */
	REPORT_TOTAL,	/* the result of a measurement without intervals */
	REPORT_SUMMARY, /* the result of one with them */
};

struct report {
	const struct report_layout *layout;
	enum report_kind kind;
	char *title;			/* untrusted */
	VEC(struct row_group *) groups; /* by subject and CPUs */
	VEC(struct row_group *) shown;	/* in the order for display, once finished */
	u64 time;			/* from the start to the end of an interval */
	double elapsed;			/* nanoseconds, as are the next two */
	double user, sys;
	bool has_times; /* whether a command ran, whose ->user and ->sys are known */
	int repeats;
	double elapsed_squares;
};

/* Each row of @group, also an absent one. */
#define row_group__for_each(report, group, row)             \
	for (typeof((group)->rows[0]) *row = (group)->rows; \
	     row < (group)->rows + (report)->layout->nr_events; row++)

void report__init(struct report *report, const struct report_layout *layout, enum report_kind kind);
void report__exit(struct report *report);
void report__set_title(struct report *report, const char *title);

/* Finds the group, or adds it. */
struct row_group *report__group(struct report *report, struct subject *subject,
				const struct cpu_group *cpus);

/* The sum of all groups, to be freed. It has no subject and no histograms. */
struct row_group *report__sum(const struct report *report);

/* Whether its groups are programs or their owners, and so come and go. */
static inline bool report_layout__lists_progs(const struct report_layout *layout)
{
	return layout->split == SUBJECT_PROG || layout->split == SUBJECT_OWNER;
}

/* Two sets of readings give the rows of the time between them. */
struct delta_input {
	const struct readings *before; /* both sorted with reading__compare() */
	const struct readings *after;
	struct subject *whole;		    /* for the subjects that are not split */
	const struct cpu_group *cpu_groups; /* by CPU number */
};

/* A reading that ->before lacks counts from zero. One that ->after lacks has ended. */
void report__add_delta(struct report *report, const struct delta_input *input);

/* Makes every row of a finished report read <not counted>. */
void report__void(struct report *report);

/* Derives the metrics and puts the groups in order. Sinks take only finished reports. */
void report__finish(struct report *report);

/* Whatever takes finished reports embeds a sink in its state. */
struct sink {
	/* It is given reports of every kind. An error ends the measurement. */
	int (*write)(struct sink *sink, const struct report *report);
	bool wants_summary; /* totals are kept beside intervals only if a sink asks */
	struct sink *next;
};

/* Intervals add up to a total, and repeats give a mean. */
void report__add_interval(struct report *total, const struct report *interval);
void report__add_repeat(struct report *mean, const struct report *run);

/* After the last interval: estimates those that could not be counted from the rest. */
void report__close_intervals(struct report *total);

/* Says why a row reads 0 or <not counted>, where its backend could not know. */
void report__explain(const struct report *report);

/* Visits the rows that are not absent, in the order for display. */
typedef void (*row_visit_t)(const struct row_group *group, const struct row *row, void *ctx);
void report__for_each_row(const struct report *report, row_visit_t visit, void *ctx);

/* The counted row of the generic event @id, or NULL. */
const struct row *row_group__find(const struct report *report, const struct row_group *group,
				  u64 id);

/* Whether the table shows @row. Unasked, it shows run_cnt, and run_time if nothing else counted. */
bool row_group__shows(const struct report *report, const struct row_group *group,
		      const struct row *row);

/* The fraction that was measured, from 0 to 1. */
static inline double row__fraction(const struct row *row)
{
	if (row->state == ROW_NOT_COUNTED)
		return 0;
	return row->enabled ? (double)row->running / (double)row->enabled : 1;
}

/* The cost of one run of a program. A clock's is in nanoseconds, whatever its total is in. */
static inline double row__per_run(const struct row_group *group, const struct row *row)
{
	return group->runs ? row->value / group->runs : 0;
}

/* The unit of that cost. */
static inline const char *event_info__run_unit(const struct event_info *event)
{
	return event_info__is_clock(event) ? "ns" : event->unit;
}

/* The standard error of a mean of @repeats values, in percent of it. */
double spread_percent(double mean, double squares, int repeats);

#endif
