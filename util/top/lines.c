// SPDX-License-Identifier: GPL-2.0-only
#include "top/lines.h"

#include "profile/print.h"

static void stop_on_error(struct lines_page *lines, int err)
{
	lines->sampling = !err;
	if (err)
		sampler__close(&lines->sampler);
}

void lines_page__open(struct lines_page *lines, struct subject *subject)
{
	struct sampler_config config = { .selectors = &lines->selectors, .open_ended = true };
	__free char *id = xasprintf("%u", subject->id);

	lines->subject = subject__get(subject);
	messages__receive(&lines->messages);
	log__forget();
	stop_on_error(lines, first_of(selectors__add(&lines->selectors, SELECT_ID, id),
				      sampler__open(&lines->sampler, &config),
				      sampler__start(&lines->sampler)));
}

void lines_page__poll(struct lines_page *lines)
{
	if (!lines->sampling)
		return;
	messages__receive(&lines->messages);
	stop_on_error(lines, sampler__poll(&lines->sampler));
}

void lines_page__read(struct lines_page *lines)
{
	if (!lines->sampling)
		return;
	messages__receive(&lines->messages);
	stop_on_error(lines, sampler__flush(&lines->sampler, false));
	if (!lines->sampling)
		return;
	profiles__exit(&lines->profiles);
	sampler__summarize(&lines->sampler, &lines->profiles);
}

void lines_page__close(struct lines_page *lines)
{
	sampler__close(&lines->sampler);
	selectors__exit(&lines->selectors);
	profiles__exit(&lines->profiles);
	messages__exit(&lines->messages);
	subject__put(lines->subject);
	memset(lines, 0, sizeof(*lines));
}

static void draw_notes(struct page *page, const notes_t *notes)
{
	vec__for_each(notes, note)
		page__wrap(page, STYLE_ALERT, *note);
}

static void draw_profile(const struct profiles *profiles, const struct profile *profile,
			 enum profile_key key, struct page *page)
{
	__cleanup(profile_rows__exit) profile_rows_t rows = {};
	__free char *heading = profile__heading(profiles, profile);
	char cost[NUMBER_MAX], error[NUMBER_MAX];
	double total = profile__total(profile);

	page__printf(page, STYLE_PLAIN, "%s", heading);
	draw_notes(page, &profile->notes);
	profile_rows__init(&rows, profiles, profile, NULL, key);
	page__printf(page, STYLE_HEADING, "%9s %7s %6s  %s", profile->runs ? "per run" : "total",
		     "+-", "%", profile_keys[key]);
	vec__for_each(&rows, row) {
		__free char *raw = profile_row__describe(row, key);
		__free char *name = printable_code(raw);

		page__printf(page, STYLE_PLAIN, "%9s %7s %5.1f%%  %s",
			     profile__number(cost, row->cost.total),
			     profile__number(error, variance__error(row->cost.variance)),
			     100 * row->cost.total / total, name);
	}
}

void lines_page__draw(const struct lines_page *lines, enum profile_key key, struct page *page)
{
	page__printf(page, STYLE_STRONG, "%s (id %u): %s", lines->subject->name, lines->subject->id,
		     lines->sampling ? "sampled since this page was opened" : "cannot be sampled");
	page__messages(page, &lines->messages, false);
	draw_notes(page, &lines->profiles.notes);
	vec__for_each(&lines->profiles.all, profile)
		draw_profile(&lines->profiles, profile, key, page);
}
