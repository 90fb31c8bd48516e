// SPDX-License-Identifier: GPL-2.0-only
/* The cost of an agent as a table, as CSV or as JSON lines. */
#include <math.h>

#include "format/csv.h"
#include "session/overhead/cost.h"

#define LABEL_WIDTH 32

/* Functions are named while they have this share of the hooks, and the table has no more than so many. */
#define LEAST_SHARE   0.01
#define MAX_FUNCTIONS 10

struct printing {
	const struct overhead *overhead;
	const struct printer_config *config;
};

static const char *format(char buf[NUMBER_MAX], const struct event_info *event, double value,
			  bool grouped)
{
	if (isnan(value))
		return event->unsupported ? "<not supported>" : "<not counted>";
	return text__number(buf, value * event->scale, event->scale == 1 ? 0 : 3, grouped);
}

static void put_row(FILE *out, const struct event_info *event, double value, const char *label,
		    const char *remark)
{
	char buf[NUMBER_MAX];

	fprintf(out, "%18s %-4s %-*s%s%s\n", format(buf, event, value, true), event->unit,
		remark ? LABEL_WIDTH : 0, label, remark ? " # " : "", remark ?: "");
}

static bool is_significant(const struct event_cost *cost)
{
	return fabs(event_cost__added(cost)) > event_cost__error(cost);
}

static void put_part(FILE *out, const struct event_cost *cost, double value, const char *label)
{
	double added = event_cost__added(cost);
	__free char *remark = NULL;

	if (added > 0 && !isnan(value) && (is_significant(cost) || isnan(event_cost__error(cost))))
		remark = xasprintf("%.0f%% of that", 100 * value / added);
	put_row(out, cost->event, value, label, remark);
}

static void put_prog(FILE *out, const struct event_info *event, const struct prog_cost *prog)
{
	__free char *name = text__printable(prog->name);
	__free char *label = xasprintf("    %s", name);
	__free char *remark = NULL;
	char buf[NUMBER_MAX];

	remark = xasprintf("%s runs", text__number(buf, prog->runs, 0, true));
	if (prog->runs && !isnan(prog->value))
		text__append(&remark, ", ", "%s%s per run",
			     text__number(buf, prog->value / prog->runs, 1, true),
			     event_info__is_clock(event) ? " ns" : "");
	put_row(out, event, prog->value, label, remark);
}

static size_t nr_functions_to_name(const struct event_cost *cost)
{
	double least = MAX(LEAST_SHARE * event_cost__hooks(cost), 0);

	return vec__bisect(&cost->functions, function, function->value > least);
}

static void put_functions(FILE *out, const struct event_cost *cost)
{
	size_t nr = MIN(nr_functions_to_name(cost), MAX_FUNCTIONS);
	double rest = event_cost__hooks(cost);

	for (size_t i = 0; i < nr; i++) {
		__free char *name = text__printable(cost->functions.items[i].name);
		__free char *label = xasprintf("    %s", name);

		put_row(out, cost->event, cost->functions.items[i].value, label, NULL);
		rest -= cost->functions.items[i].value;
	}
	if (nr)
		put_row(out, cost->event, rest, "    all else", NULL);
}

static void put_agent(FILE *out, const struct event_cost *cost)
{
	put_part(out, cost, cost->agent, "  its own processes");
	if (!cost->has_parts)
		return;
	put_row(out, cost->event, cost->agent - cost->agent_in_kernel, "    in user space", NULL);
	put_row(out, cost->event, cost->agent_in_kernel, "    in the kernel", NULL);
}

static void put_event(FILE *out, const struct event_cost *cost)
{
	const struct event_info *event = cost->event;
	double added = event_cost__added(cost), error = event_cost__error(cost);
	__free char *name = text__printable(event->name);
	__free char *label = xasprintf("%s%s without the agent", name,
				       event->estimated ? " (estimated)" : "");
	__free char *remark = NULL;
	char buf[NUMBER_MAX];

	put_row(out, event, cost->without, label, NULL);
	if (cost->without && !isnan(added))
		remark = xasprintf("%+.1f%%", 100 * added / cost->without);
	if (!isnan(error))
		text__append(&remark, ", ", "+- %s%s%s%s", format(buf, event, error, true),
			     *event->unit ? " " : "", event->unit,
			     is_significant(cost) || !error ? "" : ": inside the noise");
	if (!isnan(added)) {
		put_row(out, event, cost->with, "with it", NULL);
		put_row(out, event, added, "added", remark);
		put_part(out, cost, cost->programs, "  its programs");
		vec__for_each(&cost->progs, prog)
			put_prog(out, event, prog);
		put_agent(out, cost);
		put_part(out, cost, event_cost__hooks(cost), "  the hooks (the rest)");
		put_functions(out, cost);
	}
	fputc('\n', out);
}

static void print_table(FILE *out, const struct overhead *overhead)
{
	__free char *agent = text__printable(overhead->agent);
	__free char *workload = text__printable(overhead->workload);

	fprintf(out, "\n Overhead of '%s' for '%s'", agent, workload);
	if (overhead->repeats > 1)
		fprintf(out, " (%d runs)", overhead->repeats);
	fprintf(out, "%s:\n\n", overhead->emulated ? " (emulated)" : "");
	vec__for_each(&overhead->events, cost)
		put_event(out, cost);
}

static void put_csv(FILE *out, const char *separator, const struct event_cost *cost)
{
	const double values[] = {
		cost->without,	cost->with,  cost->with - cost->without,
		cost->programs, cost->agent, event_cost__hooks(cost),
	};
	double error = event_cost__error(cost);
	char buf[NUMBER_MAX];

	csv__field(out, separator, cost->event->name, true);
	fputs(separator, out);
	csv__field(out, separator, cost->event->unit, true);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		fputs(separator, out);
		csv__plain(out, separator, format(buf, cost->event, values[i], false));
	}
	fputs(separator, out);
	csv__plain(out, separator, isnan(error) ? "" : format(buf, cost->event, error, false));
	if (cost->event->estimated)
		fprintf(out, "%sestimated", separator);
	fputc('\n', out);
}

static json_t *number(const struct event_info *event, double value)
{
	if (isnan(value))
		return json_null();
	return event->scale == 1 ? json_integer(llround(value)) :
				   json__rounded(value * event->scale, 6);
}

static json_t *prog_to_json(const struct event_info *event, const struct prog_cost *prog)
{
	bool has_cost = prog->runs && !isnan(prog->value);

	return json_pack("{so ss sI so so}", "prog-name", json__text(prog->name), "type",
			 prog->type, "run-cnt", (json_int_t)llround(prog->runs), "value",
			 number(event, prog->value), "per-run",
			 has_cost ? json__rounded(prog->value / prog->runs, 3) : json_null());
}

static void add_parts(json_t *json, const struct event_cost *cost)
{
	const struct event_info *event = cost->event;
	json_t *list = json_array();

	for (size_t i = 0; i < nr_functions_to_name(cost); i++)
		json_array_append_new(list,
				      json_pack("{so so}", "function",
						json__text(cost->functions.items[i].name), "value",
						number(event, cost->functions.items[i].value)));
	json_object_set_new(json, "agent-user", number(event, cost->agent - cost->agent_in_kernel));
	json_object_set_new(json, "agent-kernel", number(event, cost->agent_in_kernel));
	json_object_set_new(json, "by-function", list);
}

static json_t *to_json(const struct overhead *overhead, const struct event_cost *cost)
{
	const struct event_info *event = cost->event;
	double error = event_cost__error(cost);
	json_t *json = json_pack(
		"{so so so so so so so so so so si so}", "event", json__text(event->name), "unit",
		json__text(event->unit), "without", number(event, cost->without), "with",
		number(event, cost->with), "added", number(event, event_cost__added(cost)),
		"programs", number(event, cost->programs), "agent", number(event, cost->agent),
		"hooks", number(event, event_cost__hooks(cost)), "error", number(event, error),
		"significant", isnan(error) ? json_null() : json_boolean(is_significant(cost)),
		"repeats", overhead->repeats, "by-program",
		json__array_of(&cost->progs, prog, prog_to_json(event, prog)));

	if (event->estimated)
		json_object_set_new(json, "estimated", json_true());
	if (cost->has_parts)
		add_parts(json, cost);
	return json;
}

static void print(FILE *out, void *ctx)
{
	const struct printing *printing = ctx;
	const struct printer_config *config = printing->config;

	if (!config->json && !config->separator)
		print_table(out, printing->overhead);
	vec__for_each(&printing->overhead->events, cost) {
		if (config->json)
			json__write(out, to_json(printing->overhead, cost), false);
		else if (config->separator)
			put_csv(out, config->separator, cost);
	}
}

int overhead__print(const struct overhead *overhead, struct printer *printer)
{
	int err = output__print(&printer->output, print,
				&(struct printing){ overhead, printer->config });

	return err == -EPIPE ? 0 : err;
}
