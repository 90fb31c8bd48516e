// SPDX-License-Identifier: GPL-2.0-only
#include "value/map_entries.h"

#include "base/log.h"

static size_t entry_size(const struct map_entries *entries)
{
	return (size_t)entries->key_size + entries->value_size + sizeof(struct entry_origin);
}

size_t map_entries__size(const struct map_entries *entries)
{
	size_t size = entries->nr * entry_size(entries);

	vec__for_each(&entries->refs, ref)
		size += ref->entries ? map_entries__size(ref->entries) : 0;
	return size;
}

static void resize(struct map_entries *entries, size_t cap)
{
	entries->cap = cap;
	entries->keys = xreallocarray(entries->keys, cap, entries->key_size ?: 1);
	entries->values = xreallocarray(entries->values, cap, entries->value_size ?: 1);
	entries->origins = xreallocarray(entries->origins, cap, sizeof(*entries->origins));
}

int map_entries__reserve(struct map_entries *entries, u64 more)
{
	size_t most = MAP_ENTRIES_MAX_DATA / entry_size(entries);

	if (entries->nr + more > most)
		return pr_err(-EFBIG, "the entries of %s are too much data: the limit is %lu MiB",
			      entries->map, MAP_ENTRIES_MAX_DATA / MIB);
	if (entries->nr + more > entries->cap)
		resize(entries, MIN(MAX(entries->nr + more, 2 * entries->cap), most));
	return 0;
}

int map_entries__check_room(const struct map_entries *entries, u64 nr, u32 room)
{
	if (nr <= room)
		return 0;
	return pr_err(-EINVAL,
		      "'%s' has %llu entries for %s, more than the %u entries that it holds" HINT
		      "give it room with --map-size %s=N, or with map-size in a suite",
		      entries->source, nr, entries->map, room, entries->map);
}

size_t map_entries__add(struct map_entries *entries, struct entry_origin origin)
{
	memset(map_entries__key(entries, entries->nr), 0, entries->key_size);
	memset(map_entries__value(entries, entries->nr), 0, entries->value_size);
	entries->origins[entries->nr] = origin;
	return entries->nr++;
}

static int compare_keys(const struct map_entries *entries, u32 a, u32 b)
{
	return memcmp(map_entries__key(entries, a), map_entries__key(entries, b),
		      entries->key_size);
}

static int by_key(const void *a, const void *b, void *ctx)
{
	const struct map_entries *entries = ctx;
	u32 x = *(const u32 *)a, y = *(const u32 *)b;

	return first_of(compare_keys(entries, x, y),
			compare(entries->origins[x].cpu, entries->origins[y].cpu), compare(x, y));
}

static int report_repeat(const struct map_entries *entries, u32 first, u32 second, const char *hint)
{
	__free char *tail = hint ? xasprintf(HINT "%s", hint) : xstrdup("");

	log__at(NULL);
	if (!entries->origins[second].line)
		return pr_err(-EINVAL, "%s: a key is given twice%s", entries->source, tail);
	return pr_err(-EINVAL, "'%s', %s %u repeats the key of %s %u%s", entries->source,
		      entries->unit, entries->origins[second].line, entries->unit,
		      entries->origins[first].line, tail);
}

/* Returns NULL if no entry is for one CPU alone. */
static struct map_entries *copy_by_cpu(const struct map_entries *entries, const u32 *order)
{
	struct map_entries *copy;
	bool any = false;

	for (size_t i = 0; i < entries->nr; i++)
		any |= entries->origins[i].cpu != ALL_CPUS;
	if (!any)
		return NULL;
	copy = xcalloc(1, sizeof(*copy));
	copy->key_size = entries->key_size;
	copy->value_size = entries->value_size;
	resize(copy, entries->nr);
	for (size_t i = 0; i < entries->nr; i++) {
		map_entries__add(copy, entries->origins[order[i]]);
		memcpy(map_entries__key(copy, i), map_entries__key(entries, order[i]),
		       copy->key_size);
		memcpy(map_entries__value(copy, i), map_entries__value(entries, order[i]),
		       copy->value_size);
	}
	return copy;
}

int map_entries__finish(struct map_entries *entries, int cpu, const char *hint)
{
	const struct map_entries old = *entries;
	__free u32 *order = xcalloc(old.nr, sizeof(u32));
	int err = 0;

	if (!old.key_size || !old.nr)
		return 0;
	for (size_t i = 0; i < old.nr; i++)
		order[i] = i;
	qsort_r(order, old.nr, sizeof(u32), by_key, entries);
	entries->by_cpu = copy_by_cpu(entries, order);

	entries->keys = entries->values = NULL;
	entries->origins = NULL;
	entries->nr = 0;
	resize(entries, old.nr);
	for (size_t i = 0, at = 0; i < old.nr && !err; i++) {
		const struct entry_origin *origin = &old.origins[order[i]];

		if (!i || compare_keys(&old, order[i - 1], order[i])) {
			at = map_entries__add(entries, *origin);
			memcpy(map_entries__key(entries, at), map_entries__key(&old, order[i]),
			       old.key_size);
		} else if (old.origins[order[i - 1]].cpu == origin->cpu) {
			err = report_repeat(&old, order[i - 1], order[i], hint);
		}
		if (origin->cpu == ALL_CPUS || origin->cpu == cpu)
			memcpy(map_entries__value(entries, at), map_entries__value(&old, order[i]),
			       old.value_size);
	}
	free(old.keys);
	free(old.values);
	free(old.origins);
	return err;
}

void map_entries__free(struct map_entries *entries)
{
	if (!entries)
		return;
	vec__for_each(&entries->refs, ref) {
		free(ref->name);
		map_entries__free(ref->entries);
	}
	vec__free(&entries->refs);
	map_entries__free(entries->by_cpu);
	free(entries->map);
	free(entries->source);
	free(entries->unit);
	free(entries->keys);
	free(entries->values);
	free(entries->origins);
	free(entries);
}
