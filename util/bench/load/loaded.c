// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scenario's state goes into the kernel in two parts. Constants, the sizes of maps and the choice
 * of programs have to be set before the load, so scenarios can share a load only if they agree in
 * those. This file sets them and loads. Variables and map entries are applied after that, by
 * state.c.
 */
#include "bench/load/loaded.h"

#include <bpf/bpf.h>
#include <fcntl.h>

#include "base/log.h"
#include "base/privilege.h"
#include "value/btf_type.h"

/* From so many entries on, an array is quicker to put back through memory. */
#define MAPPED_ENTRIES 1024

/* What libbpf knows of a map only until it is loaded. */
struct map_plan {
	struct bpf_map *map;
	const struct object *object;
	const struct bpf_map *original; /* the map of an earlier object that it shares, or NULL */
	struct inner_pattern inner;
	int pattern_fd; /* if we have made the pattern ourselves */
};

struct loader {
	struct loaded *loaded;
	const struct load_request *request;
	struct layers layers;
	VEC(struct map_plan) plans;
};

static bool needs_a_target(const struct bpf_program *prog)
{
	enum bpf_prog_type type = bpf_program__type(prog);

	return type == BPF_PROG_TYPE_UNSPEC || type == BPF_PROG_TYPE_TRACING ||
	       type == BPF_PROG_TYPE_EXT || type == BPF_PROG_TYPE_LSM ||
	       type == BPF_PROG_TYPE_STRUCT_OPS;
}

static void want_prog(const struct objects *objects, const char *name)
{
	struct bpf_program *prog = name ? objects__find_prog(objects, name, NULL) : NULL;

	if (prog)
		bpf_program__set_autoload(prog, true);
}

static void ask_for_logs(const struct objects *objects, const struct load_request *request)
{
	const struct log_request *log = &request->log;

	for (size_t i = 0; log->level && i < request->progs.nr; i++) {
		struct bpf_program *prog = objects__find_prog(objects, request->progs.items[i],
							      NULL);

		bpf_program__set_log_level(prog, log->level);
		bpf_program__set_log_buf(prog, log->buffers + i * log->size, log->size);
	}
}

static void choose_progs(const struct loader *loader)
{
	const struct objects *objects = &loader->loaded->objects;
	bool tail_calls = false, struct_ops = false;

	vec__for_each(&loader->plans, plan)
		tail_calls |= bpf_map__type(plan->map) == BPF_MAP_TYPE_PROG_ARRAY;
	/* An object can put programs into its arrays by itself. */
	vec__for_each(&objects->progs, prog) {
		if (!tail_calls || loader->request->alone || needs_a_target(*prog))
			bpf_program__set_autoload(*prog, false);
	}
	vec__for_each(&loader->request->progs, name)
		want_prog(objects, *name);
	if (!loader->request->alone) {
		layers__for_each(&loader->layers, maps, entries) {
			vec__for_each(&(*entries)->refs, ref)
				want_prog(objects, ref->name);
		}
	}
	/* One program that is too new for the kernel would keep the whole object from loading. */
	vec__for_each(&objects->progs, prog) {
		enum bpf_prog_type type = bpf_program__type(*prog);
		const struct prog_type_info *type_info = prog_type_info__find(type);

		if (refusals__find(&loader->request->refused, NULL, bpf_program__name(*prog)))
			bpf_program__set_autoload(*prog, false);
		if (!bpf_program__autoload(*prog))
			continue;
		if (type_info && !prog_type_info__is_known_to_kernel(type_info)) {
			pr_note("%s is left out: this kernel does not have its type",
				bpf_program__name(*prog));
			bpf_program__set_autoload(*prog, false);
		}
		struct_ops |= type == BPF_PROG_TYPE_STRUCT_OPS;
	}
	vec__for_each(&loader->plans, plan) {
		if (bpf_map__type(plan->map) == BPF_MAP_TYPE_STRUCT_OPS)
			bpf_map__set_autocreate(plan->map, struct_ops);
	}
}

/* With a random seed, the keys that share a bucket change from load to load, and so does cost. */
static u32 seed_flag(const struct bpf_map *map)
{
	u32 type = bpf_map__type(map);
	bool has_seed = map_type__is_hash(type) || type == BPF_MAP_TYPE_HASH_OF_MAPS ||
			type == BPF_MAP_TYPE_BLOOM_FILTER;

	return has_seed && privilege__has(CAP_SYS_ADMIN) ? BPF_F_ZERO_SEED : 0;
}

/*
 * libbpf's setters crash on the pattern for inner maps, so for another size or seed we make the
 * pattern ourselves. Kernel fields would take the object's BTF, which is not loaded yet.
 */
static void plan_inner_maps(const struct loader *loader, struct map_plan *plan,
			    const struct bpf_map *inner)
{
	u32 seed = seed_flag(inner) & ~bpf_map__map_flags(inner);
	struct bpf_map_info *info = &plan->inner.info;
	LIBBPF_OPTS(bpf_map_create_opts, opts);

	*info = (struct bpf_map_info){
		.type = bpf_map__type(inner),
		.key_size = bpf_map__key_size(inner),
		.value_size = bpf_map__value_size(inner),
		.max_entries = layers__max_entries(&loader->layers, inner),
		.map_flags = bpf_map__map_flags(inner),
		.btf_key_type_id = bpf_map__btf_key_type_id(inner),
		.btf_value_type_id = bpf_map__btf_value_type_id(inner),
	};
	if (btf__has_kernel_fields(bpf_object__btf(plan->object->bpf), info->btf_value_type_id)) {
		plan->inner.typed_by = plan->object->bpf;
		if (seed)
			doubts__add(
				&loader->loaded->doubts, DOUBT_STATE,
				"the inner maps of %s hold locks, timers or kernel pointers, so their hash seed stays random and the cost of a look-up can vary; define them with BPF_F_ZERO_SEED for the benchmark",
				bpf_map__name(plan->map));
		return;
	}
	if (!seed && info->max_entries == bpf_map__max_entries(inner))
		return;
	info->map_flags |= seed;
	opts.map_flags = info->map_flags;
	plan->pattern_fd = bpf_map_create(info->type, NULL, info->key_size, info->value_size,
					  info->max_entries, &opts);
	if (plan->pattern_fd >= 0)
		bpf_map__set_inner_map_fd(plan->map, plan->pattern_fd);
}

static void plan_map(struct loader *loader, const struct object *object, struct bpf_map *map)
{
	const struct bpf_map *inner = bpf_map__inner_map(map);
	struct map_plan plan = { .map = map, .object = object, .pattern_fd = -1 };

	bpf_map__set_pin_path(map, NULL);
	if (layers__max_entries(&loader->layers, map) != bpf_map__max_entries(map))
		bpf_map__set_max_entries(map, layers__max_entries(&loader->layers, map));
	if (inner)
		plan_inner_maps(loader, &plan, inner);
	vec__for_each(&loader->plans, other) {
		if (plan.original || other->object == object || bpf_map__is_internal(map) ||
		    !streq(bpf_map__name(other->map), bpf_map__name(map)))
			continue;
		if (map__is_same(other->map, map))
			plan.original = other->map;
		else
			doubts__add(
				&loader->loaded->doubts, DOUBT_STATE,
				"'%s' and '%s' define the map %s in different ways, so they do not share it, and only the first can be filled",
				other->object->path, object->path, bpf_map__name(map));
	}
	*vec__push(&loader->plans) = plan;
}

static bool is_worth_mapping(const struct map_plan *plan)
{
	const struct bpf_map *map = plan->map;

	return bpf_map__type(map) == BPF_MAP_TYPE_ARRAY && !bpf_map__map_flags(map) &&
	       bpf_map__max_entries(map) >= MAPPED_ENTRIES &&
	       !btf__has_kernel_fields(bpf_object__btf(plan->object->bpf),
				       bpf_map__btf_value_type_id(map));
}

static void add_flags(const struct loader *loader, const struct map_plan *plan)
{
	struct bpf_map *map = plan->map;
	u32 flags = bpf_map__map_flags(map);

	/* An inner map has to keep the flags of its pattern. */
	vec__for_each(&loader->plans, other) {
		if (other->inner.info.type == bpf_map__type(map) &&
		    other->inner.info.map_flags == flags &&
		    other->inner.info.key_size == bpf_map__key_size(map) &&
		    other->inner.info.value_size == bpf_map__value_size(map))
			return;
	}
	if (loader->request->will_reset && is_worth_mapping(plan))
		flags |= BPF_F_MMAPABLE;
	bpf_map__set_map_flags(map, flags | seed_flag(map));
}

static int set_constant(const struct loaded *loaded, const struct variable *variable)
{
	struct bpf_map *map = objects__find_section(&loaded->objects, variable);
	size_t size = 0;
	const void *initial = bpf_map__initial_value(map, &size);
	__free u8 *data = xmemdup(initial, size);

	variable__write(variable, data);
	if (bpf_map__set_initial_value(map, data, size))
		return pr_errno("cannot set a constant in %s", variable->section);
	return 0;
}

static int prepare(struct loader *loader)
{
	const struct loaded *loaded = loader->loaded;
	struct bpf_map *map;
	int err = 0;

	vec__for_each(&loaded->objects.all, object) {
		bpf_object__for_each_map(map, object->bpf)
			plan_map(loader, object, map);
	}
	vec__for_each(&loader->plans, plan)
		add_flags(loader, plan);
	choose_progs(loader);
	ask_for_logs(&loaded->objects, loader->request);
	layers__for_each(&loader->layers, variables, variable) {
		if (variable->constant && !err)
			err = set_constant(loaded, variable);
	}
	return err;
}

static int load_object(const struct loader *loader, const struct object *object)
{
	vec__for_each(&loader->plans, plan) {
		if (plan->object == object && plan->original &&
		    bpf_map__reuse_fd(plan->map, bpf_map__fd(plan->original)))
			return pr_errno("cannot share the map %s", bpf_map__name(plan->map));
	}
	shims__prepare(loader->request->shims, object);
	return objects__load_one(&loader->loaded->objects, object, loader->request->quiet);
}

static int add_maps(const struct loader *loader)
{
	int err = 0;

	vec__for_each(&loader->plans, plan) {
		const struct bpf_map *map = plan->map;

		if (err || plan->original || !bpf_map__autocreate(map) ||
		    (bpf_map__is_internal(map) && bpf_map__map_flags(map) & BPF_F_RDONLY_PROG))
			continue;
		err = loaded__add_map(
			loader->loaded, (struct loaded_map){ .map = map, .inner = plan->inner },
			bpf_map__name(map), fcntl(bpf_map__fd(map), F_DUPFD_CLOEXEC, 0));
	}
	return err;
}

static int adopt(struct loaded *loaded, const struct load_request *request)
{
	int err = first_of(objects__open(&loaded->objects, &loaded->suite->objects),
			   adopted__init(&loaded->adopted, &loaded->objects, !request->unfilled));

	vec__for_each(&loaded->adopted.maps, map) {
		struct loaded_map added = { .map = map->map };

		err = err ?: loaded__add_map(loaded, added, map->live.name, dup(map->live.fd));
	}
	return err || request->unfilled ? err : loaded__fill(loaded, request);
}

int loaded__init(struct loaded *loaded, const struct load_request *request)
{
	const struct suite *suite = request->suite;
	struct loader loader = { loaded, request,
				 .layers = suite__layers(suite, request->scenario) };
	struct watcher *watcher = request->watcher;
	int err = watcher ? watcher->progress(watcher, "(loading)", 0) : 0;

	if (err)
		return err;
	*loaded = (struct loaded){ .suite = suite };
	shims__forget();
	if (suite->is_outline)
		return adopt(loaded, request);
	err = first_of(shims__open(&loaded->objects, &suite->objects), prepare(&loader));
	vec__for_each(&loaded->objects.all, object)
		err = err ?: load_object(&loader, object);
	if (!request->unfilled)
		err = first_of(err, add_maps(&loader), loaded__fill(loaded, request));
	vec__for_each(&loader.plans, plan)
		close_fd(&plan->pattern_fd);
	vec__free(&loader.plans);
	return err;
}

void loaded__exit(struct loaded *loaded)
{
	ringbufs__exit(&loaded->ringbufs);
	vec__for_each(&loaded->maps, map) {
		live_map__exit(&map->live);
		map_copy__exit(&map->base);
		map_copy__exit(&map->mark);
	}
	vec__free(&loaded->maps);
	adopted__exit(&loaded->adopted);
	doubts__exit(&loaded->doubts);
	objects__exit(&loaded->objects);
	*loaded = (struct loaded){};
}
