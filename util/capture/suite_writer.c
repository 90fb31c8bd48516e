// SPDX-License-Identifier: GPL-2.0-only
#include "capture/suite_writer.h"

#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "os/progress.h"

/*
 * The kernel allows only letters, digits, '_' and '.' in the names of programs, maps and variables,
 * so they are safe in file names and in YAML.
 */
#define MAP_FILE_FMT "%s.map"

#define LOOPBACK_IFINDEX 1

struct map_writer {
	struct snapshot *snapshot;
	FILE *out;
	struct progress progress;
	u64 nr_written;
	bool has_bytes; /* in place of a typed value */
};

static bool has_file(const struct saved_map *map)
{
	return map->copied && map->nr && map->role != MAP_VARIABLES;
}

static void doubt_layout(struct snapshot *snapshot, const char *name)
{
	snapshot__doubt(
		snapshot,
		"no one member explains a union in %s, so it is saved as bytes, which do not follow a new layout",
		name);
}

static void doubt_kernel_objects(struct snapshot *snapshot, const struct value_type *type,
				 const char *name)
{
	if (value_type__has_kernel_objects(type))
		snapshot__doubt(snapshot,
				"the timers, lists or kernel pointers in %s cannot be saved", name);
}

static void print_key(struct map_writer *writer, const struct saved_map *map, const u8 *key,
		      int cpu)
{
	writer->has_bytes |= !value_text__print(writer->out, &map->key, key);
	if (cpu >= 0)
		fprintf(writer->out, " @ %d", cpu);
	fputs(" = ", writer->out);
}

static void print_entry(struct map_writer *writer, const struct saved_map *map, const u8 *key,
			int cpu, const u8 *value)
{
	print_key(writer, map, key, cpu);
	writer->has_bytes |= !value_text__print(writer->out, &map->value, value);
	fputc('\n', writer->out);
}

static int print_data(const struct saved_map *map, const u8 *key, const u8 *values, void *ctx)
{
	struct entry_layout layout = entry_layout__of(&map->info);
	struct map_writer *writer = ctx;
	bool alike = true;

	for (int cpu = 1; alike && cpu < layout.nr_values; cpu++)
		alike = !memcmp(values, values + cpu * layout.stride, map->value.size);
	if (alike)
		print_entry(writer, map, key, -1, values);
	for (int cpu = 0; !alike && cpu < layout.nr_values; cpu++) {
		if (!bytes__are_zero(values + cpu * layout.stride, map->value.size))
			print_entry(writer, map, key, cpu, values + cpu * layout.stride);
	}
	return 0;
}

static u32 read_id(const u8 *value)
{
	u32 id;

	memcpy(&id, value, sizeof(id));
	return id;
}

static int print_prog(const struct saved_map *map, const u8 *key, const u8 *value, void *ctx)
{
	struct map_writer *writer = ctx;
	const char *name = snapshot__prog_name(writer->snapshot, read_id(value));

	if (!name || !*name) {
		snapshot__doubt(writer->snapshot,
				"program %u in slot %u of %s has %s, and is left out",
				read_id(value), read_id(key), map->name, name ? "no name" : "gone");
		return 0;
	}
	print_key(writer, map, key, -1);
	fprintf(writer->out, "%s\n", name);
	return 0;
}

/* If the inner map could not be read, there is a doubt already. */
static int print_inner_map(const struct saved_map *map, const u8 *key, const u8 *value, void *ctx)
{
	struct map_writer *writer = ctx;
	const struct saved_map *inner = snapshot__map(writer->snapshot, read_id(value));

	print_key(writer, map, key, -1);
	if (inner && inner->role == MAP_NAMED)
		fprintf(writer->out, "%s\n", inner->name);
	else if (inner && has_file(inner))
		fprintf(writer->out, "{entries: " MAP_FILE_FMT "}\n", inner->name);
	else
		fputs("{entries: []}\n", writer->out);
	return 0;
}

/* A test run ends before the packet is sent, so any device will do that is sure to exist. */
static int print_device(const struct saved_map *map, const u8 *key, const u8 *value, void *ctx)
{
	struct map_writer *writer = ctx;

	print_key(writer, map, key, -1);
	fprintf(writer->out, "%d # the loopback device, in place of device %u\n", LOOPBACK_IFINDEX,
		read_id(value));
	return 0;
}

static entry_visit_t printer_of(const struct saved_map *map)
{
	if (map->info.type == BPF_MAP_TYPE_PROG_ARRAY)
		return print_prog;
	if (map->info.type == BPF_MAP_TYPE_DEVMAP || map->info.type == BPF_MAP_TYPE_DEVMAP_HASH)
		return print_device;
	return map__holds_maps(&map->info) ? print_inner_map : print_data;
}

/* A signal does not end this, since the user has waited for the packets. */
static int write_entry(const struct saved_map *map, const u8 *key, const u8 *values, void *ctx)
{
	struct map_writer *writer = ctx;
	struct watcher *watcher = &writer->progress.watcher;

	watcher->progress(watcher, map->name, (double)writer->nr_written++ / map->nr);
	return printer_of(map)(map, key, values, writer);
}

static int write_map_file(struct suite_writer *suite, const struct saved_map *map)
{
	struct snapshot *snapshot = suite->snapshot;
	__free char *name = xasprintf(MAP_FILE_FMT, map->name);
	struct map_writer writer = { snapshot,
				     .out = directory__create(snapshot->directory, name) };
	int err;

	if (!writer.out)
		return -EIO;
	doubt_kernel_objects(snapshot, &map->value, map->name);
	progress__init(&writer.progress);
	err = snapshot__for_each_entry(snapshot, map, write_entry, &writer);
	progress__exit(&writer.progress);
	if (writer.has_bytes)
		doubt_layout(snapshot, map->name);
	suite->nr_maps++;
	suite->nr_entries += map->nr;
	return directory__finish(snapshot->directory, writer.out) ?: err;
}

/* The programs of a chain may come from several objects, each with variables of its own. */
struct variables_writer {
	struct suite_writer *suite;
	FILE *out;
	struct keymap values; /* the hashes of those that are written, by their names */
};

/* A plain constant is part of the code, and has to change with it. */
static bool is_constant(const struct btf *btf, u32 id)
{
	bool is_const = false, is_volatile = false;

	for (;;) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (!btf_is_mod(type) && !btf_is_typedef(type) && !btf_is_array(type))
			return is_const && !is_volatile;
		is_const |= btf_is_const(type);
		is_volatile |= btf_is_volatile(type);
		id = btf_is_array(type) ? btf_array(type)->type : type->type;
	}
}

static void print_variable(struct variables_writer *writer, const char *name,
			   const struct value_type *type, const u8 *bytes)
{
	u32 hash = (u32)hash__add(HASH_START, bytes, type->size) >> 1;
	u32 known = keymap__find(&writer->values, TEXT_KEY(name));
	struct snapshot *snapshot = writer->suite->snapshot;

	if (known != HASHMAP_NONE) {
		if (known != hash)
			snapshot__doubt(
				snapshot,
				"the programs have several variables named %s, and only the first is saved",
				name);
		return;
	}
	keymap__add(&writer->values, TEXT_KEY(name), hash);
	doubt_kernel_objects(snapshot, type, name);
	fprintf(writer->out, "%s  %s: ", writer->suite->nr_variables++ ? "" : "\nset:\n", name);
	if (!value_text__print(writer->out, type, bytes))
		doubt_layout(snapshot, name);
	fputc('\n', writer->out);
}

static int print_section(const struct saved_map *map, const u8 *key __maybe_unused, const u8 *data,
			 void *ctx)
{
	const struct btf *btf = map->value.btf;
	const struct btf_type *section = btf__type_by_id(btf, map->value.id);

	for (int i = 0; i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *place = &btf_var_secinfos(section)[i];
		const struct btf_type *var = btf__type_by_id(btf, place->type);
		struct value_type type = { btf, var->type, btf__resolve_size(btf, var->type) };

		if (type.size && type.size <= place->size && !is_constant(btf, var->type))
			print_variable(ctx, btf__name_by_offset(btf, var->name_off), &type,
				       data + place->offset);
	}
	return 0;
}

static int print_variables(struct suite_writer *suite, FILE *out)
{
	struct variables_writer writer = { .suite = suite, .out = out };
	int err = 0;

	vec__for_each(&suite->snapshot->maps, map) {
		__free u8 *zeroes = NULL;

		if (err || map->role != MAP_VARIABLES || !map->copied)
			continue;
		zeroes = map->nr ? NULL : xcalloc(1, map->value.size);
		err = zeroes ? print_section(map, NULL, zeroes, &writer) :
			       snapshot__for_each_entry(suite->snapshot, map, print_section,
							&writer);
	}
	keymap__exit(&writer.values);
	return err;
}

/* Any other size is left to the object file, so that a change to it there is measured. */
static bool was_sized_by_loader(const struct saved_map *map)
{
	return map->role == MAP_NAMED && map->definition.name &&
	       map->definition.max_entries != map->info.max_entries &&
	       map->info.type != BPF_MAP_TYPE_PERF_EVENT_ARRAY;
}

/* A replay makes all inner maps from one pattern. Returns the size that it needs, if that is another. */
static u32 inner_size(const struct snapshot *snapshot, const struct saved_map *outer)
{
	u32 largest = 0, defined = 0;

	vec__for_each(&snapshot->maps, map) {
		if (map->role == MAP_INNER && map->outer_id == outer->info.id) {
			largest = MAX(largest, map->info.max_entries);
			defined = map->definition.max_entries;
		}
	}
	return largest == defined ? 0 : largest;
}

static void print_maps(const struct snapshot *snapshot, FILE *out)
{
	const char *heading = "\nmap-size:\n";

	vec__for_each(&snapshot->maps, map) {
		u32 size = map->definition.inner ? inner_size(snapshot, map) : 0;

		if (size)
			fprintf(out, "%s  %s.inner: %u\n", take(heading, ""), map->name, size);
		if (was_sized_by_loader(map))
			fprintf(out, "%s  %s: %u\n", take(heading, ""), map->name,
				map->info.max_entries);
	}
	heading = "\nmap:\n";
	vec__for_each(&snapshot->maps, map) {
		if (map->role == MAP_NAMED && has_file(map))
			fprintf(out, "%s  %s: " MAP_FILE_FMT "\n", take(heading, ""), map->name,
				map->name);
	}
}

static void print_doubts(const struct snapshot *snapshot, FILE *out)
{
	if (snapshot->doubts.nr)
		fputs("\n# These go into the results. Delete one if you know that it does not matter.\n"
		      "doubts:\n",
		      out);
	vec__for_each(&snapshot->doubts, doubt) {
		__free char *text = text__printable(*doubt);

		fputs("  - '", out);
		for (const char *at = text; *at; at++)
			fprintf(out, *at == '\'' ? "'%c" : "%c", *at);
		fputs("'\n", out);
	}
}

static void print_heading(const struct suite_writer *suite, FILE *out)
{
	const struct snapshot *snapshot = suite->snapshot;
	const char *name = snapshot->progs.items[0];
	time_t now = time(NULL);
	char date[32];

	strftime(date, sizeof(date), "%F %R UTC", gmtime(&now));
	fprintf(out, "# Captured by perf-bpf on %s. The programs are:", date);
	vec__for_each(&snapshot->progs, prog)
		fprintf(out, "\n#   %s", *prog ?: "(gone)");
	fprintf(out, "\nversion: 1\noptional: true\nclock: %llu\n", suite->clock);
	if (suite->cpu)
		fprintf(out, "cpu: %u\n", suite->cpu);
	fputs("max-increase: instructions=1%\n", out);

	fputs("\nscenarios:\n  captured:\n", out);
	if (name && *name)
		fprintf(out, "    prog: %s\n", name);
	if (suite->packets)
		fprintf(out, "    pcap: %s\n", suite->packets);
	fputs("    cold: true\n", out);
}

int suite_writer__write(struct suite_writer *writer)
{
	struct snapshot *snapshot = writer->snapshot;
	FILE *out;
	int err = 0;

	vec__for_each(&snapshot->maps, map) {
		if (!err && has_file(map))
			err = write_map_file(writer, map);
	}
	out = err ? NULL : directory__create(snapshot->directory, SUITE_FILE);
	if (!out)
		return -EIO;
	print_heading(writer, out);
	print_maps(snapshot, out);
	err = print_variables(writer, out);
	print_doubts(snapshot, out);
	return directory__finish(snapshot->directory, out) ?: err;
}
