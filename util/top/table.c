// SPDX-License-Identifier: GPL-2.0-only
#include "top/table.h"

#include <limits.h>
#include <poll.h>

#include "base/log.h"

#define GAP	    1
#define PATIENCE_MS 50

static const struct {
	const char *title;
	int width,
		plain_width; /* at least; one more than the title leaves room for the sort mark */
	bool left;
} top_columns[NR_TOP_COLUMNS] = {
	[SORT_ID] = { "ID", 5, 7, false },	   [SORT_TYPE] = { "TYPE", 5, 4, true },
	[SORT_NAME] = { "NAME", 5, 5, true },	   [SORT_RUNS] = { "RUNS/S", 7, 12, false },
	[SORT_TIME] = { "PER-RUN", 8, 12, false }, [SORT_CPU] = { "CPU%", 6, 9, false },
	[COLUMN_TREND] = { "TREND", 8, 0, true },  [COLUMN_WHERE] = { "WHERE", 5, 0, true },
	[SORT_MEMORY] = { "MEM", 4, 11, false },   [COLUMN_OWNER] = { "OWNER", 5, 0, true },
};

static void widen(struct top_table *table, int column, const char *text)
{
	int width = text ? line__measure(text) : 0;

	table->widths[column] = MAX(table->widths[column], width);
}

static void measure_columns(struct top_table *table)
{
	char buf[NUMBER_MAX];
	u32 highest_id = 0;

	for (int i = 0; i < NR_TOP_COLUMNS; i++)
		table->widths[i] = table->plain ? top_columns[i].plain_width : top_columns[i].width;
	vec__for_each(&table->ranking->shown, rank) {
		highest_id = MAX(highest_id, (*rank)->subject->id);
		widen(table, SORT_TYPE, (*rank)->subject->type);
		widen(table, SORT_NAME, (*rank)->subject->name);
		if (table->plain)
			continue;
		widen(table, COLUMN_OWNER, rank__owner(*rank, buf));
		widen(table, COLUMN_WHERE, rank__where(*rank));
	}
	widen(table, SORT_ID, text__number(buf, highest_id, 0, false));
}

static int total_width(const struct top_table *table)
{
	int width = -GAP;

	for (int i = 0; i < NR_TOP_COLUMNS; i++)
		width += table->widths[i] ? table->widths[i] + GAP : 0;
	return width;
}

void top_table__fit(struct top_table *table, const struct ranking *ranking, int width)
{
	/* What is given up, in this order, until the rest fits. */
	static const struct {
		int column, least;
	} cuts[] = {
		{ COLUMN_WHERE, 40 }, { COLUMN_TREND, 8 },  { COLUMN_WHERE, 28 },
		{ SORT_NAME, 40 },    { SORT_TYPE, 10 },    { COLUMN_OWNER, 15 },
		{ COLUMN_TREND, 5 },  { COLUMN_WHERE, 20 }, { SORT_NAME, 24 },
		{ COLUMN_OWNER, 9 },  { COLUMN_TREND, 0 },  { SORT_TYPE, 0 },
		{ SORT_NAME, 17 },    { COLUMN_WHERE, 16 }, { SORT_MEMORY, 0 },
		{ COLUMN_OWNER, 0 },  { COLUMN_WHERE, 0 },  { SORT_NAME, 5 },
	};
	int before[ARRAY_SIZE(cuts)];

	*table = (struct top_table){ .ranking = ranking };
	measure_columns(table);
	table->widths[COLUMN_TREND] = TREND_LEN;
	for (size_t i = 0; i < ARRAY_SIZE(cuts); i++) {
		int *column = &table->widths[cuts[i].column];

		before[i] = *column;
		if (total_width(table) > width)
			*column = MIN(*column, cuts[i].least);
	}
	/* The last cut has freed more than was needed. */
	for (size_t i = ARRAY_SIZE(cuts); i--;) {
		int *column = &table->widths[cuts[i].column];

		if (*column)
			*column = MIN(before[i], *column + MAX(width - total_width(table), 0));
	}
}

void top_table__summary(const struct top_table *table, struct line *line)
{
	const struct ranking *ranking = table->ranking;

	if (ranking->shown.nr < ranking->all.nr)
		line__printf(line, "%zu of ", ranking->shown.nr);
	line__printf(line, "%zu program%s, %zu running", ranking->all.nr,
		     ranking->all.nr == 1 ? "" : "s", ranking->nr_running);
	if (ranking->total.skipped)
		line__printf(line, ", %llu runs skipped by the kernel", ranking->total.skipped);
}

static void add_cell(const struct top_table *table, int column, const char *text, struct line *line)
{
	int width = table->widths[column];

	if (!width)
		return;
	if (column == SORT_NAME || column == COLUMN_WHERE)
		line__name_cell(line, text, width);
	else
		line__cell(line, text, top_columns[column].left ? width : -width);
	line__cell(line, "", GAP);
}

void top_table__heading(const struct top_table *table, struct line *line)
{
	const struct ranking_config *config = &table->ranking->config;
	bool falls = (config->sort >= SORT_RUNS) != config->reversed;
	const char *arrow = falls ? "v" : "^";

	for (int i = 0; i < NR_TOP_COLUMNS; i++) {
		const char *mark = !table->plain && i == (int)config->sort ? arrow : "";
		char title[16];

		snprintf(title, sizeof(title), "%s%s",
			 table->plain && i == SORT_TIME ? "NS/RUN" : top_columns[i].title, mark);
		add_cell(table, i, title, line);
	}
	if (table->plain)
		line__add(line, "WHERE");
	line__trim(line);
}

static const char *format_figure(const struct top_table *table, const struct rank *rank, int column,
				 char buf[NUMBER_MAX])
{
	double ns = rank__ns_per_run(rank), percent = rank->cpu * 100;

	if (!rank->counted)
		return "?";
	if (!rank->runs)
		return column == SORT_TIME ? "-" : "0";
	if (column == SORT_RUNS)
		return table->plain ? text__number(buf, rank->runs, 2, false) :
				      short_count(buf, rank->runs);
	if (column == SORT_TIME)
		return table->plain ? text__number(buf, ns, 1, false) : short_time(buf, ns);
	if (table->plain)
		return text__number(buf, percent, 4, false);
	if (percent && percent < 0.005)
		return "<0.01";
	return text__number(buf, percent, percent < 999 ? 2 : 0, false);
}

static void add_plain_details(const struct top_table *table, const struct rank *rank,
			      struct line *line)
{
	char buf[NUMBER_MAX];
	const char *where = rank__where(rank), *owner;

	add_cell(table, SORT_MEMORY, rank->memory ? text__number(buf, rank->memory, 0, false) : "-",
		 line);
	owner = rank__owner(rank, buf);
	line__add(line, where);
	line__add(line, *where && *owner ? ", " : "");
	line__add(line, owner);
}

/* The pid gives way to the name, and further attach points to the first. */
static void add_details(const struct top_table *table, const struct rank *rank, struct line *line)
{
	int trend = table->widths[COLUMN_TREND];
	const char *where = rank__where(rank), *more = strstr(where, ", "), *owner;
	__free char *first = NULL;
	char buf[NUMBER_MAX];

	add_cell(table, SORT_MEMORY, rank->memory ? short_bytes(buf, rank->memory) : "", line);
	if (trend) {
		line__trend(line, rank->trend + TREND_LEN - trend, trend);
		line__cell(line, "", GAP);
	}
	owner = rank__owner(rank, buf);
	if (rank->subject && *owner && line__measure(owner) > table->widths[COLUMN_OWNER])
		owner = rank->subject->details.owner->name;
	add_cell(table, COLUMN_OWNER, owner, line);
	if (more && line__measure(where) > table->widths[COLUMN_WHERE])
		first = xasprintf("%.*s+", (int)(more - where), where);
	add_cell(table, COLUMN_WHERE, first ?: where, line);
}

void top_table__row(const struct top_table *table, const struct rank *rank, struct line *line)
{
	const struct subject *subject = rank->subject;
	const char *nothing = table->plain ? "-" : "";
	char buf[NUMBER_MAX];

	add_cell(table, SORT_ID, subject ? text__number(buf, subject->id, 0, false) : "total",
		 line);
	add_cell(table, SORT_TYPE, subject ? subject->type : nothing, line);
	add_cell(table, SORT_NAME, subject && *subject->name ? subject->name : nothing, line);
	for (int column = SORT_RUNS; column <= SORT_CPU; column++)
		add_cell(table, column, format_figure(table, rank, column, buf), line);
	if (table->plain)
		add_plain_details(table, rank, line);
	else
		add_details(table, rank, line);
	line__trim(line);
}

void top_table__print(const struct ranking *ranking, FILE *out)
{
	struct top_table table = { .ranking = ranking, .plain = true };
	struct line line;

	measure_columns(&table);
	/* Scripts take the seventh field for WHERE. */
	if (ranking->config.sort != SORT_MEMORY)
		table.widths[SORT_MEMORY] = 0;
	line__init(&line, INT_MAX);
	line__printf(&line, "# %.3f s: ", (double)ranking->time / 1e9);
	top_table__summary(&table, &line);
	line__print(&line, out);
	top_table__heading(&table, &line);
	line__print(&line, out);
	vec__for_each(&ranking->shown, rank) {
		top_table__row(&table, *rank, &line);
		line__print(&line, out);
	}
	top_table__row(&table, &ranking->total, &line);
	line__print(&line, out);
	line__print(&line, out);
}

int top_plain__catch_up(struct top_plain *plain)
{
	struct pollfd out = { .fd = STDOUT_FILENO, .events = POLLOUT };

	/* A pipe that is writable has room for PIPE_BUF bytes. */
	while (top_plain__is_behind(plain) && poll(&out, 1, PATIENCE_MS) > 0) {
		ssize_t len = write(out.fd, plain->text.data + plain->written,
				    MIN(plain->text.len - plain->written, PIPE_BUF));

		if (len < 0 && errno != EAGAIN)
			return errno == EPIPE ? -EPIPE : pr_errno("cannot write the results");
		plain->written += MAX(len, 0);
	}
	return 0;
}

static void print_interval(FILE *out, void *ranking)
{
	top_table__print(ranking, out);
}

int top_plain__print(struct top_plain *plain, struct ranking *ranking)
{
	blob__exit(&plain->text);
	plain->written = 0;
	return first_of(output__format(&plain->text, print_interval, ranking),
			top_plain__catch_up(plain));
}
