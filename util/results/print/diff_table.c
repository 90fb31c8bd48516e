// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for people: the same cells in a terminal, in Markdown and on a page. */
#include <ctype.h>
#include <math.h>

#include "base/log.h"
#include "base/text.h"
#include "format/markup.h"
#include "results/diff.h"
#include "results/kernels/compare.h"

#define WIDTH_MAX	48
#define DRIFT_TO_SAY	0.02
#define EXPLAINING_ROWS 5

enum column {
	COL_KERNEL,
	COL_SCENARIO,
	COL_PROG,
	COL_EVENT,
	COL_OLD,
	COL_NEW,
	COL_DELTA,
	COL_PERCENT,
	COL_LIMIT,
	COL_RESULT,
	NR_COLUMNS
};

static const char *const titles[NR_COLUMNS] = {
	"kernel", "scenario", "program", "event", "old", "new", "change", "%", "limit", "result"
};

struct cells {
	char *at[NR_COLUMNS];
};

static bool is_numeric(int column)
{
	return column >= COL_OLD && column <= COL_LIMIT;
}

/* With a second decimal where the first would hide most of the number. */
static char *number(double value, bool sign)
{
	char buf[NUMBER_MAX];

	text__number(buf, fabs(value), value && fabs(value) < 1 ? 2 : 1, true);
	return xasprintf("%s%s", value < 0 ? "-" : sign && value ? "+" : "", buf);
}

/* At the speed that the machine had for the old results, so that the numbers of a row add up. */
static char *describe_cost(const struct event_result *cost, double drift)
{
	char *text;

	if (!is_counted(cost))
		return xstrdup("-");
	text = number(cost->value / drift, false);
	if (*cost->unit)
		text__append(&text, " ", "%s", cost->unit);
	if (!cost->exact && (cost->samples.all.nr > 1 || event_result__spread(cost)))
		text__append(&text, " ", "+-%.1f%%", event_result__spread_percent(cost));
	return text;
}

static char *describe_percent(const struct change *change)
{
	if (!change->compared || isinf(change->percent))
		return xstrdup("-");
	return change->percent ? xasprintf("%+.2f%%", change->percent) : xstrdup("0.00%");
}

static char *describe_limits(const struct change *change)
{
	char *text = change->limit ? limit__describe(change->limit) : NULL;

	if (change->budget)
		text__append(&text, ", ", "max %.15g", change->budget->amount);
	return text;
}

static char *describe_result(const struct change *change)
{
	static const char *const words[NR_OUTCOMES] = { NULL, "ok", "CANNOT JUDGE", "REGRESSION" };
	__free char *details = change->remark ? xstrdup(change->remark) : NULL;
	__free char *use = is_counted(change->new) ?
				   static_event__describe_use(change->event, change->new->value) :
				   NULL;
	const char *word = words[change->outcome];
	const struct packet_cost *packet = &change->packet.packet;
	char cost[NUMBER_MAX];

	if (packet->number)
		text__append(&details, ": ", "packet %llu costs %s", packet->number,
			     text__number(cost, (double)packet->cost, 0, true));
	if (change->packet.has_grown)
		text__append(&details, " ", "instead of %s",
			     text__number(cost, (double)change->packet.old_cost, 0, true));
	if ((change->tested || change->delta) && !change->remark && !change->significant)
		text__append(&details, ", ", "within noise");
	if (change->tested)
		text__append(&details, ", ", change->p_value < 0.001 ? "p<0.001" : "p=%.3f",
			     change->p_value);
	if (change->compared && fabs(change->drift - 1) >= DRIFT_TO_SAY)
		text__append(&details, ", ", "allowing for a machine %.0f%% %s",
			     100 * fabs(change->drift - 1),
			     change->drift > 1 ? "slower" : "faster");
	if (use)
		text__append(&details, ", ", "%s", use);
	for (int kind = 0, nr = 0; kind < DOUBT_EXPECT; kind++) {
		if (doubts__kinds(change->doubts) & 1U << kind)
			text__append(&details, ", ", nr++ ? "%s" : "in doubt: %s",
				     doubt_kind_names[kind]);
	}
	if (word && details)
		return xasprintf("%s (%s)", word, details);
	return xstrdup(word ?: details ?: "");
}

static struct cells cells_of(const struct change *change)
{
	struct cells cells = { {
		[COL_KERNEL] = xstrdup(change->kernel ?: ""),
		[COL_SCENARIO] = xstrdup(change->scenario ?: ""),
		[COL_PROG] = xstrdup(change->prog),
		[COL_EVENT] = xasprintf("%s%s", change->event,
					change__is_estimate(change) ? " (estimated)" : ""),
		[COL_OLD] = describe_cost(change->old, 1),
		[COL_NEW] = describe_cost(change->new, change->compared ? change->drift : 1),
		[COL_DELTA] = change->compared ? number(change->delta, true) : xstrdup("-"),
		[COL_PERCENT] = describe_percent(change),
		[COL_LIMIT] = describe_limits(change) ?: xstrdup("-"),
		[COL_RESULT] = describe_result(change),
	} };

	for (int i = 0; i < NR_COLUMNS; i++) {
		__free char *untrusted = cells.at[i];

		cells.at[i] = text__printable(untrusted);
	}
	return cells;
}

static void cells__exit(struct cells *cells)
{
	for (int i = 0; i < NR_COLUMNS; i++)
		free(cells->at[i]);
}

char *change__describe(const struct change *change)
{
	__cleanup(cells__exit) struct cells cells = cells_of(change);
	bool is_sum = change->of_total || streq(change->event, RESULTS_RUN_COUNT);
	const char *scope = is_sum ? " in all" : " a run";
	char **at = cells.at, *text = NULL;

	if (static_event__bit(change->event))
		scope = "";
	for (int i = COL_KERNEL; i <= COL_EVENT; i++) {
		if (*at[i])
			text__append(&text, ": ", "%s", at[i]);
	}
	if (change->compared)
		text__append(&text, " ", "went from %s to %s%s (%s, %s; limit %s)", at[COL_OLD],
			     at[COL_NEW], scope, at[COL_DELTA], at[COL_PERCENT], at[COL_LIMIT]);
	else if (change->budget && is_counted(change->new))
		text__append(&text, " ", "is %s%s (%s)", at[COL_NEW], scope, at[COL_LIMIT]);
	text__append(&text, ": ", "%s", at[COL_RESULT]);
	if (change->refusal)
		text__append(&text, ": ", "%s", change->refusal);
	return text;
}

/* Puts the kernel and the scenario of @change before @text. */
static char *locate(const struct change *change, const char *text)
{
	char *located = NULL;

	if (change->kernel)
		text__append(&located, ": ", "%s", change->kernel);
	if (change->scenario)
		text__append(&located, ": ", "%s", change->scenario);
	text__append(&located, ": ", "%s", text);
	return located;
}

/* The position of the event that explains a change in @name, or -1. */
static int explaining_event(const struct profiles *profiles, const char *name)
{
	/* Samples are of one event, and are the best guide that there is to the time of a run too. */
	if (!profiles->exact)
		return 0;
	return profiles__find_event(profiles, name);
}

/* Prints the lines that explain each regression, and the new ones that nothing has measured. */
static void print_causes(FILE *out, const struct comparison *comparison, enum diff_style style,
			 const void *ctx __maybe_unused)
{
	const struct profile_diff *diff = &comparison->profiles;
	const struct profile *last_profile = NULL;
	int last_event = -1;

	vec__for_each(&comparison->changes, change) {
		const struct profile *profile;
		int event;

		if (change->outcome != OUTCOME_REGRESSED || !change->compared)
			continue;
		profile = profiles__find(&diff->new, change->scenario, change->prog);
		event = explaining_event(&diff->new, change->event);
		if (!profile || event < 0)
			continue;
		if (profile == last_profile && event == last_event)
			continue;
		last_profile = profile;
		last_event = event;
		fputc('\n', out);
		profile_diff__explain(out, diff, profile, event, EXPLAINING_ROWS, style);
	}
	/* That lines lack their text matters only where they would explain a regression. */
	if (last_profile || !diff->lacks_text)
		profile_diff__print_untested(out, diff, style);
}

static void print_bullet(FILE *out, const char *label, const char *printable)
{
	fputs(label, out);
	markdown__code(out, printable, false);
	fputc('\n', out);
}

static void print_refusals(FILE *out, const struct comparison *comparison, bool markdown)
{
	vec__for_each(&comparison->changes, change) {
		__free char *prog = locate(change, change->prog);
		__free char *text = xasprintf("%s: %s", prog, change->refusal ?: "");
		__free char *printable = text__printable(text);

		if (change->refusal && markdown)
			print_bullet(out, "\n- **Refused:** ", printable);
		else if (change->refusal)
			fprintf(out, "refused: %s\n", printable);
	}
}

/* Returns each doubt once, in printable form. Programs of one scenario can share some. */
static notes_t list_doubts(const struct comparison *comparison)
{
	__cleanup(keymap__exit) struct keymap known = {};
	notes_t doubts = {};

	vec__for_each(&comparison->changes, change) {
		vec__for_each(&change->doubts->all, doubt) {
			__free char *text = locate(change, doubt->text);

			if (keymap__add(&known, TEXT_KEY(text), 0))
				*vec__push(&doubts) = text__printable(text);
		}
	}
	return doubts;
}

void diff__warn(const struct comparison *comparison, bool doubts)
{
	__cleanup(notes__exit) notes_t texts = doubts ? list_doubts(comparison) : (notes_t){};

	vec__for_each(&comparison->warnings, warning)
		pr_warn("%s", *warning);
	vec__for_each(&texts, text)
		pr_warn("%s", *text);
}

void diff__explain(const struct comparison *comparison, bool doubts)
{
	const size_t *outcomes = comparison->outcomes;

	diff__warn(comparison, doubts);
	vec__for_each(&comparison->changes, change) {
		u32 kinds = doubts__kinds(change->doubts);
		__free char *text = NULL;

		if (change->outcome != OUTCOME_REGRESSED && change->outcome != OUTCOME_UNJUDGED)
			continue;
		text = change__describe(change);
		if (change->old && !change->new)
			log__print(LOG_ERROR, "%s" HINT "if that is meant, save a new baseline",
				   text);
		else if (change->new_result && !change->new_result->runs && !kinds &&
			 !static_event__bit(change->event))
			log__print(LOG_ERROR,
				   "%s" HINT
				   "make it run, or gate only the programs that do, by their names",
				   text);
		else if (change->outcome == OUTCOME_UNJUDGED && kinds &&
			 !(kinds & 1U << DOUBT_EXPECT) && (change->compared || !change->remark))
			log__print(LOG_ERROR,
				   "%s" HINT
				   "remove the cause, or accept the doubt with --allow KIND",
				   text);
		else
			log__print(LOG_ERROR, "%s", text);
	}
	if (outcomes[OUTCOME_UNGATED] == comparison->changes.nr)
		pr_note("nothing is gated" HINT
			"set a limit, as in --max-increase instructions=1%%");
}

/* Returns a bit for each column that would be empty. */
static u32 unused_columns(const struct comparison *comparison)
{
	u32 unused = 0;

	if (!vec__any(&comparison->changes, change, change->kernel))
		unused |= 1U << COL_KERNEL;
	if (!vec__any(&comparison->changes, change, change->scenario))
		unused |= 1U << COL_SCENARIO;
	return unused;
}

#define for_each_column(i, end, unused) \
	for (int i = 0; i < (end); i++) \
		if (!((unused)&1U << i))

static void print_line(FILE *out, const char *const *cells, const int *widths, u32 unused)
{
	const char *gap = "";

	for_each_column(i, COL_RESULT, unused)
		fprintf(out, "%s%*s", take(gap, "  "), is_numeric(i) ? widths[i] : -widths[i],
			cells[i]);
	fprintf(out, "%s%s\n", *cells[COL_RESULT] ? "  " : "", cells[COL_RESULT]);
}

void diff__print_table(FILE *out, const struct comparison *comparison)
{
	__cleanup(notes__exit) notes_t doubts = list_doubts(comparison);
	u32 unused = unused_columns(comparison);
	int widths[NR_COLUMNS];

	for (int i = 0; i < NR_COLUMNS; i++)
		widths[i] = (int)strlen(titles[i]);
	vec__for_each(&comparison->changes, change) {
		__cleanup(cells__exit) struct cells cells = cells_of(change);

		for (int i = 0; i < NR_COLUMNS; i++)
			widths[i] = MAX(widths[i], (int)strnlen(cells.at[i], WIDTH_MAX));
	}
	print_line(out, titles, widths, unused);
	vec__for_each(&comparison->changes, change) {
		__cleanup(cells__exit) struct cells cells = cells_of(change);

		print_line(out, (const char *const *)cells.at, widths, unused);
	}
	vec__for_each(&doubts, doubt)
		fprintf(out, "doubt: %s\n", *doubt);
	print_refusals(out, comparison, false);
	differences__print(out, &comparison->differences, false);
	comparison__print_parts(out, comparison, DIFF_TABLE, print_causes, NULL);
}

/* A unit comes from a file, and may be anything. */
static bool is_plain(const char *text)
{
	for (; *text; text++) {
		if (!isalnum((u8)*text) && !strchr(" +-%,", *text) &&
		    (*text != '.' || !isdigit((u8)text[1])))
			return false;
	}
	return true;
}

static void print_markdown_row(FILE *out, const struct change *change, u32 unused)
{
	__cleanup(cells__exit) struct cells cells = cells_of(change);
	bool fails = change->outcome == OUTCOME_REGRESSED || change->outcome == OUTCOME_UNJUDGED;

	for_each_column(i, COL_RESULT, unused) {
		fputs("| ", out);
		if (is_numeric(i) && is_plain(cells.at[i]))
			fputs(cells.at[i], out);
		else
			markdown__code(out, cells.at[i], true);
		fputc(' ', out);
	}
	fprintf(out, fails ? "| **%s** |\n" : "| %s |\n", cells.at[COL_RESULT]);
}

static char *describe_verdict(const struct comparison *comparison)
{
	static const char *const headlines[NR_OUTCOMES] = {
		[OUTCOME_UNGATED] = "no limits set",
		[OUTCOME_PASSED] = "within the limits",
		[OUTCOME_UNJUDGED] = "cannot judge",
		[OUTCOME_REGRESSED] = "a regression",
	};
	size_t doubted = comparison->nr_doubted;
	size_t dropped = comparison->nr_dropped;
	char *text = xstrdup(headlines[comparison__outcome(comparison)]);

	if (doubted)
		text__append(&text, ", ", "with doubts about %zu result%s", doubted,
			     doubted == 1 ? "" : "s");
	if (dropped)
		text__append(&text, "; ", "%zu limit%s dropped", dropped,
			     dropped == 1 ? " is" : "s are");
	return text;
}

void diff__print_markdown(FILE *out, const struct comparison *comparison)
{
	__cleanup(notes__exit) notes_t doubts = list_doubts(comparison);
	__free char *verdict = describe_verdict(comparison);
	u32 unused = unused_columns(comparison);

	fprintf(out, "### BPF cost per run: %s\n\n", verdict);
	for_each_column(i, NR_COLUMNS, unused)
		fprintf(out, "| %s ", titles[i]);
	fputs("|\n", out);
	for_each_column(i, NR_COLUMNS, unused)
		fputs(is_numeric(i) ? "|--:" : "|---", out);
	fputs("|\n", out);
	vec__for_each(&comparison->changes, change)
		print_markdown_row(out, change, unused);

	if (comparison->nr_doubted || comparison->warnings.nr)
		fputc('\n', out);
	vec__for_each(&doubts, doubt)
		print_bullet(out, "- **Doubt:** ", *doubt);
	vec__for_each(&comparison->warnings, warning) {
		__free char *text = text__printable(*warning);

		print_bullet(out, "- Warning: ", text);
	}
	print_refusals(out, comparison, true);
	differences__print(out, &comparison->differences, true);
	comparison__print_parts(out, comparison, DIFF_MARKDOWN, print_causes, NULL);
}

static json_t *row_to_json(const struct change *change)
{
	__cleanup(cells__exit) struct cells cells = cells_of(change);

	/* clang-format off */
	return json_pack("{so so so so ss so}",
			 "kernel", json__text_or_null(change->kernel),
			 "scenario", json__text_or_null(change->scenario),
			 "prog", json__text(change->prog), "event", json__text(change->event),
			 "outcome", outcome_names[change->outcome],
			 "cells", json__array(i, NR_COLUMNS, json__text(cells.at[i])));
	/* clang-format on */
}

static json_t *notes_to_json(const struct comparison *comparison)
{
	__cleanup(notes__exit) notes_t doubts = list_doubts(comparison);
	json_t *notes = json_array();

	vec__for_each(&comparison->changes, change) {
		__free char *text = change->refusal ? change__describe(change) : NULL;

		if (text)
			json_array_append_new(notes, json__text(text));
	}
	vec__for_each(&doubts, doubt)
		json_array_append_new(notes, json__text(*doubt));
	vec__for_each(&comparison->warnings, warning)
		json_array_append_new(notes, json__text(*warning));
	return notes;
}

static json_t *difference_to_text(const struct difference *difference)
{
	__free char *text = difference__describe(difference);

	return json__text(text);
}

json_t *diff__table_to_json(const struct comparison *comparison)
{
	__free char *verdict = describe_verdict(comparison);

	/* clang-format off */
	return json_pack("{ss ss so so so so}",
		"verdict", verdict, "outcome", outcome_names[comparison__outcome(comparison)],
		"columns", json__array(i, NR_COLUMNS, json_pack("{ss sb}", "title", titles[i],
								"numeric", is_numeric((int)i))),
		"rows", json__array_of(&comparison->changes, change, row_to_json(change)),
		"notes", notes_to_json(comparison),
		"differences", json__array_of(&comparison->differences, one, difference_to_text(one)));
	/* clang-format on */
}
