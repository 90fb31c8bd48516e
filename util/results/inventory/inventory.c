// SPDX-License-Identifier: GPL-2.0-only
#include "results/inventory/inventory.h"

#include "base/text.h"
#include "format/markup.h"

#define HEADING	  "What else has changed"
#define MAX_LINES 30

static bool has_strings_at(json_t *json, int depth)
{
	if (!depth)
		return json_is_string(json);
	json__for_each_member(json, key, value) {
		if (!has_strings_at(value, depth - 1))
			return false;
	}
	return json_is_object(json);
}

bool inventory__is_valid(json_t *inventory)
{
	return has_strings_at(inventory, 3);
}

static const char *text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static void add(differences_t *differences, struct difference difference)
{
	if (!difference.old || !difference.new || !streq(difference.old, difference.new))
		*vec__push(differences) = difference;
}

static void compare_properties(differences_t *differences, const char *kind, const char *name,
			       json_t *old, json_t *new)
{
	json__for_each_member(new, key, value)
		add(differences, (struct difference){ kind, name, key, text_at(old, key),
						      json_string_value(value) });
	json__for_each_member(old, key, value) {
		if (!text_at(new, key))
			add(differences, (struct difference){ kind, name, key,
							      .old = json_string_value(value) });
	}
}

static void compare_maps(differences_t *differences, json_t *old, json_t *new)
{
	json__for_each_member(new, name, map) {
		if (json_object_get(old, name)) {
			compare_properties(differences, INVENTORY_MAP, name,
					   json_object_get(old, name), map);
			continue;
		}
		add(differences,
		    (struct difference){ INVENTORY_MAP, name, .new = text_at(map, "type") ?: "" });
		if (text_at(map, "memory"))
			add(differences, (struct difference){ INVENTORY_MAP, name, "memory",
							      .new = text_at(map, "memory") });
	}
	json__for_each_member(old, name, map) {
		if (!json_object_get(new, name))
			add(differences, (struct difference){ INVENTORY_MAP, name,
							      .old = text_at(map, "type") ?: "" });
	}
}

void differences__find(differences_t *differences, json_t *old, json_t *new,
		       const str_list_t *progs)
{
	if (!old || !new)
		return;
	/* A program that has come or gone has a row in the table. */
	json__for_each_member(json_object_get(new, INVENTORY_PROG), name, prog) {
		json_t *before = json_object_get(json_object_get(old, INVENTORY_PROG), name);

		if (before && (!progs->nr || vec__has_text(progs, name)))
			compare_properties(differences, INVENTORY_PROG, name, before, prog);
	}
	compare_maps(differences, json_object_get(old, INVENTORY_MAP),
		     json_object_get(new, INVENTORY_MAP));
}

char *difference__describe(const struct difference *difference)
{
	__free char *text = xasprintf("%s %s", difference->kind, difference->name);

	if (difference->property)
		text__append(&text, ": ", "%s", difference->property);
	if (difference->old && difference->new)
		text__append(&text, ": ", "%s -> %s", difference->old, difference->new);
	else if (difference->new)
		text__append(&text, " ", "is new (%s)", difference->new);
	else
		text__append(&text, " ", "is gone (was %s)", difference->old);
	return text__printable(text);
}

void differences__print(FILE *out, const differences_t *differences, bool markdown)
{
	const char *lead = markdown ? "- " : "  ";

	if (differences->nr)
		fputs(markdown ? "\n#### " HEADING "\n\n" : "\n" HEADING ":\n", out);
	for (size_t i = 0; i < MIN(differences->nr, MAX_LINES); i++) {
		__free char *text = difference__describe(&differences->items[i]);

		fputs(lead, out);
		if (markdown)
			markdown__code(out, text, false);
		else
			fputs(text, out);
		fputc('\n', out);
	}
	if (differences->nr > MAX_LINES)
		fprintf(out, "%sand %zu more, which 'perf-bpf diff -j' shows\n", lead,
			differences->nr - MAX_LINES);
}

void differences__print_json(FILE *out, const differences_t *differences)
{
	vec__for_each(differences, at)
		json__write(out,
			    json_pack("{ss ss ss? ss? ss?}", "changed", at->kind, "name", at->name,
				      "property", at->property, "was", at->old, "is", at->new),
			    false);
}
