// SPDX-License-Identifier: GPL-2.0-only
#include "profile/diff.h"

#include "base/log.h"
#include "format/markup.h"
#include "profile/copy.h"
#include "profile/print.h"

#define UNTESTED_SHOWN 20

/* Gives each old frame its position among the new ones, where it is added if it has no partner. */
static void translate_frames(struct frames *new, const struct frames *old, u32 *partner, bool exact)
{
	__cleanup(frames__exit) struct frames names = {};
	__free u32 *named = xcalloc(new->all.nr + old->all.nr + 1, sizeof(*named));

	/* A function is the same one if it starts on another line. */
	vec__for_each(&new->all, frame) {
		struct frame name = { .kind = frame->kind, .name = frame->name };

		named[frames__intern(&names, name)] = frame - new->all.items + 1;
	}
	for (size_t i = 0; i < old->all.nr; i++) {
		struct frame frame = old->all.items[i];
		struct frame name = { .kind = frame.kind, .name = frame.name };

		/* A line that has no sample may well be there still. */
		frame.gone = frame.kind == FRAME_LINE && exact;
		if (frame.kind != FRAME_LINE)
			partner[i] = named[frames__intern(&names, name)] - 1;
		if (partner[i] == STACK_NONE)
			partner[i] = frames__intern(new, frame);
	}
}

static void find_untested(struct profile_diff *diff, const struct profiles *new, const bool *known)
{
	__cleanup(frames__exit) struct frames settled = {};

	/* One line may be in several programs and functions, and it is enough that it ran in one. */
	for (int listing = false; listing <= true; listing++) {
		vec__for_each(&new->coverage, coverage) {
			vec__for_each(&coverage->lines, line) {
				struct frame place = *profiles__frame(new, line->frame);
				size_t before = settled.all.nr;

				place.func = NULL;
				if (!listing && !line->ran && !known[line->frame])
					continue;
				if (frames__intern(&settled, place) == before && listing)
					*vec__push(&diff->untested) = line->frame;
			}
		}
	}
}

/* The line of a call that was inlined may have none in any object. */
static bool lacks_text(const struct frames *frames)
{
	long balance = 0;

	vec__for_each(&frames->all, frame) {
		if (frame->kind == FRAME_LINE)
			balance += *frame->name ? -1 : 1;
	}
	return balance > 0;
}

const char *profile_diff__init(struct profile_diff *diff, const struct profiles *old,
			       const struct profiles *new)
{
	__cleanup(line_match__exit) struct line_match match = {};

	*diff = (struct profile_diff){};
	if (!new->nr_events)
		return "the new results have no profile";
	if (!old->nr_events)
		return "the old results have no profile";

	for (int i = 0; i < new->nr_events && old->exact == new->exact; i++) {
		if (profiles__find_event(old, new->events[i].name) >= 0)
			profiles__add_event(&diff->new, new->events[i].name, new->events[i].unit);
	}
	if (!diff->new.nr_events)
		return "the two profiles are of different events, or only one is exact";

	diff->new.exact = new->exact;
	vec__for_each(&new->frames.all, frame)
		frames__intern(&diff->new.frames, *frame);
	line_match__init(&match, &old->frames, &new->frames, new->exact);
	translate_frames(&diff->new.frames, &old->frames, match.partner, new->exact);
	diff->lacks_text = lacks_text(&old->frames) || lacks_text(&new->frames);
	if (!diff->lacks_text)
		find_untested(diff, new, match.known);
	vec__for_each(&new->all, profile) {
		const struct profile *was = profiles__find(old, profile->scenario, profile->prog);

		if (!was || was->unmeasured || profile->unmeasured || !was->runs != !profile->runs)
			continue;
		*vec__push(&diff->new.all) = profile__copy(&diff->new, new, profile, NULL);
		*vec__push(&diff->old) = profile__copy(&diff->new, old, was, match.partner);
	}
	diff->partner = take_ptr(match.partner);
	return diff->old.nr ? NULL : "no program has been profiled in the same way in both";
}

void profile_diff__exit(struct profile_diff *diff)
{
	vec__exit_all(&diff->old, profile__exit);
	vec__free(&diff->untested);
	free(take_ptr(diff->partner));
	profiles__exit(&diff->new);
}

void profile_diff__warn_of_unpaired(const struct profile_diff *diff, const struct profiles *old,
				    const struct profiles *new)
{
	for (int side = 0; side < 2 && diff->old.nr; side++) {
		vec__for_each(&(side ? new : old)->all, profile) {
			__free char *title = profile__title(profile);

			if (!profiles__find(&diff->new, profile->scenario, profile->prog))
				pr_warn("%s is left out: it has not been profiled in the same way in both",
					title);
		}
	}
}

static void print_code(FILE *out, const char *text, bool in_table)
{
	__free char *printable = printable_code(text);

	markdown__code(out, printable, in_table);
}

static const char *signed_number(char buf[NUMBER_MAX + 1], double value)
{
	*buf = '+';
	profile__number(buf + (value >= 0), value);
	return buf;
}

static void print_heading(FILE *out, const struct profiles *profiles, const struct profile *old,
			  const struct profile *new, enum diff_style style)
{
	char from[NUMBER_MAX], to[NUMBER_MAX], change[NUMBER_MAX + 1];
	__free char *text = profile__title(new);

	text__append(&text, ": ", "%s went from %s to %s%s%s %s (%s", profiles->events[0].name,
		     profile__number(from, profile__total(old)),
		     profile__number(to, profile__total(new)), *profiles->events[0].unit ? " " : "",
		     profiles->events[0].unit,
		     profile__is_per_run(profiles, new) ? "a run" : "in all",
		     signed_number(change, profile__total(new) - profile__total(old)));
	if (!profiles->exact) {
		double variance = profile__variance(old) + profile__variance(new);

		text__append(&text, " +- ", "%s",
			     profile__number(change, variance__error(variance)));
	}
	text__append(&text, "", "%s)", profiles__are_estimates(profiles) ? ", estimated" : "");
	if (new->empty[0])
		text__append(&text, ", ", "with the %llu of an empty program", new->empty[0]);
	if (style == DIFF_MARKDOWN)
		print_code(out, text, false);
	else
		print_untrusted(out, "", text, "");
	fputc('\n', out);
}

static void print_json_row(FILE *out, const struct profiles *profiles, const struct profile *new,
			   const struct profile_row *row, enum profile_key key)
{
	json_t *json = profile_row__json(profiles, new, row->frame, key);

	json__set_figure(json, "old", row->old.total);
	json__set_figure(json, "new", row->cost.total);
	json__set_figure(json, "change", row->cost.total - row->old.total);
	if (!profiles->exact)
		json__set_figure(json, "error",
				 variance__error(row->cost.variance + row->old.variance));
	json__write(out, json, false);
}

static void print_row(FILE *out, const char *prog, const struct profile_row *row,
		      enum profile_key key, enum diff_style style)
{
	char old[NUMBER_MAX], new[NUMBER_MAX], change[NUMBER_MAX + 1], error[NUMBER_MAX];
	double variance = row->cost.variance + row->old.variance;
	__free char *name = profile_row__describe(row, key);
	__free char *delta = xstrdup(signed_number(change, row->cost.total - row->old.total));

	if (row->frame->kind == FRAME_LINE && *row->frame->func && !streq(row->frame->func, prog))
		text__append(&name, "  ", "(in %s)", row->frame->func);
	if (variance)
		text__append(&delta, " +- ", "%s",
			     profile__number(error, variance__error(variance)));
	fprintf(out, style == DIFF_MARKDOWN ? "| %s | %s | %s | " : "%14s %13s %17s  ",
		profile__number(old, row->old.total), profile__number(new, row->cost.total), delta);
	if (style == DIFF_MARKDOWN) {
		print_code(out, name, true);
		fputs(" |\n", out);
	} else {
		print_untrusted(out, "", name, "\n");
	}
}

void profile_diff__print(FILE *out, const struct profile_diff *diff, const struct profile *profile,
			 enum profile_key key, size_t max_rows, enum diff_style style)
{
	const struct profile *old = &diff->old.items[profile - diff->new.all.items];
	__cleanup(profile_rows__exit) profile_rows_t rows = {};
	const char *by;

	key = diff->lacks_text && key == BY_LINE ? BY_FUNCTION : key;
	by = profile_keys[key];
	profile_rows__init(&rows, &diff->new, profile, old, key);
	if (style == DIFF_JSON) {
		vec__for_each(&rows, row)
			print_json_row(out, &diff->new, profile, row, key);
		return;
	}
	print_heading(out, &diff->new, old, profile, style);
	if (!rows.nr)
		fprintf(out, "\nNo %s has changed in cost.\n", by);
	else if (style == DIFF_MARKDOWN)
		fprintf(out, "\n| old | new | change | %s |\n|--:|--:|--:|---|\n", by);
	else
		fprintf(out, "\n%14s %13s %17s  %s\n", "old", "new", "change", by);
	for (size_t i = 0; i < MIN(rows.nr, max_rows); i++)
		print_row(out, profile->prog, &rows.items[i], key, style);
	if (rows.nr > max_rows)
		fprintf(out, "\n%zu more have changed; 'perf-bpf diff --by %s' shows all.\n",
			rows.nr - max_rows, by);
}

void profile_diff__explain(FILE *out, const struct profile_diff *diff,
			   const struct profile *profile, int event, size_t max_rows,
			   enum diff_style style)
{
	/* A comparison of this pair and this event alone. */
	__cleanup(profile_diff__exit) struct profile_diff pair = { .lacks_text = diff->lacks_text };
	const struct profile *old = &diff->old.items[profile - diff->new.all.items];
	const struct profile_event *only = &diff->new.events[event];

	profiles__init(&pair.new, only->name, only->unit, diff->new.exact);
	*vec__push(&pair.new.all) = profile__copy(&pair.new, &diff->new, profile, NULL);
	*vec__push(&pair.old) = profile__copy(&pair.new, &diff->new, old, NULL);
	profile_diff__print(out, &pair, pair.new.all.items, BY_LINE, max_rows, style);
}

void profile_diff__print_untested(FILE *out, const struct profile_diff *diff, enum diff_style style)
{
	if (diff->lacks_text && style == DIFF_JSON)
		pr_warn(NOTE_LACKS_TEXT);
	else if (diff->lacks_text)
		fputs("\nNote: " NOTE_LACKS_TEXT ".\n", out);
	if (diff->untested.nr && style != DIFF_JSON)
		fputs("\nNo scenario ran these new or changed lines, so their cost is not known:\n\n",
		      out);
	for (size_t i = 0; i < diff->untested.nr; i++) {
		const struct frame *frame = profiles__frame(&diff->new, diff->untested.items[i]);
		__free char *name = profile_row__describe(&(struct profile_row){ .frame = frame },
							  BY_LINE);

		if (style == DIFF_JSON) {
			pr_warn("no scenario ran this new or changed line: %s", name);
		} else if (i == UNTESTED_SHOWN) {
			fprintf(out, "\nAnd %zu more; 'perf-bpf report --coverage' lists them.\n",
				diff->untested.nr - i);
			break;
		} else if (style == DIFF_MARKDOWN) {
			fputs("- ", out);
			print_code(out, name, false);
			fputc('\n', out);
		} else {
			print_untrusted(out, "  ", name, "\n");
		}
	}
}
