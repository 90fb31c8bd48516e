// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scenario's state goes into the kernel in two parts. Constants, the sizes of maps and the choice
 * of programs have to be set before the load, so scenarios can share a load only if they agree in
 * those. Variables and map entries are applied after it, and can be put back for the next scenario
 * or the next cold pass.
 */
#include "bench/load/loaded.h"

#include <bpf/bpf.h>
#include <fcntl.h>

#include "base/log.h"
#include "base/privilege.h"
#include "value/btf_value.h"

/* From so many entries on, an array is quicker to put back through memory. */
#define MAPPED_ENTRIES 1024

/* What libbpf knows of a map only until it is loaded. */
struct map_plan {
	struct bpf_map *map;
	const struct object *object;
	const struct bpf_map *original; /* the map of an earlier object that it shares, or NULL */
	struct bpf_map_info inner;	/* the pattern for its inner maps */
	int pattern_fd;			/* if we have made that ourselves */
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
	for (int i = 0; i < NR_LAYERS && !loader->request->alone; i++) {
		vec__for_each(&loader->layers.at[i]->maps, entries) {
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
	switch (bpf_map__type(map)) {
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
	case BPF_MAP_TYPE_LRU_PERCPU_HASH:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
	case BPF_MAP_TYPE_BLOOM_FILTER:
		return privilege__has(CAP_SYS_ADMIN) ? BPF_F_ZERO_SEED : 0;
	default:
		return 0;
	}
}

u32 layers__max_entries(const struct layers *layers, const struct bpf_map *map)
{
	u32 max_entries = bpf_map__max_entries(map);

	for (int i = 0; i < NR_LAYERS; i++) {
		vec__for_each(&layers->at[i]->sizes, size) {
			if (streq(size->map, bpf_map__name(map)))
				max_entries = size->max_entries;
		}
	}
	return max_entries;
}

/*
 * libbpf's setters crash on the pattern for inner maps, so for another size or seed we make the
 * pattern ourselves. Kernel fields would take the object's BTF, which is not loaded yet.
 */
static void plan_inner_maps(const struct loader *loader, struct map_plan *plan,
			    const struct bpf_map *inner)
{
	u32 seed = seed_flag(inner) & ~bpf_map__map_flags(inner);
	struct bpf_map_info *info = &plan->inner;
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
		if (other->inner.type == bpf_map__type(map) && other->inner.map_flags == flags &&
		    other->inner.key_size == bpf_map__key_size(map) &&
		    other->inner.value_size == bpf_map__value_size(map))
			return;
	}
	if (loader->request->will_reset && is_worth_mapping(plan))
		flags |= BPF_F_MMAPABLE;
	bpf_map__set_map_flags(map, flags | seed_flag(map));
}

static struct bpf_map *section_of(const struct loaded *loaded, const struct variable *variable)
{
	return bpf_object__find_map_by_name(loaded->objects.all.items[variable->object].bpf,
					    variable->section);
}

static int set_constant(const struct loaded *loaded, const struct variable *variable)
{
	struct bpf_map *map = section_of(loaded, variable);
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
	for (int i = 0; i < NR_LAYERS; i++) {
		vec__for_each(&loader->layers.at[i]->variables, variable) {
			if (variable->constant && !err)
				err = set_constant(loaded, variable);
		}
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

/* Takes @fd over. */
static int add_map(struct loaded *loaded, const struct bpf_map *map, const char *name, int fd)
{
	struct loaded_map *added = vec__push(&loaded->maps);
	int err = live_map__init(&added->live, name, fd);

	added->map = map;
	if (!err && live_map__is_one_way(&added->live))
		loaded->one_way = added->live.name;
	if (!err && added->live.info.type == BPF_MAP_TYPE_RINGBUF)
		return ringbufs__add(&loaded->ringbufs, name, fd);
	return err;
}

static int add_maps(const struct loader *loader)
{
	int err = 0;

	vec__for_each(&loader->plans, plan) {
		const struct bpf_map *map = plan->map;

		if (err || plan->original || !bpf_map__autocreate(map) ||
		    (bpf_map__is_internal(map) && bpf_map__map_flags(map) & BPF_F_RDONLY_PROG))
			continue;
		err = add_map(loader->loaded, map, bpf_map__name(map),
			      fcntl(bpf_map__fd(map), F_DUPFD_CLOEXEC, 0));
	}
	return err;
}

/* Returns a copy, since the list grows with each inner map. Its fd is -1 if there is no such map. */
static struct live_map find_live(const struct loaded *loaded, const struct bpf_map *map)
{
	vec__for_each(&loaded->maps, other) {
		if (other->map == map)
			return other->live;
	}
	return (struct live_map){ .fd = -1 };
}

static int fill_all(const struct live_map *map, const struct map_entries *entries,
		    struct doubts *doubts)
{
	size_t evicted;
	int err;

	if (map->fd < 0)
		return pr_err(-EINVAL, "%s holds constants" HINT "give them with --set",
			      entries->map);
	err = live_map__fill(map, entries, 0, entries->nr, entries->values);
	if (!err && entries->by_cpu && map_type__is_per_cpu(map->info.type))
		err = live_map__fill_by_cpu(map, entries->by_cpu);
	evicted = err ? 0 : live_map__count_evicted(map, entries);
	if (evicted)
		doubts__add(
			doubts, DOUBT_STATE,
			"the LRU map %s has already evicted %zu of the %zu entries of '%s'; give it fewer, or more room with --map-size",
			map->name, evicted, entries->nr, entries->source);
	return err;
}

/* Returns its fd, which @loaded owns. */
static int make_inner_map(struct loaded *loaded, const struct map_plan *plan,
			  const struct map_entries *entries)
{
	const struct bpf_map_info *info = &plan->inner;
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = info->map_flags);
	int fd, err;

	/* Only then does the kernel compare it with the pattern's BTF, or take any for some types. */
	if (btf__has_kernel_fields(bpf_object__btf(plan->object->bpf), info->btf_value_type_id)) {
		opts.btf_fd = bpf_object__btf_fd(plan->object->bpf);
		opts.btf_key_type_id = info->btf_key_type_id;
		opts.btf_value_type_id = info->btf_value_type_id;
	}
	fd = bpf_map_create(info->type, NULL, info->key_size, info->value_size, info->max_entries,
			    &opts);
	if (fd < 0)
		return pr_errno("cannot make an inner map for %s", bpf_map__name(plan->map));
	err = first_of(
		add_map(loaded, NULL, entries->map, fd),
		fill_all(&loaded->maps.items[loaded->maps.nr - 1].live, entries, &loaded->doubts));
	return err ?: fd;
}

static int fill_fixed(const struct loader *loader, const struct map_entries *entries)
{
	struct loaded *loaded = loader->loaded;
	const struct bpf_map *map = objects__find_map(&loaded->objects, entries->map, NULL, NULL);
	const struct map_plan *plan = loader->plans.items;
	struct live_map live = find_live(loaded, map);
	int err = 0;

	if (!entries->refs.nr)
		return fill_all(&live, entries, &loaded->doubts);
	while (plan && plan->map != map)
		plan++;
	for (size_t i = 0; i < entries->nr && !err; i++) {
		const struct map_ref *ref = map_entries__ref(entries, i);
		int fd;

		if (ref->name ? !!refusals__find(&loader->request->refused, NULL, ref->name) :
				!ref->entries)
			continue;
		if (ref->entries)
			fd = make_inner_map(loaded, plan, ref->entries);
		else if (live.info.type == BPF_MAP_TYPE_PROG_ARRAY)
			fd = objects__prog_fd(&loaded->objects, ref->name);
		else
			fd = bpf_map__fd(
				objects__find_map(&loaded->objects, ref->name, NULL, NULL));
		err = ref->entries && fd < 0 ? fd : live_map__fill(&live, entries, i, 1, &fd);
	}
	return err;
}

static int set_variable(const struct loaded *loaded, const struct variable *variable)
{
	struct live_map map = find_live(loaded, section_of(loaded, variable));
	__free u8 *data = map.memory ? NULL : xcalloc(1, map.value_size);
	u32 zero = 0;

	if (data && bpf_map_lookup_elem(map.fd, &zero, data))
		return pr_errno("cannot read the variables in %s", variable->section);
	variable__write(variable, data ?: map.memory);
	if (data && bpf_map_update_elem(map.fd, &zero, data, BPF_ANY))
		return pr_errno("cannot set a variable in %s", variable->section);
	return 0;
}

/* Applies the part of @state that needs no new load. */
static int apply(const struct loaded *loaded, const struct state *state, struct doubts *doubts)
{
	int err = 0;

	vec__for_each(&state->variables, variable) {
		if (!variable->constant && !err)
			err = set_variable(loaded, variable);
	}
	vec__for_each(&state->maps, entries) {
		struct live_map map = find_live(
			loaded, objects__find_map(&loaded->objects, (*entries)->map, NULL, NULL));

		if (!(*entries)->fixed && !err)
			err = fill_all(&map, *entries, doubts);
	}
	return err;
}

static int fill(const struct loader *loader)
{
	struct loaded *loaded = loader->loaded;
	int err = 0;

	for (int i = 0; i < NR_LAYERS; i++) {
		vec__for_each(&loader->layers.at[i]->maps, entries) {
			if ((*entries)->fixed && !err)
				err = fill_fixed(loader, *entries);
		}
	}
	err = err ?: apply(loaded, &loaded->suite->common, &loaded->doubts);
	vec__for_each(&loaded->maps, map) {
		if (loader->request->will_reset && !err)
			err = live_map__copy(&map->live, &map->base);
	}
	return err;
}

static int adopt(const struct loader *loader)
{
	struct loaded *loaded = loader->loaded;
	bool filled = !loader->request->unfilled;
	int err = first_of(objects__open(&loaded->objects, &loaded->suite->objects),
			   adopted__init(&loaded->adopted, &loaded->objects, filled));

	vec__for_each(&loaded->adopted.maps, map)
		err = err ?: add_map(loaded, map->map, map->live.name, dup(map->live.fd));
	return err || !filled ? err : fill(loader);
}

int loaded__init(struct loaded *loaded, const struct load_request *request)
{
	const struct suite *suite = request->suite;
	struct loader loader = { loaded, request,
				 .layers = suite__layers(suite, request->scenario) };
	int err;

	*loaded = (struct loaded){ .suite = suite };
	shims__forget();
	if (suite->is_outline)
		return adopt(&loader);
	err = first_of(shims__open(&loaded->objects, &suite->objects), prepare(&loader));
	vec__for_each(&loaded->objects.all, object)
		err = err ?: load_object(&loader, object);
	if (!request->unfilled)
		err = first_of(err, add_maps(&loader), fill(&loader));
	vec__for_each(&loader.plans, plan)
		close_fd(&plan->pattern_fd);
	vec__free(&loader.plans);
	return err;
}

int loaded__start(struct loaded *loaded, const struct scenario *scenario, struct doubts *doubts)
{
	int err = 0;

	vec__for_each(&loaded->maps, map) {
		if (loaded->started && !err)
			err = live_map__restore(&map->live, &map->base);
	}
	loaded->started = true;
	doubts__add_all(doubts, &loaded->doubts);
	return first_of(err, apply(loaded, &scenario->state, doubts),
			apply(loaded, &loaded->suite->options, doubts));
}

/*
 * The lists of an LRU map cannot be put back. They decide which entries it evicts, and what a new
 * entry costs, which is what a cold scenario measures.
 */
bool loaded__can_restart(const struct loaded *loaded, const struct scenario *scenario)
{
	vec__for_each(&loaded->maps, map) {
		if (live_map__is_lru(&map->live) &&
		    (scenario->cold || live_map__is_evicting(&map->live)))
			return false;
	}
	return loaded->started && !loaded->one_way;
}

int loaded__mark(struct loaded *loaded)
{
	int err = 0;

	vec__for_each(&loaded->maps, map) {
		map_copy__exit(&map->mark);
		err = err ?: live_map__copy(&map->live, &map->mark);
	}
	return err;
}

int loaded__rewind(struct loaded *loaded)
{
	int err = 0;

	vec__for_each(&loaded->maps, map)
		err = err ?: live_map__restore(&map->live, &map->mark);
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
