// SPDX-License-Identifier: GPL-2.0-only
#include "results/print/table.h"

#include <math.h>

#include "base/log.h"
#include "format/csv.h"
#include "results/saved.h"

struct printing {
	const struct results_table *table;
	struct printer *printer;
};

static double runs_of(const struct result *result, const struct event_info *event)
{
	return static_event__bit(event->name) ? 1 : (double)result->runs;
}

/* The emulator's clock counts instructions, so it has those for each packet. */
static bool has_hist(const struct results_table *table, const struct event_info *event)
{
	return table->source == SOURCE_EMULATED ? event->id == HARDWARE_EVENT(INSTRUCTIONS) :
						  event->id == TOOL_EVENT(RUN_TIME);
}

/* CSV and JSON have stat's columns, so the cost of a run is multiplied by the runs. */
static struct row row_of(const struct results_table *table, const struct result *result,
			 const struct event_info *event)
{
	const struct event_result *cost = result__find(result, event->name);
	struct row row = { .event = event, .source = table->source };
	double runs = runs_of(result, event);

	if (!cost) {
		row.state = event->id == TOOL_EVENT(RUN_CNT) ? ROW_COUNTED : ROW_ABSENT;
		row.value = row.raw = runs;
		return row;
	}
	row.state = cost->state;
	row.hist = has_hist(table, event) ? result->packets.hist : NULL;
	row.below_noise = cost->state == ROW_COUNTED && !cost->exact && cost->value < cost->floor;
	row.value = row.below_noise ? 0 : round(cost->value * runs);
	row.raw = round((cost->value + cost->overhead) * runs);
	if (row.below_noise)
		pr_note("a cost that is below the noise of the measurement reads 0" HINT
			"--emulate counts every instruction");
	return row;
}

static void print_hist(FILE *out, const struct row *row, const struct packet_costs *packets)
{
	char cost[NUMBER_MAX];

	table__print_hist(out, row, true);
	fprintf(out, "%24s most expensive:", "");
	for (int i = 0; i < packets->nr; i++)
		fprintf(out, "%s packet %llu (%s)", i ? "," : "", packets->costliest[i].number,
			text__number(cost, (double)packets->costliest[i].cost, 0, true));
	fputc('\n', out);
}

static json_t *costliest_to_json(const struct packet_costs *packets)
{
	return json__array(i, packets->nr, json__packet_cost(&packets->costliest[i]));
}

static void print_for_people(FILE *out, const struct count_columns *columns)
{
	const struct row *row = columns->row;
	__free char *name = text__printable(row->event->name);
	__free char *unit = text__printable(event_info__run_unit(row->event));
	__free char *use = static_event__describe_use(row->event->name, row->value);
	char value[NUMBER_MAX];

	if (row->state != ROW_COUNTED)
		fprintf(out, "%18s %-4s %s\n", row__format_value(row, value, true), unit, name);
	else if (use)
		fprintf(out, "%18s %-4s %-32s # %s\n", text__number(value, row->value, 0, true),
			unit, name, use);
	else if (static_event__bit(row->event->name))
		fprintf(out, "%18s %-4s %s\n", text__number(value, row->value, 0, true), unit,
			name);
	else if (row->event->estimated)
		fprintf(out, "%18s %-4s %-32s (estimated)\n",
			text__number(value, columns->metric.value,
				     columns->metric.value < 10 ? 2 : 1, true),
			unit, name);
	else
		fprintf(out, "%18s %-4s %-32s ( +-%6.2f%% )\n",
			text__number(value, columns->metric.value, 1, true), unit, name,
			columns->spread);
}

static void print_row(const struct printing *printing, const struct result *result,
		      const struct row *row)
{
	const struct event_result *cost = result__find(result, row->event->name);
	struct row runs = { .source = row->source, .value = runs_of(result, row->event) };
	struct subject prog = { .kind = SUBJECT_PROG, .id = result->id, .name = result->name };
	struct printer *printer = printing->printer;
	const char *separator = printer->config->separator;
	struct count_columns columns = {
		.row = row,
		.has_spread = true,
		.spread = cost && !row->below_noise ? event_result__spread_percent(cost) : 0,
		.runtime = row->state == ROW_COUNTED ? printing->table->elapsed : 0,
		.metric = row__metric(row, runs.value),
	};

	if (printer->config->json) {
		json_t *object = json_object();

		json__set_count(object, &columns);
		json__set_prog(object, &prog, row, &runs);
		json_object_set_new(object, "verdicts", json__retvals(&result->verdicts));
		if (result->scenario)
			json_object_set_new(object, "scenario", json__text(result->scenario->name));
		json_object_set_new(object, "doubts", json__doubts(&result->doubts));
		if (row->hist)
			json_object_set_new(json_object_get(object, "hist"), "most-expensive",
					    costliest_to_json(&result->packets));
		json__write(printer->out, object, false);
	} else if (separator) {
		__free char *label = result->scenario ? xstrdup(result->scenario->name) : NULL;
		__free char *prog_label = subject__label(&prog);

		text__append(&label, "/", "%s", prog_label);
		csv__field(printer->out, separator, label, true);
		fputs(separator, printer->out);
		csv__put_count(printer, &columns);
		fputc('\n', printer->out);
	} else if (row->event->id != TOOL_EVENT(RUN_CNT)) {
		print_for_people(printer->out, &columns);
		if (row->hist)
			print_hist(printer->out, row, &result->packets);
	}
}

/* Other formats have no place for them that a person would see. */
static void print_doubts(FILE *out, const struct result *result, bool for_people)
{
	vec__for_each(&result->doubts.all, doubt) {
		__free char *text = text__printable(doubt->text);

		/* Programs that are left out have had their notes. */
		if (doubt->kind == DOUBT_LEFT_OUT)
			continue;
		if (for_people)
			fprintf(out, "   doubt: %s\n", text);
		else
			pr_warn("%s%s%s", result__scenario_name(result) ?: "",
				result->scenario ? ": " : "", text);
	}
}

static void print_prog(const struct printing *printing, const struct result *result,
		       bool for_people)
{
	__free char *name = text__printable(result->name);
	__free char *scenario = text__printable(result__scenario_name(result) ?: "");
	__free char *verdicts = retvals__describe(&result->verdicts);
	FILE *out = printing->printer->out;
	bool any_counted = false;
	char runs[NUMBER_MAX];

	if (for_people)
		fprintf(out, " %s%s%s: ", scenario, *scenario ? ": " : "", name);
	if (for_people && result->runs)
		fprintf(out, "%s runs returned %s\n",
			text__number(runs, (double)result->runs, 0, true), verdicts ?: "nothing");
	else if (for_people)
		fputs("loaded, and not run\n", out);
	/* Events that were not asked for come last, and stand in if nothing else was counted. */
	vec__for_each(&printing->table->events, event) {
		struct row row = row_of(printing->table, result, *event);
		bool counted = row.state == ROW_COUNTED;

		if ((*event)->implicit ? for_people && counted && !any_counted :
					 row.state != ROW_ABSENT)
			print_row(printing, result, &row);
		any_counted |= counted && !(*event)->implicit;
	}
	print_doubts(out, result, for_people);
	if (for_people)
		fputc('\n', out);
}

/* By scenario, and then by the first event in which the cost of a run differs. */
static int most_expensive_first(const void *a, const void *b, void *ctx)
{
	const struct result *x = a, *y = b;
	const struct results_table *table = ctx;

	if (x->scenario != y->scenario)
		return strcmp(result__scenario_name(x) ?: "", result__scenario_name(y) ?: "");
	vec__for_each(&table->events, event) {
		const struct event_result *of_x = result__find(x, (*event)->name);
		const struct event_result *of_y = result__find(y, (*event)->name);

		if (of_x && of_y && of_x->value != of_y->value)
			return compare(of_y->value, of_x->value);
	}
	return compare(x->id, y->id) ?: strcmp(x->name, y->name);
}

static void print_all(FILE *out, void *ctx)
{
	const struct printing *printing = ctx;
	const struct results_table *table = printing->table;
	const struct printer_config *config = printing->printer->config;
	size_t nr = table->results->progs.nr;
	__free struct result *sorted = xmemdup(table->results->progs.items, nr * sizeof(*sorted));
	__free char *title = text__printable(table->title);
	bool for_people = !config->json && !config->separator;

	printing->printer->out = out;
	qsort_r(sorted, nr, sizeof(*sorted), most_expensive_first, (void *)table);
	if (for_people)
		fprintf(out, "\n Cost of a run, beyond an empty program, for %s:\n\n", title);
	for (size_t i = 0; i < nr; i++)
		print_prog(printing, &sorted[i], for_people);
}

int results_table__print(const struct results_table *table, struct printer *printer)
{
	return output__print(&printer->output, print_all, &(struct printing){ table, printer });
}
