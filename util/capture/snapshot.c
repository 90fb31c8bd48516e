// SPDX-License-Identifier: GPL-2.0-only
#include "capture/snapshot.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fnmatch.h>

#include "base/btf.h"
#include "base/log.h"
#include "base/text.h"
#include "kernel/prog.h"
#include "os/loop.h"
#include "os/progress.h"

/* So many slots take seconds to read. */
#define MANY_SLOTS 4000000

void snapshot__doubt(struct snapshot *snapshot, const char *fmt, ...)
{
	char text[2 * PATH_MAX];

	text__format_args(text, fmt);
	pr_warn("%s", text);
	*vec__push(&snapshot->doubts) = xstrdup(text);
}

static const struct btf *get_btf(struct snapshot *snapshot, u32 id)
{
	if (!hashmap__has(&snapshot->btf_by_id, id))
		*hashmap__push(&snapshot->btf_by_id, &snapshot->btfs, id) = btf__from_kernel(id);
	return snapshot->btfs.items[hashmap__find(&snapshot->btf_by_id, id)];
}

const char *snapshot__prog_name(const struct snapshot *snapshot, u32 id)
{
	char **name = hashmap__item(&snapshot->prog_by_id, &snapshot->progs, id);

	return name ? *name : NULL;
}

const struct saved_map *snapshot__map(const struct snapshot *snapshot, u32 id)
{
	const struct saved_map *map = hashmap__item(&snapshot->map_by_id, &snapshot->maps, id);

	return map && map->copied ? map : NULL;
}

/* Returns NULL if the map has gone. A new one has no name yet. */
static struct saved_map *get_map(struct snapshot *snapshot, u32 id)
{
	struct saved_map *map = hashmap__item(&snapshot->map_by_id, &snapshot->maps, id);
	struct bpf_map_info info;
	__close int fd = -1;

	if (map)
		return map;
	fd = map__open(id, &info);
	if (fd < 0) {
		snapshot__doubt(snapshot, "map %u is not saved: %m", id);
		return NULL;
	}
	map = hashmap__push(&snapshot->map_by_id, &snapshot->maps, id);
	map->info = info;
	return map;
}

/* The definition comes first, since a map that was pinned may have the types of an older build. */
static struct value_type choose_type(struct snapshot *snapshot, const struct saved_map *map,
				     u32 defined, u32 own, u32 size)
{
	if (defined && btf__resolve_size(map->btf, defined) == size)
		return (struct value_type){ map->btf, defined, size };
	return (struct value_type){ get_btf(snapshot, map->info.btf_id), own, size };
}

static void choose_types(struct snapshot *snapshot, struct saved_map *map)
{
	const struct bpf_map_info *info = &map->info;

	map->key = choose_type(snapshot, map, map->definition.key_type, info->btf_key_type_id,
			       info->key_size);
	map->value = choose_type(snapshot, map, map->definition.value_type, info->btf_value_type_id,
				 info->value_size);
}

/* Nothing that a run writes to these changes the next run. */
static bool is_output(const struct bpf_map_info *info)
{
	return map__is_event_buffer(info) || info->type == BPF_MAP_TYPE_STACK_TRACE;
}

static enum map_role role_of(const struct saved_map *map)
{
	const struct btf *btf = map->value.btf;
	const struct btf_type *value = btf ? btf__type_by_id(btf, map->value.id) : NULL;

	if (value && btf_is_datasec(value))
		return streq(btf__name_of(btf, map->value.id), ".kconfig") ? MAP_IGNORED :
									     MAP_VARIABLES;
	/* String literals, which come with the object file. */
	return !map->definition.name && strstr(map->name, ".rodata.") ? MAP_IGNORED : MAP_NAMED;
}

static bool is_name_taken(const struct snapshot *snapshot, const struct saved_map *map)
{
	return vec__any(&snapshot->maps, other,
			other != map && other->role == MAP_NAMED && streq(other->name, map->name));
}

static void name_map(struct snapshot *snapshot, struct saved_map *map, u32 btf_id)
{
	const struct bpf_map_info *info = &map->info;
	int nr_found;

	free(map->name);
	map->definition = (struct map_definition){};
	map->btf = get_btf(snapshot, btf_id);
	nr_found = map_definition__find(map->btf, btf_id, info, &map->definition);
	map->name = xstrdup(nr_found == 1 ? map->definition.name : info->name);
	choose_types(snapshot, map);
	map->role = role_of(map);
	if (map->role != MAP_NAMED || (nr_found < 2 && *map->name && !is_name_taken(snapshot, map)))
		return;
	text__append(&map->name, "-", "%u", info->id);
	if (!is_output(info))
		snapshot__doubt(
			snapshot,
			"the kernel's name for map %u does not tell which of the programs' maps it is; replace %s in the suite by its real name",
			info->id, map->name);
}

static char *name_in_object(u32 id)
{
	__cleanup(prog__free_p) struct prog *prog = NULL;
	struct prog_func func;
	char *name = NULL;

	if (prog__new(id, &prog))
		return NULL;
	if (!prog__find_func(prog, NULL, &func))
		name = prog__func_name(prog->btf_id, func.type_id);
	return name ?: xstrdup(prog->subject->name);
}

/* It may have gone since it was seen in a program array. */
static void add_prog(struct snapshot *snapshot, u32 id)
{
	struct bpf_prog_info info = {};
	struct used_maps used;
	__close int fd = -1;

	if (hashmap__has(&snapshot->prog_by_id, id))
		return;
	*hashmap__push(&snapshot->prog_by_id, &snapshot->progs, id) = name_in_object(id);
	fd = prog__open(id);
	if (fd < 0 || prog__info(fd, &info)) {
		snapshot__doubt(snapshot, "the maps of program %u are not saved, since it has gone",
				id);
		return;
	}
	used = prog__used_maps(fd);
	for (u32 i = 0; i < used.nr; i++) {
		struct saved_map *map = get_map(snapshot, used.ids[i]);

		if (map && (!map->name || map->role == MAP_INNER))
			name_map(snapshot, map, info.btf_id);
	}
}

static void add_inner_map(struct snapshot *snapshot, const struct saved_map *outer, u32 id)
{
	struct saved_map *map = get_map(snapshot, id);

	if (!map || map->name)
		return;
	map->role = MAP_INNER;
	map->outer_id = outer->info.id;
	map->name = xasprintf("%s.%u", outer->name, id);
	map->btf = outer->btf;
	if (outer->definition.inner)
		map->definition = map_definition__read(outer->btf, outer->definition.inner);
	choose_types(snapshot, map);
}

static bool is_empty_queue(int fd, const struct bpf_map_info *info)
{
	__free void *value = xcalloc(1, info->value_size);

	return (info->type == BPF_MAP_TYPE_QUEUE || info->type == BPF_MAP_TYPE_STACK) &&
	       bpf_map_lookup_elem(fd, NULL, value) == -ENOENT;
}

/* Other tools show the kernel's name, which is cut short. */
static bool matches(const struct saved_map *map, const char *pattern)
{
	return !fnmatch(pattern, map->name, 0) || !fnmatch(pattern, map->info.name, 0);
}

static bool is_skipped(const struct snapshot *snapshot, const struct saved_map *map)
{
	return vec__any(snapshot->skipped, pattern, matches(map, *pattern));
}

/* With a mistake in a pattern, the files would hold what the user means to keep out of them. */
static int check_pattern(const struct snapshot *snapshot, const char *pattern)
{
	__free char *names = NULL;

	vec__for_each(&snapshot->maps, map) {
		if (matches(map, pattern))
			return 0;
		if (map->role == MAP_NAMED || map->role == MAP_VARIABLES)
			text__append(&names, ", ", "%s", map->name);
	}
	return pr_err(-ENOENT, "--skip-map '%s' matches no map" HINT "the programs have %s",
		      pattern, names ?: "none");
}

/* Whether a map of this type holds data, or the ids of programs, maps or devices. */
static bool can_be_read(const struct bpf_map_info *info)
{
	return map_type__is_array(info->type) || map_type__is_hash(info->type) ||
	       map__holds_maps(info) || info->type == BPF_MAP_TYPE_LPM_TRIE ||
	       info->type == BPF_MAP_TYPE_PROG_ARRAY || info->type == BPF_MAP_TYPE_DEVMAP ||
	       info->type == BPF_MAP_TYPE_DEVMAP_HASH;
}

static void spool_entries(FILE *spool, struct saved_map *map, const struct map_copy *copy)
{
	struct entry_layout layout = entry_layout__of(&map->info);
	size_t size = layout.stride * layout.nr_values;
	bool is_array = map_type__is_array(map->info.type);

	for (size_t i = 0; i < copy->nr; i++) {
		if (is_array && bytes__are_zero(copy->values + i * size, size))
			continue;
		fwrite_unlocked(copy->keys + i * layout.key_size, 1, layout.key_size, spool);
		fwrite_unlocked(copy->values + i * size, 1, size, spool);
		map->nr++;
	}
}

static int copy_entries(struct snapshot *snapshot, struct saved_map *map, int fd)
{
	__cleanup(map_reader__exit) struct map_reader reader = { fd, &map->info, .in_use = true };
	__cleanup(progress__exit) struct progress progress = {};
	__cleanup(map_copy__exit) struct map_copy copy = {};
	struct watcher *watcher = &progress.watcher;
	char number[NUMBER_MAX];
	int err = 0;

	/* There is no progress line in a log. */
	if (map->info.max_entries >= MANY_SLOTS)
		pr_note("copying %s, which has %s slots; --skip-map %s would leave it out",
			map->name, text__number(number, map->info.max_entries, 0, true), map->name);
	progress__init(&progress);
	map->offset = ftello(snapshot->spool);
	for (; !err; copy.nr = 0) {
		double fraction;

		err = map_reader__next(&reader, &copy);
		spool_entries(snapshot->spool, map, &copy);
		fraction = (double)reader.slots_done / MAX(map->info.max_entries, 1);
		err = err ?: watcher->progress(watcher, map->name, MIN(fraction, 1));
	}
	return err == -ENOENT ? 0 : err;
}

static int copy_map(struct snapshot *snapshot, struct saved_map *map)
{
	const struct bpf_map_info *info = &map->info;
	__close int fd = bpf_map_get_fd_by_id(info->id);
	int err;

	if (!can_be_read(info)) {
		if (!is_output(info) && !is_empty_queue(fd, info))
			snapshot__doubt(
				snapshot, "%s is a map of type %s, whose contents cannot be saved",
				map->name, libbpf_bpf_map_type_str(info->type) ?: "unknown");
		return 0;
	}
	if (is_skipped(snapshot, map)) {
		snapshot__doubt(snapshot, "the map %s is not saved, because of --skip-map",
				map->name);
		return 0;
	}
	err = fd < 0 ? fd : copy_entries(snapshot, map, fd);
	map->copied = !err;
	if (signals__pending())
		return pr_err(-EINTR, "interrupted before the first packet, so nothing is saved");
	if (err)
		snapshot__doubt(snapshot, "the map %s is not saved: %s", map->name, strerror(-err));
	return directory__check(snapshot->directory, snapshot->spool);
}

int snapshot__for_each_entry(const struct snapshot *snapshot, const struct saved_map *map,
			     entry_visit_t visit, void *ctx)
{
	struct entry_layout layout = entry_layout__of(&map->info);
	size_t size = layout.key_size + layout.stride * layout.nr_values;
	size_t room = MAX(BUFSIZ * 8 / size, 1);
	__free u8 *entries = xcalloc(room, size);
	int err = 0;

	for (u64 done = 0; !err && done < map->nr; done += room) {
		size_t len = MIN(room, map->nr - done) * size;

		if (pread(fileno(snapshot->spool), entries, len, map->offset + done * size) !=
		    (ssize_t)len)
			return pr_err(-EIO, "cannot read back the map %s: %m", map->name);
		for (const u8 *key = entries; !err && key < entries + len; key += size)
			err = visit(map, key, key + layout.key_size, ctx);
	}
	return err;
}

static int follow_id(const struct saved_map *map, const u8 *key __maybe_unused, const u8 *value,
		     void *ctx)
{
	u32 id;

	memcpy(&id, value, sizeof(id));
	if (map__holds_maps(&map->info))
		add_inner_map(ctx, map, id);
	else
		add_prog(ctx, id);
	return 0;
}

static bool leads_further(const struct saved_map *map)
{
	return map->info.type == BPF_MAP_TYPE_PROG_ARRAY || map__holds_maps(&map->info);
}

int snapshot__find(struct snapshot *snapshot, struct directory *directory, u32 prog_id)
{
	int err = 0;

	snapshot->directory = directory;
	snapshot->spool = directory__scratch(directory);
	if (!snapshot->spool)
		return -EIO;
	add_prog(snapshot, prog_id);
	if (!snapshot->progs.items[0])
		return pr_err(-ENOENT, "program %u has been unloaded", prog_id);

	/* The list grows, and moves, as we go. */
	for (size_t i = 0; !err && i < snapshot->maps.nr; i++) {
		struct saved_map map;

		if (!leads_further(&snapshot->maps.items[i]))
			continue;
		err = copy_map(snapshot, &snapshot->maps.items[i]);
		map = snapshot->maps.items[i];
		err = err ?: snapshot__for_each_entry(snapshot, &map, follow_id, snapshot);
	}
	vec__for_each(snapshot->skipped, pattern)
		err = err ?: check_pattern(snapshot, *pattern);
	return err;
}

int snapshot__copy(struct snapshot *snapshot)
{
	int err = 0;

	vec__for_each(&snapshot->maps, map) {
		if (!err && map->role != MAP_IGNORED && !leads_further(map))
			err = copy_map(snapshot, map);
	}
	return err;
}

void snapshot__exit(struct snapshot *snapshot)
{
	vec__for_each(&snapshot->maps, map)
		free(map->name);
	vec__free_all(&snapshot->btfs, btf__free);
	vec__free_all(&snapshot->doubts, free);
	vec__free_all(&snapshot->progs, free);
	vec__free(&snapshot->maps);
	hashmap__exit(&snapshot->prog_by_id);
	hashmap__exit(&snapshot->map_by_id);
	hashmap__exit(&snapshot->btf_by_id);
	if (snapshot->spool)
		fclose(take_ptr(snapshot->spool));
}
