// SPDX-License-Identifier: GPL-2.0-only
/* The profiles of one kernel, with their source, as the page's script reads them. */
#include "results/page/page.h"

#include "profile/coverage.h"
#include "profile/maps.h"
#include "profile/source.h"
#include "results/kernels/list.h"

struct sides {
	const struct profiles *new;
	const struct profile_diff *diff;  /* is empty if there is nothing to compare */
	int old_events[STACK_EVENTS_MAX]; /* for each new event: its position in ->diff, or -1 */
	notes_t notes;
};

static json_t *notes_to_json(const notes_t *notes)
{
	return json__array_of(notes, note, json__text(*note));
}

static json_t *event_to_json(const struct profiles *profiles, int position)
{
	const struct profile_event *event = &profiles->events[position];

	return json_pack("{so so sb sb}", "name", json__text(event->name), "unit",
			 json__text(event->unit), "estimated",
			 profiles__is_estimate(profiles, position), "static",
			 !!static_event__bit(event->name));
}

static json_t *frame_to_json(const struct frame *frame)
{
	return json_pack("{ss so so sI}", "kind", frame_kind_names[frame->kind], "name",
			 json__text(frame->name), "file", json__text(frame->file), "line",
			 (json_int_t)frame->line);
}

static json_t *values_to_json(const struct stacks *stacks, int event)
{
	if (event < 0)
		return json_null();
	return json__array_of(&stacks->nodes, node, json_real((double)node->values[event]));
}

/* A list for each member compresses much better than one for each node. */
static json_t *stacks_to_json(const struct profiles *profiles, const struct profile *profile,
			      const int *events)
{
	const struct stacks *stacks = &profile->stacks;
	json_t *parents = json__array_of(&stacks->nodes, node, json_integer((int)node->parent));
	json_t *frames = json__array_of(&stacks->nodes, node, json_integer(node->frame));
	json_t *values = json_array(), *empty = json_array(), *variances = NULL;

	for (int i = 0; i < profiles->nr_events; i++) {
		int event = events ? events[i] : i;

		json_array_append_new(values, values_to_json(stacks, event));
		json_array_append_new(empty, json__u64(event < 0 ? 0 : profile->empty[event]));
	}
	if (!profiles->exact)
		variances = json__array_of(&stacks->nodes, node, json_real(node->variance));
	return json_pack("{so so so so so so so*}", "runs", json__u64(profile->runs), "samples",
			 json__u64(profile->samples), "empty", empty, "parents", parents, "frames",
			 frames, "values", values, "variances", variances);
}

static json_t *old_stacks_to_json(const struct sides *sides, const struct profile *profile)
{
	const struct profile_diff *diff = sides->diff;
	const struct profile *paired = profiles__find(&diff->new, profile->scenario, profile->prog);

	if (!paired)
		return NULL;
	return stacks_to_json(sides->new, &diff->old.items[paired - diff->new.all.items],
			      sides->old_events);
}

static json_t *maps_to_json(const struct profiles *profiles, const struct profile *profile)
{
	__cleanup(map_rows__exit) map_rows_t rows = {};
	json_t *maps = json_object();

	map_rows__init(&rows, profiles, profile);
	vec__for_each(&rows, row) {
		json_t *figures = json_object();

		map_rows__add_to_json(&rows, profile, row->name, figures);
		json_object_set_new(maps, row->name, figures);
	}
	return maps;
}

static json_t *profile_to_json(const struct sides *sides, const struct profile *profile)
{
	/* clang-format off */
	return json_pack("{so so sb so so so so*}",
			 "prog", json__text(profile->prog),
			 "scenario", json__text(profile->scenario),
			 "counted", !profile->unmeasured,
			 "notes", notes_to_json(&profile->notes),
			 "maps", maps_to_json(sides->new, profile),
			 "now", stacks_to_json(sides->new, profile, NULL),
			 "old", old_stacks_to_json(sides, profile));
	/* clang-format on */
}

static json_t *coverage_to_json(const struct coverage *coverage)
{
	json_t *lines = json__array_of(&coverage->lines, line,
				       json_pack("[ii]", line->frame, line->ran));

	return json_pack("{so sf so}", "prog", json__text(coverage->prog), "percent",
			 coverage__percent(coverage), "lines", lines);
}

/* Returns the lines around @code, which is of one file, by number. Only a checked file is used. */
static json_t *context_to_json(const frame_list_t *code)
{
	__cleanup(source_file__exit) struct source_file source = {};
	json_t *lines = json_array();
	size_t next = 1;

	if (vec__any(code, frame, *(*frame)->name))
		source_file__find(&source, code);
	vec__for_each(code, frame) {
		size_t number = (*frame)->line;

		if (number > next + 2 * SOURCE_CONTEXT)
			next = number - SOURCE_CONTEXT;
		for (; next <= MIN(number + SOURCE_CONTEXT, source.lines.nr); next++)
			json_array_append_new(lines,
					      json_pack("[Io]", (json_int_t)next,
							json__text(source.lines.items[next - 1])));
	}
	return lines;
}

static int by_place(const void *left, const void *right)
{
	const struct frame *a = *(const struct frame *const *)left;
	const struct frame *b = *(const struct frame *const *)right;

	return first_of(strcmp(a->file, b->file), compare(a->line, b->line));
}

static json_t *files_to_json(const struct profiles *profiles)
{
	frame_list_t all = {}, code = {};
	json_t *files = json_array();

	vec__for_each(&profiles->frames.all, frame) {
		if (frame->kind == FRAME_LINE)
			*vec__push(&all) = frame;
	}
	vec__sort(&all, by_place);
	for (size_t i = 0; i < all.nr; i++) {
		const char *file = all.items[i]->file;

		*vec__push(&code) = all.items[i];
		if (i + 1 < all.nr && streq(file, all.items[i + 1]->file))
			continue;
		json_array_append_new(files,
				      json_pack("[oo]", json__text(file), context_to_json(&code)));
		vec__free(&code);
	}
	vec__free(&all);
	return files;
}

static void pair_events(struct sides *sides, const struct results *old, const struct results *new)
{
	bool same_model = streq(old->environment[ENV_MODEL] ?: "",
				new->environment[ENV_MODEL] ?: "");

	for (int i = 0; i < sides->new->nr_events; i++) {
		sides->old_events[i] = profiles__find_event(&sides->diff->new,
							    sides->new->events[i].name);
		if (same_model || !profiles__is_estimate(sides->new, i))
			continue;
		sides->old_events[i] = -1;
		notes__add(&sides->notes, "estimates of different models are not compared");
	}
}

json_t *page__kernel_to_json(const struct results *old, const struct results *new,
			     const struct comparison *comparison)
{
	const struct profiles *profiles = &new->profiles;
	struct sides sides = { .new = profiles, .diff = &(struct profile_diff){} };
	const struct frames *frames = &profiles->frames;
	json_t *json;

	vec__for_each(&profiles->notes, note)
		notes__add(&sides.notes, "%s", *note);
	if (comparison && comparison->no_profiles) {
		notes__add(&sides.notes, "%s", comparison->no_profiles);
	} else if (comparison && comparison->profiles.lacks_text) {
		notes__add(&sides.notes, NOTE_LACKS_TEXT);
	} else if (comparison && old) {
		sides.diff = &comparison->profiles;
		frames = &sides.diff->new.frames;
		pair_events(&sides, old, new);
	}
	/* clang-format off */
	json = json_pack("{so so sb so so so sI so so so so}",
		"release", json__text(results__release(new)),
		"arch", json__text(new->environment[ENV_ARCH] ?: ""),
		"exact", profiles->exact,
		"notes", notes_to_json(&sides.notes),
		"events", json__array(i, profiles->nr_events, event_to_json(profiles, (int)i)),
		"frames", json__array_of(&frames->all, frame, frame_to_json(frame)),
		"firstOldFrame", (json_int_t)profiles->frames.all.nr,
		"untested", json__array_of(&sides.diff->untested, frame, json_integer(*frame)),
		"coverage", json__array_of(&profiles->coverage, one, coverage_to_json(one)),
		"files", files_to_json(profiles),
		"profiles", json__array_of(&profiles->all, one, profile_to_json(&sides, one)));
	/* clang-format on */
	notes__exit(&sides.notes);
	return json;
}
