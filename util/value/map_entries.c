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

static int report_repeat(const struct map_entries *entries, u32 first_line, u32 line,
			 const char *hint)
{
	__free char *tail = hint ? xasprintf(HINT "%s", hint) : xstrdup("");

	log__at(NULL);
	if (!line)
		return pr_err(-EINVAL, "%s: a key is given twice%s", entries->source, tail);
	return pr_err(-EINVAL, "'%s', %s %u repeats the key of %s %u%s", entries->source,
		      entries->unit, line, entries->unit, first_line, tail);
}

static struct map_entries *copy_in_order(struct map_entries *entries)
{
	__free u32 *order = xcalloc(entries->nr, sizeof(u32));
	struct map_entries *copy = xcalloc(1, sizeof(*copy));

	for (size_t i = 0; i < entries->nr; i++)
		order[i] = i;
	qsort_r(order, entries->nr, sizeof(u32), by_key, entries);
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
	__cleanup(map_entries__free_p) struct map_entries *all = NULL;
	bool has_cpus = false;

	if (!entries->key_size || !entries->nr)
		return 0;
	all = copy_in_order(entries);
	entries->nr = 0;
	for (size_t i = 0, at = 0; i < all->nr; i++) {
		struct entry_origin origin = all->origins[i];

		if (!i || compare_keys(all, i - 1, i)) {
			at = map_entries__add(entries, origin);
			memcpy(map_entries__key(entries, at), map_entries__key(all, i),
			       all->key_size);
		} else if (all->origins[i - 1].cpu == origin.cpu) {
			return report_repeat(entries, all->origins[i - 1].line, origin.line, hint);
		}
		if (origin.cpu == ALL_CPUS || origin.cpu == cpu)
			memcpy(map_entries__value(entries, at), map_entries__value(all, i),
			       all->value_size);
		has_cpus |= origin.cpu != ALL_CPUS;
	}
	if (has_cpus)
		entries->by_cpu = take_ptr(all);
	return 0;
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
