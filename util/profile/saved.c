// SPDX-License-Identifier: GPL-2.0-only
#include "profile/saved.h"

#include "base/log.h"
#include "base/text.h"

#define NUMBER_TOP 1e18
#define NOTES_MAX  1000

/* A profile of one event is written as it always was. */
#define ONE_EVENT_VERSION 1

static json_t *notes_to_json(const notes_t *notes)
{
	return json__array(i, MIN(notes->nr, NOTES_MAX), json__text(notes->items[i]));
}

static json_t *frame_to_json(const struct frame *frame)
{
	return json_pack("{ss so so* so* so*}", "kind", frame_kind_names[frame->kind], "name",
			 json__text(frame->name), "function",
			 *frame->func ? json__text(frame->func) : NULL, "file",
			 *frame->file ? json__text(frame->file) : NULL, "line",
			 frame->line ? json_integer(frame->line) : NULL);
}

/* The long lists have a string of numbers for each item, which takes one line of the file. */
static json_t *stacks_to_json(const struct profiles *profiles, const struct stacks *stacks)
{
	json_t *list = json_array();

	vec__for_each(&stacks->nodes, node) {
		__free char *text = xasprintf("%d %u %llu", (int)node->parent, node->frame,
					      node->self);

		if (profiles->exact)
			text__append(&text, " ", "%llu", node->calls);
		else
			text__append(&text, " ", "%.6g", node->variance);
		for (int i = 1; i < profiles->nr_events; i++)
			text__append(&text, " ", "%llu", node->values[i]);
		json_array_append_new(list, json_string(text));
	}
	return list;
}

/* Both return NULL if there is only one event. */
static json_t *further_empty_to_json(const struct profiles *profiles, const struct profile *profile)
{
	if (profiles->nr_events == 1)
		return NULL;
	return json__array(i, profiles->nr_events - 1, json__u64(profile->empty[i + 1]));
}

static json_t *further_events_to_json(const struct profiles *profiles)
{
	json_t *list = profiles->nr_events > 1 ? json_array() : NULL;

	for (int i = 1; i < profiles->nr_events; i++)
		json_array_append_new(list, json_pack("{so so}", "event",
						      json__text(profiles->events[i].name), "unit",
						      json__text(profiles->events[i].unit)));
	return list;
}

static json_t *profile_to_json(const struct profiles *profiles, const struct profile *profile)
{
	/* clang-format off */
	return json_pack("{so so so so so so* so* sb so so so}",
			 "prog-name", json__text(profile->prog),
			 "scenario", json__text(profile->scenario),
			 "runs", json__u64(profile->runs), "samples", json__u64(profile->samples),
			 "empty", json__u64(profile->empty[0]),
			 "further-empty", further_empty_to_json(profiles, profile),
			 "maps", map_usages__to_json(&profile->maps),
			 "counted", !profile->unmeasured,
			 "notes", notes_to_json(&profile->notes),
			 "stacks", stacks_to_json(profiles, &profile->stacks),
			 "cgroups", stacks_to_json(profiles, &profile->cgroups));
	/* clang-format on */
}

static json_t *coverage_to_json(const struct coverage *coverage)
{
	json_t *lines =
		json__array_of(&coverage->lines, line,
			       json_sprintf("%u %u %u", line->frame, line->insns, line->ran));

	return json_pack("{so sI sI so}", "prog-name", json__text(coverage->prog), "insns",
			 (json_int_t)coverage->insns, "ran", (json_int_t)coverage->ran, "lines",
			 lines);
}

json_t *profiles__to_json(const struct profiles *profiles)
{
	json_t *frames, *all, *coverage;

	if (!profiles->nr_events)
		return NULL;
	frames = json__array_of(&profiles->frames.all, frame, frame_to_json(frame));
	all = json__array_of(&profiles->all, profile, profile_to_json(profiles, profile));
	coverage = json__array_of(&profiles->coverage, one, coverage_to_json(one));
	/* clang-format off */
	return json_pack("{si so so so* sb so so so so}",
			 "version", profiles->nr_events > 1 ? PROFILE_VERSION : ONE_EVENT_VERSION,
			 "event", json__text(profiles->events[0].name),
			 "unit", json__text(profiles->events[0].unit),
			 "further-events", further_events_to_json(profiles),
			 "exact", profiles->exact, "notes", notes_to_json(&profiles->notes),
			 "frames", frames, "programs", all, "coverage", coverage);
	/* clang-format on */
}

/* The readers below return whether all is in order. */

static bool read_numbers(const json_t *json, double *numbers, int nr)
{
	const char *text = json_string_value(json);

	for (int i = 0; text && i < nr; i++) {
		char *end;

		numbers[i] = strtod(text, &end);
		if (end == text || !(numbers[i] >= (i ? 0 : -1)) ||
		    numbers[i] > NUMBER_TOP * (i == 3 ? NUMBER_TOP : 1))
			return false;
		text = end;
	}
	return text && !*text;
}

static bool read_notes(notes_t *notes, const json_t *list)
{
	for (size_t i = 0; i < MIN(json_array_size(list), NOTES_MAX); i++)
		notes__add(notes, "%s", json__text_at(list, i));
	return json_is_array(list);
}

static bool read_frame(struct profiles *profiles, const json_t *json)
{
	size_t position = profiles->frames.all.nr;
	struct frame frame = {};
	json_int_t line = 0;
	const char *kind;

	if (json_unpack((json_t *)json, "{ss ss s?s s?s s?I}", "kind", &kind, "name", &frame.name,
			"function", &frame.func, "file", &frame.file, "line", &line))
		return false;
	while (frame.kind < NR_FRAME_KINDS && !streq(kind, frame_kind_names[frame.kind]))
		frame.kind++;
	frame.line = line;
	return frame.kind < NR_FRAME_KINDS && line >= 0 && line <= INT_MAX &&
	       frames__intern(&profiles->frames, frame) == position;
}

static bool read_stacks(const struct profiles *profiles, struct stacks *stacks, const json_t *list)
{
	__free u32 *depths = xcalloc(json_array_size(list) + 1, sizeof(*depths));

	for (size_t i = 0; i < json_array_size(list); i++) {
		struct stack_node *node;
		double numbers[3 + STACK_EVENTS_MAX] = {};
		u32 parent;

		if (!read_numbers(json_array_get(list, i), numbers, 3 + profiles->nr_events) ||
		    numbers[0] >= (double)i || numbers[1] >= (double)profiles->frames.all.nr)
			return false;
		parent = numbers[0] < 0 ? STACK_NONE : (u32)numbers[0];
		depths[i] = parent == STACK_NONE ? 1 : depths[parent] + 1;
		if (depths[i] > PROFILE_MAX_DEPTH ||
		    stacks__find_or_add(stacks, parent, (u32)numbers[1]) != i)
			return false;
		node = &stacks->nodes.items[i];
		node->self = (u64)numbers[2];
		for (int event = 1; event < profiles->nr_events; event++)
			node->values[event] = (u64)numbers[3 + event];
		if (profiles->exact)
			node->calls = (u64)MIN(numbers[3], NUMBER_TOP);
		else
			node->variance = numbers[3];
	}
	return json_is_array(list);
}

static bool read_profile(struct profiles *profiles, const json_t *json)
{
	json_int_t runs, samples, empty;
	const char *prog, *scenario;
	struct profile *profile;
	int counted;

	if (json_unpack((json_t *)json, "{ss ss sI sI sI sb}", "prog-name", &prog, "scenario",
			&scenario, "runs", &runs, "samples", &samples, "empty", &empty, "counted",
			&counted) ||
	    runs < 0 || samples < 0 || empty < 0)
		return false;
	profile = profiles__add(profiles, scenario, prog);
	profile->runs = runs;
	profile->samples = samples;
	profile->empty[0] = empty;
	for (int i = 1; i < profiles->nr_events; i++)
		profile->empty[i] = json__u64_at(json_object_get(json, "further-empty"), i - 1);
	profile->unmeasured = !counted;
	map_usages__add_json(&profile->maps, json_object_get(json, "maps"));
	return read_notes(&profile->notes, json_object_get(json, "notes")) &&
	       read_stacks(profiles, &profile->stacks, json_object_get(json, "stacks")) &&
	       read_stacks(profiles, &profile->cgroups, json_object_get(json, "cgroups"));
}

static bool read_coverage(struct profiles *profiles, const json_t *json)
{
	struct coverage *coverage;
	json_int_t insns, ran;
	const char *prog;
	json_t *lines;

	if (json_unpack((json_t *)json, "{ss sI sI so}", "prog-name", &prog, "insns", &insns, "ran",
			&ran, "lines", &lines) ||
	    ran < 0 || ran > insns || insns > INT_MAX)
		return false;
	coverage = vec__push(&profiles->coverage);
	*coverage = (struct coverage){ xstrdup(prog), insns, .ran = ran };
	json__for_each(lines, line) {
		double numbers[3];

		if (!read_numbers(line, numbers, 3) || numbers[0] < 0 ||
		    numbers[0] >= (double)profiles->frames.all.nr || numbers[1] > (double)insns ||
		    numbers[2] > numbers[1])
			return false;
		*vec__push(&coverage->lines) =
			(struct line_coverage){ (u32)numbers[0], (u32)numbers[1], (u32)numbers[2] };
	}
	return json_is_array(lines);
}

static bool read_event(struct profiles *profiles, const json_t *json)
{
	const char *event, *unit;

	if (json_unpack((json_t *)json, "{ss ss}", "event", &event, "unit", &unit) ||
	    profiles->nr_events == STACK_EVENTS_MAX || profiles__find_event(profiles, event) >= 0)
		return false;
	profiles__add_event(profiles, event, unit);
	return true;
}

static bool read_events(struct profiles *profiles, const json_t *json)
{
	bool valid = json_is_boolean(json_object_get(json, "exact")) && read_event(profiles, json);

	profiles->exact = json_is_true(json_object_get(json, "exact"));
	json__for_each(json_object_get(json, "further-events"), further)
		valid = valid && read_event(profiles, further);
	return valid;
}

int profiles__from_json(struct profiles *profiles, const json_t *json, const char *path)
{
	static const struct {
		const char *key;
		bool (*read)(struct profiles *profiles, const json_t *json);
	} lists[] = {
		{ "frames", read_frame },
		{ "programs", read_profile },
		{ "coverage", read_coverage },
	};
	json_int_t version = json_integer_value(json_object_get(json, "version"));

	if (!json)
		return 0;
	if (version > PROFILE_VERSION)
		return pr_err(
			-EINVAL,
			"the profile in '%s' has version %lld, and this perf-bpf reads version %d" HINT
			"use a newer perf-bpf, or make the file again with this one",
			path, version, PROFILE_VERSION);
	profiles__exit(profiles);
	if (version < ONE_EVENT_VERSION || !read_events(profiles, json))
		return pr_err(-EINVAL, "the profile in '%s' is damaged" HINT "make it again", path);
	read_notes(&profiles->notes, json_object_get(json, "notes"));
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		const json_t *list = json_object_get(json, lists[i].key);
		size_t at = 0;

		while (at < json_array_size(list) &&
		       lists[i].read(profiles, json_array_get(list, at)))
			at++;
		if (!json_is_array(list) || at < json_array_size(list))
			return pr_err(-EINVAL,
				      "the profile in '%s' is damaged, at item %zu of \"%s\"" HINT
				      "make it again",
				      path, at, lists[i].key);
	}
	return 0;
}
