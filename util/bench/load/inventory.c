// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/inventory.h"

#include "base/text.h"
#include "suite/object.h"
#include "trace/object_code.h"
#include "value/btf_type.h"

#define MAX_PROPERTIES 512 /* of a map; further members are left out */

static __printf(3, 4) void set(json_t *object, const char *property, const char *fmt, ...)
{
	__free char *key = text__utf8(property);
	char value[256];

	text__format_args(value, fmt);
	json_object_set_new(object, key, json__text(value));
}

static void set_number(json_t *object, const char *property, double number, const char *unit)
{
	char buf[NUMBER_MAX];

	set(object, property, "%s%s", text__number(buf, number, 0, true), unit);
}

/* Returns a new entry, or NULL if an earlier object has one of that name. */
static json_t *add_entry(json_t *inventory, const char *kind, const char *name)
{
	json_t *entries = json_object_get(inventory, kind);
	__free char *key = text__utf8(name);

	if (json_object_get(entries, key))
		return NULL;
	json_object_set_new(entries, key, json_object());
	return json_object_get(entries, key);
}

struct layout {
	struct member_walk walk;
	json_t *map;
	const char *path;
	int depth;
};

static void add_members(struct layout layout, struct btf_place place);

/* The kernel's own structs, such as bpf_spin_lock, count as one member. */
static bool add_member(struct member_walk *walk, const char *name, struct btf_place member)
{
	const struct layout *outer = container_of(walk, struct layout, walk);
	struct plain_type plain = btf__plain_type(walk->btf, member.type);
	__free char *path = xasprintf("%s.%s", outer->path, name);
	struct layout inner = { { .btf = walk->btf }, outer->map, path, outer->depth + 1 };

	if (is_a(plain, btf_is_composite) && text__after(plain.name ?: "", "bpf_"))
		set(outer->map, path, "%s at offset %llu", plain.name, member.offset / 8);
	else if (is_a(plain, btf_is_composite) && member.size && inner.depth < BTF_MAX_DEPTH)
		add_members(inner, member);
	else if (member.size % 8 || member.offset % 8)
		set(outer->map, path, "%llu bits at bit %llu", member.size, member.offset);
	else
		set(outer->map, path, "%llu byte%s at offset %llu", member.size / 8,
		    member.size == 8 ? "" : "s", member.offset / 8);
	return json_object_size(outer->map) >= MAX_PROPERTIES;
}

static void add_members(struct layout layout, struct btf_place place)
{
	layout.walk.visit = add_member;
	member_walk__run(&layout.walk, &place, 0);
}

static void add_layout(json_t *entry, const struct btf *btf, const char *part, u32 type, u32 size)
{
	__free char *property = xasprintf("%s size", part);

	set_number(entry, property, size, " bytes");
	if (btf && is_a(btf__plain_type(btf, type), btf_is_composite))
		add_members((struct layout){ { .btf = btf }, entry, .path = part },
			    (struct btf_place){ type, .size = 8ULL * size });
}

static char *describe_flags(u32 flags)
{
	static const char *const names[] = {
		"NO_PREALLOC",	  "NO_COMMON_LRU",  "NUMA_NODE",   "RDONLY",	  "WRONLY",
		"STACK_BUILD_ID", "ZERO_SEED",	    "RDONLY_PROG", "WRONLY_PROG", "CLONE",
		"MMAPABLE",	  "PRESERVE_ELEMS", "INNER_MAP",
	};
	char *text = NULL;

	for (u32 bit = 0; bit < 32; bit++) {
		if (!(flags & 1U << bit))
			continue;
		if (bit < ARRAY_SIZE(names))
			text__append(&text, " | ", "BPF_F_%s", names[bit]);
		else
			text__append(&text, " | ", "%#x", 1U << bit);
	}
	return text ?: xstrdup("none");
}

/* That of the keys and values of a full map. What the kernel adds depends on its version. */
static void add_memory(json_t *entry, const struct bpf_map *map, const char *type)
{
	double size = bpf_map__value_size(map);

	if (!strstr(type, "array"))
		size += bpf_map__key_size(map);
	if (strstr(type, "ringbuf"))
		size = 1;
	if (size && bpf_map__max_entries(map))
		set_number(entry, "memory", size * bpf_map__max_entries(map),
			   strstr(type, "percpu") ? " bytes a CPU" : " bytes");
}

static void add_map(json_t *inventory, const struct btf *btf, const struct bpf_map *map)
{
	const char *type = libbpf_bpf_map_type_str(bpf_map__type(map));
	json_t *entry = add_entry(inventory, INVENTORY_MAP, bpf_map__name(map));
	__free char *flags = describe_flags(bpf_map__map_flags(map));

	if (!entry)
		return;
	if (type)
		set(entry, "type", "%s", type);
	else
		set(entry, "type", "%u", bpf_map__type(map));
	set_number(entry, "max_entries", bpf_map__max_entries(map), "");
	set(entry, "flags", "%s", flags);
	add_memory(entry, map, type ?: "");
	add_layout(entry, btf, "key", bpf_map__btf_key_type_id(map), bpf_map__key_size(map));
	add_layout(entry, btf, "value", bpf_map__btf_value_type_id(map), bpf_map__value_size(map));
}

/* Constants change with every string, and are left out. */
static void add_variables(json_t *inventory, const struct bpf_map *map)
{
	const char *section = strchr(bpf_map__name(map), '.');
	json_t *entry;

	if (!section || bpf_map__map_flags(map) & BPF_F_RDONLY_PROG)
		return;
	entry = add_entry(inventory, INVENTORY_MAP, section);
	if (!entry)
		return;
	set(entry, "type", "global variables");
	set_number(entry, "memory", bpf_map__value_size(map), " bytes");
}

static void add_maps(json_t *inventory, struct bpf_object *object)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, object) {
		if (bpf_map__is_internal(map))
			add_variables(inventory, map);
		else
			add_map(inventory, bpf_object__btf(object), map);
		if (bpf_map__inner_map(map))
			add_map(inventory, bpf_object__btf(object), bpf_map__inner_map(map));
	}
}

struct uses {
	const struct object_code *code;
	json_t *entry;
	bool *seen; /* by function */
	u32 atomics, locks;
};

static void add_call(struct uses *uses, const struct object_insn *call)
{
#define HELPER_NAME(name) [BPF_FUNC_##name] = "bpf_" #name
	static const char *const helpers[] = { __BPF_FUNC_MAPPER(HELPER_NAME) };
	u32 id = call->insn.imm;
	__free char *name = NULL;

	if (call->kfunc)
		name = xasprintf("%s()", call->kfunc);
	else if (id < ARRAY_SIZE(helpers))
		name = xasprintf("%s()", helpers[id]);
	else
		name = xasprintf("helper %u", id);
	uses->locks += strstr(name, "spin_lock") != NULL;
	set(uses->entry, name, call->kfunc ? "a kernel function" : "a helper");
}

static void add_uses(struct uses *uses, u32 position)
{
	const struct object_func *func = &uses->code->funcs.items[position];

	if (take(uses->seen[position], true))
		return;
	for (u32 i = 0; i < func->nr; i++) {
		const struct object_insn *at = &uses->code->insns.items[func->first + i];
		u8 code = at->insn.code;

		if (at->callee)
			add_uses(uses, at->callee - 1);
		else if (at->kfunc || (code == (BPF_JMP | BPF_CALL) && !at->insn.src_reg))
			add_call(uses, at);
		else if (BPF_CLASS(code) == BPF_STX && BPF_MODE(code) == BPF_ATOMIC)
			uses->atomics++;
	}
}

static void add_prog(json_t *inventory, const struct object_code *code, u32 position)
{
	__free bool *seen = xcalloc(code->funcs.nr, sizeof(*seen));
	const char *name = code->funcs.items[position].name;
	struct uses uses = { code, add_entry(inventory, INVENTORY_PROG, name), .seen = seen };

	if (!uses.entry)
		return;
	add_uses(&uses, position);
	set_number(uses.entry, "atomic instructions", uses.atomics, "");
	set_number(uses.entry, "places that take a lock", uses.locks, "");
}

json_t *inventory__take(const object_files_t *files)
{
	__cleanup(object_code__exit) struct object_code code = {};
	__cleanup(objects__exit) struct objects objects = {};
	json_t *inventory;

	if (!files->nr || objects__open(&objects, files))
		return NULL;
	inventory = json_pack("{s{} s{}}", INVENTORY_MAP, INVENTORY_PROG);
	vec__for_each(&objects.all, object)
		add_maps(inventory, object->bpf);
	vec__for_each(files, file)
		object_code__read(&code, &file->contents);
	for (u32 i = 0; i < code.funcs.nr; i++) {
		if (code.funcs.items[i].is_prog)
			add_prog(inventory, &code, i);
	}
	return inventory;
}
