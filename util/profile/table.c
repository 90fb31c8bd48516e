// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "profile/coverage.h"
#include "profile/maps.h"
#include "profile/print.h"

const char *profile__number(char buf[NUMBER_MAX], double value)
{
	double size = fabs(value);

	return text__number(buf, value, size && size < 0.095 ? 3 : size < 1e6, true);
}

char *printable_code(const char *text)
{
	__free char *spaced = xstrdup(text);

	for (char *blank = spaced; (blank = strpbrk(blank, "\t\r"));)
		*blank = ' ';
	return text__printable(spaced);
}

void print_untrusted(FILE *out, const char *before, const char *text, const char *after)
{
	__free char *printable = printable_code(text);

	fprintf(out, "%s%s%s", before, printable, after);
}

/* Some programs have only a profile of the verifier's work, and others have none of that. */
static bool lacks_event(const struct profiles *profiles, const struct profile *profile)
{
	int work = profiles__find_event(profiles, static_events[STATIC_VERIFIED_INSNS].info.name);

	return work > 0 ? !profile->runs : work == 0 && !profile__total(profile);
}

char *profile__heading(const struct profiles *profiles, const struct profile *profile)
{
	__free char *text = profile__title(profile);
	char buf[NUMBER_MAX];

	if (profile->unmeasured || lacks_event(profiles, profile)) {
		text__append(&text, ": ", "<not counted>");
		return text__printable(text);
	}
	if (static_event__bit(profiles->events[0].name)) {
		text__append(&text, ": ", "%s %s",
			     text__number(buf, profile__total(profile), 0, true),
			     profiles->events[0].name);
		return text__printable(text);
	}
	text__append(&text, ": ", "%s", profile__number(buf, profile__total(profile)));
	if (!profiles->exact)
		text__append(&text, " +- ", "%s",
			     profile__number(buf, variance__error(profile__variance(profile))));
	if (*profiles->events[0].unit)
		text__append(&text, " ", "%s of", profiles->events[0].unit);
	text__append(&text, " ", "%s %s (", profiles->events[0].name,
		     profile->runs ? "a run" : "in all");
	if (profiles->exact)
		text__append(&text, "", "%s, with the %llu of an empty program",
			     profiles__are_estimates(profiles) ? "estimated" : "exact",
			     profile->empty[0]);
	else
		text__append(&text, "", "%s sample%s",
			     text__number(buf, (double)profile->samples, 0, true),
			     profile->samples == 1 ? "" : "s");
	if (profile->runs)
		text__append(&text, "; ", "%s run%s",
			     text__number(buf, (double)profile->runs, 0, true),
			     profile->runs == 1 ? "" : "s");
	text__append(&text, "", ")");
	return text__printable(text);
}

static double percent_of(const struct profile_row *row, double total)
{
	return total ? 100 * row->cost.total / total : 0;
}

static void print_rows(FILE *out, const struct profiles *profiles, const struct profile *profile,
		       enum profile_key key, size_t max_rows)
{
	__cleanup(profile_rows__exit) profile_rows_t rows = {};
	bool has_calls = key != BY_LINE && !static_event__bit(profiles->events[0].name);
	const char *extra = !profiles->exact ? "+-" : has_calls ? "calls" : NULL;
	double total = profile__total(profile), rest = 0;
	char buf[NUMBER_MAX];

	profile_rows__init(&rows, profiles, profile, NULL, key);
	if (!rows.nr) {
		fprintf(out, "  no cost by %s\n", profile_keys[key]);
		return;
	}
	fprintf(out, "\n%14s", profile__is_per_run(profiles, profile) ? "per run" : "total");
	if (extra)
		fprintf(out, " %11s", extra);
	fprintf(out, " %7s %13s  %s\n", "%", "self", profile_keys[key]);
	vec__for_each(&rows, row) {
		__free char *name = profile_row__describe(row, key);
		double value = profiles->exact ? row->cost.calls :
						 variance__error(row->cost.variance);

		if ((size_t)(row - rows.items) >= max_rows) {
			rest += row->cost.total;
			continue;
		}
		fprintf(out, "%14s", profile__number(buf, row->cost.total));
		if (extra)
			fprintf(out, " %11s", value ? profile__number(buf, value) : "");
		fprintf(out, " %6.1f%% %13s", percent_of(row, total),
			profile__number(buf, row->cost.self));
		print_untrusted(out, "  ", name, "\n");
	}
	if (rows.nr > max_rows)
		fprintf(out, "%14s  in %zu more, which 'perf-bpf report' shows\n",
			profile__number(buf, rest), rows.nr - max_rows);
}

static void print_maps(FILE *out, const struct profiles *profiles, const struct profile *profile)
{
	__cleanup(map_rows__exit) map_rows_t rows = {};

	map_rows__init(&rows, profiles, profile);
	map_rows__print(out, &rows, profile);
}

void profiles__print_table(FILE *out, const struct profiles *profiles, enum profile_key key,
			   size_t max_rows)
{
	vec__for_each(&profiles->all, profile) {
		__free char *heading = profile__heading(profiles, profile);

		fprintf(out, "%s%s\n", profile == profiles->all.items ? "" : "\n", heading);
		if (!profile->unmeasured && !lacks_event(profiles, profile))
			print_rows(out, profiles, profile, key, max_rows);
		if (key == BY_MAP)
			print_maps(out, profiles, profile);
	}
	if (profiles->coverage.nr && key == BY_LINE) {
		fputc('\n', out);
		coverage__print_table(out, profiles, false);
	}
}

static json_t *text_or_null(const char *text)
{
	return *text ? json__text(text) : json_null();
}

json_t *profile_row__json(const struct profiles *profiles, const struct profile *profile,
			  const struct frame *frame, enum profile_key key)
{
	bool placed = frame->line && !frame->gone && (key != BY_LINE || frame->kind == FRAME_LINE);

	/* clang-format off */
	return json_pack("{so so so so so* ss so so so so}",
			 "prog-name", json__text(profile->prog),
			 "scenario", text_or_null(profile->scenario),
			 "event", json__text(profiles->events[0].name), "unit", json__text(profiles->events[0].unit),
			 "estimated", profiles__are_estimates(profiles) ? json_true() : NULL,
			 "by", profile_keys[key], "name", json__text(frame->name),
			 "function", text_or_null(frame->func), "file", text_or_null(frame->file),
			 "line", placed ? json_integer(frame->line) : json_null());
	/* clang-format on */
}

void json__set_figure(json_t *row, const char *key, double value)
{
	json_object_set_new(row, key, json__rounded(value, 6));
}

static void print_json_rows(FILE *out, const struct profiles *profiles,
			    const struct profile *profile, enum profile_key key)
{
	__cleanup(profile_rows__exit) profile_rows_t rows = {};
	__cleanup(map_rows__exit) map_rows_t maps = {};
	double total = profile__total(profile);

	profile_rows__init(&rows, profiles, profile, NULL, key);
	if (key == BY_MAP)
		map_rows__init(&maps, profiles, profile);
	vec__for_each(&rows, row) {
		json_t *json = profile_row__json(profiles, profile, row->frame, key);
		const struct row_cost *cost = &row->cost;

		json__set_figure(json, profile__is_per_run(profiles, profile) ? "per-run" : "total",
				 cost->total);
		json__set_figure(json, "self", cost->self);
		json_object_set_new(json, "percent", json__rounded(percent_of(row, total), 2));
		if (cost->calls)
			json__set_figure(json, "calls", cost->calls);
		if (cost->variance)
			json__set_figure(json, "error", variance__error(cost->variance));
		if (profiles->exact)
			json_object_set_new(json, "empty", json__u64(profile->empty[0]));
		map_rows__add_to_json(&maps, profile, row->frame->name, json);
		json__write(out, json, false);
	}
}

void profiles__print_json(FILE *out, const struct profiles *profiles, enum profile_key key)
{
	vec__for_each(&profiles->all, profile) {
		struct frame whole = { FRAME_PROG, "<not counted>", "", .file = "" };
		json_t *json;

		if (!profile->unmeasured) {
			print_json_rows(out, profiles, profile, key);
			continue;
		}
		json = profile_row__json(profiles, profile, &whole, key);
		json_object_set_new(json, "per-run", json_null());
		json__write(out, json, false);
	}
}
