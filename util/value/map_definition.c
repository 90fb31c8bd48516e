// SPDX-License-Identifier: GPL-2.0-only
#include "value/map_definition.h"

#include "base/btf.h"
#include "base/text.h"

/* __type(key, T) declares a pointer to T. */
static u32 pointee(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__resolved(btf, id);

	return btf_is_ptr(type) ? type->type : 0;
}

/* __uint(max_entries, N) declares a pointer to an array of N. */
static u32 number(const struct btf *btf, u32 id)
{
	const struct btf_type *array = btf__resolved(btf, pointee(btf, id));

	return btf_is_array(array) ? btf_array(array)->nelems : 0;
}

struct map_definition map_definition__read(const struct btf *btf, u32 struct_id)
{
	const struct btf_type *type = btf__resolved(btf, struct_id);
	struct map_definition definition = {};

	for (int i = 0; btf_is_struct(type) && i < btf_vlen(type); i++) {
		const char *name = btf__name_by_offset(btf, btf_members(type)[i].name_off);
		u32 id = btf_members(type)[i].type;

		if (streq(name, "type"))
			definition.type = number(btf, id);
		else if (streq(name, "max_entries"))
			definition.max_entries = number(btf, id);
		else if (streq(name, "key_size"))
			definition.key_size = number(btf, id);
		else if (streq(name, "value_size"))
			definition.value_size = number(btf, id);
		else if (streq(name, "key"))
			definition.key_type = pointee(btf, id);
		else if (streq(name, "value"))
			definition.value_type = pointee(btf, id);
		else if (streq(name, "values") && btf_is_array(btf__resolved(btf, id)))
			definition.inner = pointee(btf, btf_array(btf__resolved(btf, id))->type);
	}
	definition.key_size = btf__size_of(btf, definition.key_type) ?: definition.key_size;
	definition.value_size = btf__size_of(btf, definition.value_type) ?: definition.value_size;
	return definition;
}

/* A loader may have changed anything but the name, so the rest only breaks ties. */
static int likeness(const struct map_definition *definition, u32 btf_id,
		    const struct bpf_map_info *map)
{
	bool same_btf = map->btf_id == btf_id;

	if (strncmp(definition->name, map->name, BPF_OBJ_NAME_LEN - 1) != 0)
		return 0;
	return 1 + (definition->max_entries == map->max_entries) +
	       2 * ((definition->type == map->type) + (definition->key_size == map->key_size) +
		    (definition->value_size == map->value_size) +
		    (same_btf && definition->key_type == map->btf_key_type_id) +
		    (same_btf && definition->value_type == map->btf_value_type_id));
}

/* Of the older definitions in "maps", as Aya has them, only the names can be read. */
static const struct btf_type *find_section(const struct btf *btf)
{
	int id = btf__find_by_name_kind(btf, ".maps", BTF_KIND_DATASEC);

	if (id < 0)
		id = btf__find_by_name_kind(btf, "maps", BTF_KIND_DATASEC);
	return id < 0 ? NULL : btf__type_by_id(btf, id);
}

int map_definition__find(const struct btf *btf, u32 btf_id, const struct bpf_map_info *map,
			 struct map_definition *result)
{
	const struct btf_type *section = btf ? find_section(btf) : NULL;
	int best = 1, nr = 0;

	for (int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_type *var = btf__type_by_id(btf,
							     btf_var_secinfos(section)[i].type);
		struct map_definition definition = map_definition__read(btf, var->type);
		int score;

		definition.name = btf__name_by_offset(btf, var->name_off);
		score = likeness(&definition, btf_id, map);
		if (score < best)
			continue;
		nr = score > best ? 1 : nr + 1;
		best = score;
		*result = definition;
	}
	return nr;
}
