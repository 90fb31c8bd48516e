// SPDX-License-Identifier: GPL-2.0-only
/* The part of a state reader that sets global variables. */
#include "suite/state_reader.h"

/* The compiler puts the value of a plain constant into the instructions that use it. */
static bool is_folded(const struct btf *btf, u32 id)
{
	struct plain_type plain = btf__plain_type(btf, id);

	return plain.type && plain.is_const && !plain.is_volatile && !btf_is_array(plain.type);
}

struct global {
	const char *name, *section;
	struct bpf_map *map;
	const struct btf_var_secinfo *info;
};

/* Finds the variable that @path starts with. A static one has a dot in its own name. */
static struct global find_global(const struct object *object, const char *path,
				 struct nearest *nearest)
{
	const struct btf *btf = bpf_object__btf(object->bpf);
	struct global best = { .name = "" };

	for (u32 id = 1; btf && id < btf__type_cnt(btf); id++) {
		const struct btf_type *section = btf__type_by_id(btf, id);
		const char *section_name = btf__name_by_offset(btf, section->name_off);
		struct bpf_map *map = NULL;

		if (btf_is_datasec(section) && section_name)
			map = bpf_object__find_map_by_name(object->bpf, section_name);
		for (int i = 0; map && i < btf_vlen(section); i++) {
			const struct btf_var_secinfo *info = &btf_var_secinfos(section)[i];
			const char *name = btf__name_of(btf, info->type);
			const char *rest = text__after(path, name);

			if (rest && strchr(".[", *rest) && strlen(name) > strlen(best.name))
				best = (struct global){ name, section_name, map, info };
			nearest__offer(nearest, name);
		}
	}
	return best;
}

/*
 * A capture sets every variable, also one that its loader never set, and so would hide a change of
 * the default. That shows in the summary: such a variable is overridden only after the change.
 * Of a struct or an array the loader may have set only a part, so there each new default shows.
 */
static void note_default(struct state_reader *reader, const struct btf_target *target,
			 const struct btf_place *place, const u8 *initial, u64 checksum)
{
	struct plain_type plain = btf__plain_type(target->btf, place->type);
	u64 of_default = btf_target__checksum(target, place, initial);

	if (of_default == checksum)
		return;
	if (!is_a(plain, btf_is_composite) && !is_a(plain, btf_is_array))
		of_default = 0;
	state_summary__add_overridden(&reader->summary, target->what, of_default);
}

static int add_variable(struct state_reader *reader, const struct object *object,
			const struct global *global, const char *path, const struct node *value)
{
	const struct btf *btf = bpf_object__btf(object->bpf);
	struct btf_target target = { btf,	   global->info->type, global->info->size,
				     global->name, reader->doubts,     reader->optional };
	struct btf_place place = btf_target__whole(&target);
	__free u8 *bytes = NULL;
	struct variable *variable;
	size_t size = 0;
	const u8 *initial = bpf_map__initial_value(global->map, &size);
	u64 checksum;
	int err;

	if (!initial || streq(global->section, ".kconfig") ||
	    (size_t)global->info->offset + global->info->size > size)
		return pr_err(-EINVAL, "%s is not a variable that can be set", global->name);
	bytes = xcalloc(target.size + 1, 1);
	err = first_of(btf_target__follow(&target, path + strlen(global->name), &place),
		       btf_target__encode(&target, &place, value, bytes));
	if (err)
		return MIN(err, 0);
	if (is_folded(btf, global->info->type))
		doubts__add(
			reader->doubts, DOUBT_STATE,
			"setting %s may have no effect, since the compiler knew its value; declare it 'const volatile'",
			global->name);

	variable = vec__push(&reader->state->variables);
	*variable = (struct variable){
		.section = xstrdup(global->section),
		.object = object - reader->objects->all.items,
		.constant = bpf_map__map_flags(global->map) & BPF_F_RDONLY_PROG,
		.offset = 8 * (u64)global->info->offset + place.offset,
		.size = place.size,
		.bytes = blob__copy(bytes + place.offset / 8,
				    (place.offset % 8 + place.size + 7) / 8),
	};
	reader->summary.bytes += variable->bytes.len;
	checksum = btf_target__checksum(&target, &place, bytes);
	state_tally__count(&reader->summary.variables, 1, path, checksum);
	if (reader->optional)
		note_default(reader, &target, &place, initial + global->info->offset, checksum);
	return 0;
}

/* It is set in each object that has it. */
int state_reader__read_variable(struct state_reader *reader, const char *path, struct node *value)
{
	__free char *name = xstrndup(path, strcspn(path, ".["));
	struct nearest nearest = { .word = name };
	const struct objects *objects = reader->objects;
	bool found = false;
	int err = 0;

	vec__for_each(&objects->all, object) {
		struct global global = find_global(object, path, &nearest);

		found |= !!global.map;
		if (global.map && !err)
			err = add_variable(reader, object, &global, path, value);
	}
	if (found)
		return err;
	if (!bpf_object__btf(objects->all.items[0].bpf))
		return pr_err(-ENODATA,
			      "'%s' has no BTF, which --set needs" HINT "compile it with -g",
			      objects->all.items[0].path);
	return state_reader__lack(reader, "global variable", &nearest);
}

/* A plain constant that the dump agrees with has been compiled in as it is. */
static int set_from_dump(struct state_reader *reader, const struct object *object,
			 const struct global *global, const struct map_entries *dump)
{
	const struct btf *btf = bpf_object__btf(object->bpf);
	const struct btf_var_secinfo *info = global->info;
	__free char *text = NULL;
	const u8 *initial, *bytes;
	size_t size = 0;
	char *end;

	initial = bpf_map__initial_value(global->map, &size);
	if (!initial || (size_t)info->offset + info->size > MIN(size, dump->value_size))
		return pr_err(-EINVAL, "%s is not a variable that can be set", global->name);
	bytes = dump->values + info->offset;
	if (!info->size ||
	    (is_folded(btf, info->type) && !memcmp(bytes, initial + info->offset, info->size)))
		return 0;
	text = xcalloc(info->size + sizeof("hex:"), 2);
	end = stpcpy(text, "hex:");
	for (u32 i = 0; i < info->size; i++)
		end += snprintf(end, sizeof("00"), "%02x", bytes[i]);
	return add_variable(reader, object, global, global->name,
			    &(struct node){ NODE_SCALAR, .text = text });
}

/* To the kernel a section of variables is an array with one entry, and it is dumped as one. */
int state_reader__read_section(struct state_reader *reader, const struct object *object,
			       const char *name, struct node *value)
{
	struct bpf_map *map = bpf_object__find_map_by_name(object->bpf, name);
	__cleanup(map_entries__free_p) struct map_entries *dump = NULL;
	struct map_shape shape = state_reader__shape_of(reader, object, map);
	const struct btf *btf = shape.value.btf;
	int id = btf ? btf__find_by_name_kind(btf, name, BTF_KIND_DATASEC) : -ENOENT;
	int err;

	if (id < 0)
		return pr_err(-ENODATA,
			      "'%s' has no BTF for the variables in %s" HINT "compile it with -g",
			      object->path, name);
	shape.name = name;
	shape.section = btf__type_by_id(btf, id);
	shape.room = 1;
	err = first_of(map_file__read(&shape, value, &dump),
		       map_entries__check_room(dump, dump->nr, shape.room));
	for (int i = 0; !err && dump->nr && i < btf_vlen(shape.section); i++) {
		const struct btf_var_secinfo *info = &btf_var_secinfos(shape.section)[i];
		struct global global = { btf__name_of(btf, info->type), name, map, info };

		err = set_from_dump(reader, object, &global, dump);
	}
	return err;
}
