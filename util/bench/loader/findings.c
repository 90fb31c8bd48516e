// SPDX-License-Identifier: GPL-2.0-only
#include "bench/loader/findings.h"

#include "base/btf.h"
#include "base/log.h"
#include "base/text.h"
#include "kernel/reach.h"
#include "value/map_definition.h"

/* A BTF object of the kernel's. In the findings, its types have ids that are ->shift higher. */
struct types {
	u32 id, shift;
	struct btf *btf;
};

struct survey {
	struct findings *findings;
	VEC(struct types) types;
	struct reach reach;
};

static struct types types_of(struct survey *survey, u32 id)
{
	struct types types = { id, .shift = btf__type_cnt(survey->findings->btf) - 1 };

	vec__for_each(&survey->types, known) {
		if (known->id == id)
			return *known;
	}
	types.btf = btf__from_kernel(id);
	if (types.btf && btf__add_btf(survey->findings->btf, types.btf) < 0)
		btf__free(take_ptr(types.btf));
	return *vec__push(&survey->types) = types;
}

/* Returns the findings' id for the type @id, unless a loader has given the map another size. */
static u32 type_if_fits(struct types types, u32 id, u32 size)
{
	return types.btf && id && btf__resolve_size(types.btf, id) == size ? id + types.shift : 0;
}

/* The kernel's name for a section starts with a part of the object's, as in xdp_filt.rodata. */
static void describe_section(struct found_map *map, struct types of_prog)
{
	const char *name = strchr(map->info.name, '.');
	int id = 0;

	if (!name || map->info.type != BPF_MAP_TYPE_ARRAY || map->info.max_entries != 1)
		return;
	if (map->info.btf_id == of_prog.id)
		id = (int)map->info.btf_value_type_id;
	id = id ?: btf__find_by_name_kind(of_prog.btf, name, BTF_KIND_DATASEC);
	if (id <= 0 || !btf_is_datasec(btf__type_by_id(of_prog.btf, id)))
		return;
	map->name = xstrdup(btf__name_of(of_prog.btf, id));
	map->value_type = id + of_prog.shift;
	map->is_section = true;
}

/* Some loaders give the kernel no types for a map, but the program's BTF has its definition. */
static struct found_map describe(struct survey *survey, const struct bpf_map_info *info,
				 const struct prog *user)
{
	struct types own = types_of(survey, info->btf_id), of_prog = types_of(survey, user->btf_id);
	struct map_definition definition = { .name = info->name };
	struct found_map map = { .info = *info };

	if (of_prog.btf)
		describe_section(&map, of_prog);
	if (map.is_section)
		return map;
	if (map_definition__find(of_prog.btf, of_prog.id, info, &definition) != 1)
		definition = (struct map_definition){ .name = info->name };
	if (*definition.name && !strchr(definition.name, '.'))
		map.name = xstrdup(definition.name);
	map.key_type = first_of(type_if_fits(own, info->btf_key_type_id, info->key_size),
				type_if_fits(of_prog, definition.key_type, info->key_size));
	map.value_type = first_of(type_if_fits(own, info->btf_value_type_id, info->value_size),
				  type_if_fits(of_prog, definition.value_type, info->value_size));
	return map;
}

/* The maps that a program names itself are left to it, since its BTF knows them best. */
static void add_maps(struct survey *survey, const struct prog *prog, bool directly)
{
	struct findings *findings = survey->findings;
	__close int fd = prog__open(prog->subject->id);
	struct used_maps used = prog__used_maps(fd);

	vec__for_each(&survey->reach.maps, info) {
		bool wanted = !directly;

		for (u32 i = 0; i < used.nr; i++)
			wanted |= used.ids[i] == info->id;
		vec__for_each(&findings->maps, known)
			wanted &= known->info.id != info->id;
		if (wanted)
			*vec__push(&findings->maps) = describe(survey, info, prog);
	}
}

static bool have_one_name(const struct found_map *a, const struct found_map *b)
{
	return a != b && a->name && b->name && streq(a->name, b->name);
}

/* A suite must not fill one map while the program reads another. Of a section it names variables. */
static void settle_names(struct findings *findings, struct found_map *map)
{
	bool shared = false;

	vec__for_each(&findings->maps, other) {
		if (!have_one_name(map, other))
			continue;
		shared = true;
		free(take_ptr(other->name));
		if (other->is_section)
			other->name = xasprintf(
				"%s.%zu", text__after(map->name, ".rodata") ? ".rodata" : ".data",
				other - findings->maps.items);
	}
	if (shared && !map->is_section) {
		pr_debug("several maps are named %s, so a suite can name none of them", map->name);
		free(take_ptr(map->name));
	}
}

static void add_prog(struct findings *findings, struct prog *prog)
{
	vec__for_each(&findings->progs, older) {
		if (streq((*older)->subject->name, prog->subject->name)) {
			prog__free(take(*older, prog));
			return;
		}
	}
	*vec__push(&findings->progs) = prog;
}

int findings__collect(struct findings *findings)
{
	struct survey survey = { .findings = findings };

	*findings = (struct findings){ .btf = btf__new_empty() };
	for (u32 id = 0; !prog__next_id(&id);) {
		__cleanup(prog__free_p) struct prog *prog = NULL;

		if (!prog__new(id, &prog) && !prog__is_ours(prog) && *prog->subject->name)
			add_prog(findings, take_ptr(prog));
	}
	if (!findings->progs.nr)
		return pr_err(
			-ENOENT,
			"the command has left no program loaded" HINT
			"have it pin or attach them, or keep it running and give --ready TEXT");

	vec__for_each(&findings->progs, prog)
		reach__add(&survey.reach, (*prog)->subject->id);
	vec__for_each(&findings->progs, prog)
		add_maps(&survey, *prog, true);
	add_maps(&survey, findings->progs.items[0], false);
	vec__for_each(&findings->maps, map)
		settle_names(findings, map);

	vec__for_each(&survey.types, types)
		btf__free(types->btf);
	vec__free(&survey.types);
	reach__exit(&survey.reach);
	return 0;
}

void findings__exit(struct findings *findings)
{
	vec__free_all(&findings->progs, prog__free);
	vec__for_each(&findings->maps, map)
		free(map->name);
	vec__free(&findings->maps);
	btf__free(take_ptr(findings->btf));
}
