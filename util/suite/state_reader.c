// SPDX-License-Identifier: GPL-2.0-only
#include "suite/state_reader.h"

#include "base/hash.h"
#include "kernel/map.h"

int state_reader__lack(struct state_reader *reader, const char *what, const struct nearest *nearest)
{
	if (!reader->optional)
		return objects__lack(reader->objects, what, nearest);
	doubts__add(reader->doubts, DOUBT_STATE,
		    "the suite names the %s '%.200s', which is not there any more", what,
		    nearest->word);
	return 0;
}

enum filling {
	FILL_NEVER, /* its values are file descriptors, which mean nothing in a file */
	FILL_ONCE,
	FILL_AGAIN,
};

static enum filling filling_of(enum bpf_map_type type)
{
	if (map_type__is_array(type) || map_type__is_hash(type))
		return FILL_AGAIN;
	switch (type) {
	case BPF_MAP_TYPE_LPM_TRIE:
	case BPF_MAP_TYPE_QUEUE:
	case BPF_MAP_TYPE_STACK:
		return FILL_AGAIN;
	case BPF_MAP_TYPE_PROG_ARRAY:
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
	case BPF_MAP_TYPE_DEVMAP:
	case BPF_MAP_TYPE_DEVMAP_HASH:
	case BPF_MAP_TYPE_CPUMAP:
	case BPF_MAP_TYPE_BLOOM_FILTER:
		return FILL_ONCE;
	default:
		return FILL_NEVER;
	}
}

static void override_size(const struct node *mapping, const char *name, u32 *size)
{
	node__for_each(node__get(mapping, "map-size"), sizes) {
		const struct node *node = node__get(sizes, name);
		u64 number;

		if (node && node->text && !text__to_u64(node->text, 0, &number))
			*size = MIN(number, UINT32_MAX);
	}
}

/* The largest size that the map has in any scenario that gets this state. */
static u32 room_of(const struct state_reader *reader, const struct bpf_map *map)
{
	const char *name = bpf_map__name(map);
	u32 room = bpf_map__max_entries(map);

	override_size(reader->layers[LAYER_TOP], name, &room);
	override_size(reader->layers[LAYER_OWN], name, &room);
	for (size_t i = 0; reader->scenarios && i < reader->scenarios->items.nr; i++) {
		u32 own = room;

		override_size(reader->scenarios->items.items[i].value, name, &own);
		room = MAX(room, own);
	}
	override_size(reader->layers[LAYER_OPTIONS], name, &room);
	return room;
}

struct map_shape state_reader__shape_of(const struct state_reader *reader,
					const struct object *object, const struct bpf_map *map)
{
	const struct btf *btf = bpf_object__btf(object->bpf);

	return (struct map_shape){
		.name = bpf_map__name(map),
		.type = bpf_map__type(map),
		.key = { btf, btf ? bpf_map__btf_key_type_id(map) : 0, bpf_map__key_size(map),
			 "the key", reader->doubts, reader->optional },
		.value = { btf, btf ? bpf_map__btf_value_type_id(map) : 0, bpf_map__value_size(map),
			   "the value", reader->doubts, reader->optional },
		.cpu = reader->cpu,
		.room = room_of(reader, map),
	};
}

static u64 checksum_of(const struct btf_target *target, const u8 *bytes)
{
	struct btf_place whole = btf_target__whole(target);

	return btf_target__checksum(target, &whole, bytes);
}

/* The order of entries depends on the layout of their keys, so it counts only without keys. */
static u64 checksum_of_entries(const struct map_shape *shape, const struct map_entries *entries)
{
	__free u64 *of_refs = xcalloc(entries->refs.nr, sizeof(u64));
	u64 sum = 0, value = 0;

	for (size_t i = 0; i < entries->refs.nr; i++) {
		const struct map_ref *ref = &entries->refs.items[i];

		if (ref->entries)
			of_refs[i] = checksum_of_entries(shape->inner, ref->entries);
		else if (ref->name)
			of_refs[i] = hash__text(ref->name);
	}
	for (size_t i = 0; i < entries->nr; i++) {
		const struct map_ref *ref = map_entries__ref(entries, i);
		const u8 *bytes = map_entries__value(entries, i);
		u64 key = i;

		if (entries->key_size)
			key = checksum_of(&shape->key, map_entries__key(entries, i));
		if (ref)
			value = of_refs[ref - entries->refs.items];
		else if (!i || memcmp(bytes, bytes - entries->value_size, entries->value_size) != 0)
			value = checksum_of(&shape->value, bytes);
		sum += hash__pair(key + 1, value);
	}
	return sum;
}

/* An optional name that is not there is dropped, which leaves its slots empty. */
static int check_refs(struct state_reader *reader, struct map_entries *entries, bool are_progs)
{
	for (size_t i = 0; entries->refs.nr && i < entries->nr; i++) {
		struct map_ref *ref = map_entries__ref(entries, i);
		struct nearest nearest = { .word = ref->name };

		if (!ref->name ||
		    (are_progs ? !!objects__find_prog(reader->objects, ref->name, &nearest) :
				 !!objects__find_map(reader->objects, ref->name, &nearest, NULL)))
			continue;
		log__at(entries->source, entries->origins[i].line);
		if (state_reader__lack(reader, are_progs ? "program" : "map", &nearest))
			return -ENOENT;
		free(take_ptr(ref->name));
	}
	return 0;
}

static int check_fillable(const struct bpf_map *map)
{
	if (filling_of(bpf_map__type(map)) != FILL_NEVER)
		return 0;
	return pr_err(-EINVAL, "%s is a map of type %s, which cannot be filled", bpf_map__name(map),
		      libbpf_bpf_map_type_str(bpf_map__type(map)) ?: "unknown");
}

static int read_map(struct state_reader *reader, const char *name, struct node *value)
{
	struct nearest nearest = { .word = name };
	const struct object *object;
	struct bpf_map *map = objects__find_map(reader->objects, name, &nearest, &object);
	struct bpf_map *inner = map ? bpf_map__inner_map(map) : NULL;
	__cleanup(map_entries__free_p) struct map_entries *entries = NULL;
	struct map_shape shape, inner_shape;
	int err;

	if (!map)
		return state_reader__lack(reader, "map", &nearest);
	if (!bpf_object__find_map_by_name(object->bpf, name))
		return pr_err(-EINVAL,
			      "%s is only the pattern for inner maps" HINT
			      "fill the outer map, as in [{key: 0, entries: FILE}]",
			      name);
	shape = state_reader__shape_of(reader, object, map);
	if (inner) {
		inner_shape = state_reader__shape_of(reader, object, inner);
		shape.inner = &inner_shape;
	}
	err = first_of(check_fillable(map), inner ? check_fillable(inner) : 0,
		       map_file__read(&shape, value, &entries),
		       check_refs(reader, entries, !inner));
	if (err)
		return err;
	entries->fixed = filling_of(shape.type) == FILL_ONCE;
	reader->summary.bytes += map_entries__size(entries);
	if (entries->nr)
		state_tally__count(&reader->summary.entries, entries->nr, name,
				   checksum_of_entries(&shape, entries));
	*vec__push(&reader->state->maps) = take_ptr(entries);
	return 0;
}

/* The kernel's name for a section starts with a part of the object's, as in xdp_filt.rodata. */
static int read_map_or_section(struct state_reader *reader, const char *name, struct node *value)
{
	const char *section = strchr(name, '.');

	vec__for_each(&reader->objects->all, object) {
		if (section && bpf_object__find_map_by_name(object->bpf, section))
			return state_reader__read_section(reader, object, section, value);
	}
	return read_map(reader, name, value);
}

static int read_size(struct state_reader *reader, const char *name, struct node *value)
{
	struct nearest nearest = { .word = name };
	u64 size;

	if (!objects__find_map(reader->objects, name, &nearest, NULL))
		return state_reader__lack(reader, "map", &nearest);
	if (node__to_u64(value, "the size of a map", UINT32_MAX, &size))
		return -EINVAL;
	*vec__push(&reader->state->sizes) = (struct map_size){ xstrdup(name), size };
	state_tally__count(&reader->summary.sizes, 1, name, size);
	return 0;
}

/* The key has a mapping, or a list of them. */
static int read_each(struct state_reader *reader, const struct node *parent, const char *key,
		     int (*read)(struct state_reader *reader, const char *name, struct node *value))
{
	int err = 0;

	node__for_each(node__get(parent, key), mapping) {
		err = err ?: node__expect(mapping, NODE_MAPPING, key);
		for (size_t i = 0; i < mapping->items.nr && !err; i++) {
			const struct node_item *item = &mapping->items.items[i];

			log__at_node(item->key);
			err = read(reader, item->key->text, item->value);
			if (!err && reader->summary.bytes > MAP_ENTRIES_MAX_DATA)
				err = pr_err(-EFBIG, "this is too much state: the limit is %lu MiB",
					     MAP_ENTRIES_MAX_DATA / MIB);
		}
	}
	return err;
}

int state_reader__read(struct state_reader *reader, const struct node *mapping)
{
	/* Variables come after the sections that they are in, and so have the last word. */
	return first_of(read_each(reader, mapping, "map-size", read_size),
			read_each(reader, mapping, "map", read_map_or_section),
			read_each(reader, mapping, "set", state_reader__read_variable));
}

static int check_size(const struct map_entries *entries, struct layers layers,
		      const struct objects *objects)
{
	const struct bpf_map *map = objects__find_map(objects, entries->map, NULL, NULL);
	int err = map_entries__check_room(entries, entries->nr, layers__max_entries(&layers, map));

	vec__for_each(&entries->refs, ref) {
		if (ref->entries && !err)
			err = check_size(ref->entries, layers, objects);
	}
	return err;
}

int layers__check(struct layers layers, const struct objects *objects)
{
	int err = 0;

	layers__for_each(&layers, maps, entries)
		err = err ?: check_size(*entries, layers, objects);
	return err;
}
