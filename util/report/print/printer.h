/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints reports to a stream, as a table, CSV or JSON lines. */
#ifndef REPORT_PRINT_PRINTER_H
#define REPORT_PRINT_PRINTER_H

#include "base/text.h"
#include "format/json.h"
#include "format/output.h"
#include "model/retvals.h"
#include "report/report.h"

/* The options that choose the format and where it goes. */
struct printer_config {
	const char *separator; /* CSV */
	bool json;
	bool no_big_num;
	bool summary;
	bool no_csv_summary; /* the summary's rows lack the column that says so */
	bool interval_clear;
	bool table; /* of the repeats' times */
	bool quiet;
	struct output_config output;
};

struct printer {
	struct sink sink;
	const struct printer_config *config;
	struct output output;
	FILE *out; /* where the report that is being printed is collected */
	size_t nr_intervals;
	VEC(double) elapsed;	     /* by each repeat, for ->config->table */
	const struct report *report; /* the one being printed */
};

/* Reports a contradiction in @config. */
int printer_config__check(const struct printer_config *config);

int printer__init(struct printer *printer, const struct printer_config *config);
void printer__exit(struct printer *printer);

/* Whether it prints CSV or JSON to stderr, where a table would be in the way. */
static inline bool printer__has_data_on_stderr(const struct printer *printer)
{
	return printer->output.file == stderr &&
	       (printer->config->json || printer->config->separator);
}

void table__print(struct printer *printer, const struct report *report);
void csv__print(struct printer *printer, const struct report *report);
void json__print(struct printer *printer, const struct report *report);

/* The distribution of a row, as the table has it. */
void table__print_hist(FILE *out, const struct row *row, bool grouped);

/* The columns of a count that perf's CSV and JSON have, after those that say where it was made. */
struct count_columns {
	const struct row *row;
	const char *cgroup; /* may be NULL */
	bool has_spread;
	double spread; /* in percent */
	u64 runtime;   /* for how many nanoseconds it was counted */
	struct metric metric;
};

struct count_columns row__columns(const struct report *report, const struct row_group *group,
				  const struct row *row);
void csv__put_count(struct printer *printer, const struct count_columns *columns);
void json__set_count(json_t *object, const struct count_columns *columns);

/* The keys of a program's row. @runs is its row for run_cnt, or NULL. */
void json__set_prog(json_t *object, const struct subject *prog, const struct row *row,
		    const struct row *runs);

/* An object of names and counts, or NULL if there are none. */
json_t *json__retvals(const struct retvals *retvals);

/* A row's value in its unit, or "<not counted>". */
const char *row__format_value(const struct row *row, char buf[NUMBER_MAX], bool grouped);

/* The percentage that was measured. It reads 100.00 only if nothing is missing. */
double row__percent(const struct row *row);

/* The row's own metric, or else its value per run if it is a program's. */
struct metric row__metric(const struct row *row, double runs);

/* "NAME-ID" for a thread or program, "all" for the rest. Untrusted. */
char *subject__label(const struct subject *subject);

#endif
