// SPDX-License-Identifier: GPL-2.0-only
#include "profile/map_usage.h"

#include "base/text.h"

#define MAPS_MAX   4096 /* in a list that is read */
#define SHARED_MAX 16

const struct map_usage *map_usages__find(const map_usages_t *sizes, const char *name)
{
	return vec__find(sizes, size, streq(size->name, name));
}

static void map_usage__exit(struct map_usage *size)
{
	vec__for_each(&size->shared, member)
		free((char *)*member);
	vec__free(&size->shared);
	free(size->name);
}

void map_usages__share(map_usages_t *sizes, const char *name, const char *member)
{
	struct map_usage *size = (struct map_usage *)map_usages__find(sizes, name);

	if (size && size->shared.nr < SHARED_MAX && !vec__has_text(&size->shared, member))
		*vec__push(&size->shared) = xstrdup(member);
}

void map_usages__set(map_usages_t *sizes, const struct map_usage *size)
{
	struct map_usage *place = (struct map_usage *)map_usages__find(sizes, size->name);
	char *name = xstrdup(size->name);

	if (!place)
		place = vec__push(sizes);
	map_usage__exit(place);
	*place = *size;
	place->name = name;
	place->shared = (str_list_t){};
	vec__for_each(&size->shared, member)
		map_usages__share(sizes, name, *member);
}

void map_usages__exit(map_usages_t *sizes)
{
	vec__exit_all(sizes, map_usage__exit);
}

json_t *map_usage__to_json(const struct map_usage *size)
{
	json_t *shared = NULL;

	if (size->shared.nr)
		shared = json__array_of(&size->shared, member, json__text(*member));
	return json_pack("{so so so so* so*}", "name", json__text(size->name), "bytes",
			 json__u64(size->bytes), "max-entries", json__u64(size->max_entries),
			 "entries", size->counted ? json__u64(size->entries) : NULL, "shared",
			 shared);
}

json_t *map_usages__to_json(const map_usages_t *sizes)
{
	return sizes->nr ? json__array_of(sizes, size, map_usage__to_json(size)) : NULL;
}

void map_usages__add_json(map_usages_t *sizes, const json_t *list)
{
	for (size_t i = 0; i < MIN(json_array_size(list), MAPS_MAX); i++) {
		const json_t *json = json_array_get(list, i);
		const struct map_usage size = {
			.name = (char *)json__text_of(json, "name"),
			.bytes = json_integer_value(json_object_get(json, "bytes")),
			.max_entries = json_integer_value(json_object_get(json, "max-entries")),
			.counted = json_object_get(json, "entries"),
			.entries = json_integer_value(json_object_get(json, "entries")),
		};

		map_usages__set(sizes, &size);
		json__for_each(json_object_get(json, "shared"), member)
			map_usages__share(sizes, size.name, json_string_value(member) ?: "");
	}
}
