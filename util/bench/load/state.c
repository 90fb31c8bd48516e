// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the maps and variables of loaded objects hold. The entries that cannot be taken out again and
 * the state that all scenarios share go in once. A copy of that is the base from which each scenario
 * starts. A second copy, the mark, is made after the set-ups, and each cold pass goes back to it.
 */
#include <bpf/bpf.h>

#include "base/log.h"
#include "bench/load/loaded.h"

int loaded__add_map(struct loaded *loaded, struct loaded_map map, const char *name, int fd)
{
	struct loaded_map *added = vec__push(&loaded->maps);
	int err;

	*added = map;
	err = live_map__init(&added->live, name, fd);
	if (!err && live_map__is_one_way(&added->live))
		loaded->one_way = added->live.name;
	if (!err && added->live.info.type == BPF_MAP_TYPE_RINGBUF)
		return ringbufs__add(&loaded->ringbufs, name, fd);
	return err;
}

/* Returns a copy, since the list grows with each inner map. Its fd is -1 if there is no such map. */
static struct loaded_map find_map(const struct loaded *loaded, const struct bpf_map *map)
{
	vec__for_each(&loaded->maps, other) {
		if (other->map == map)
			return *other;
	}
	return (struct loaded_map){ .live.fd = -1 };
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
static int make_inner_map(struct loaded *loaded, const struct loaded_map *outer,
			  const struct map_entries *entries)
{
	const struct bpf_map_info *info = &outer->inner.info;
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = info->map_flags);
	int fd, err;

	/* The kernel compares BTF with the pattern's only for these, and some types take none. */
	if (outer->inner.typed_by) {
		opts.btf_fd = bpf_object__btf_fd(outer->inner.typed_by);
		opts.btf_key_type_id = info->btf_key_type_id;
		opts.btf_value_type_id = info->btf_value_type_id;
	}
	fd = bpf_map_create(info->type, NULL, info->key_size, info->value_size, info->max_entries,
			    &opts);
	if (fd < 0)
		return pr_errno("cannot make an inner map for %s", outer->live.name);
	err = first_of(
		loaded__add_map(loaded, (struct loaded_map){}, entries->map, fd),
		fill_all(&loaded->maps.items[loaded->maps.nr - 1].live, entries, &loaded->doubts));
	return err ?: fd;
}

static int fill_fixed(struct loaded *loaded, const struct map_entries *entries,
		      const refusals_t *refused)
{
	const struct objects *objects = &loaded->objects;
	struct loaded_map map = find_map(loaded,
					 objects__find_map(objects, entries->map, NULL, NULL));
	int err = 0;

	if (!entries->refs.nr)
		return fill_all(&map.live, entries, &loaded->doubts);
	for (size_t i = 0; i < entries->nr && !err; i++) {
		const struct map_ref *ref = map_entries__ref(entries, i);
		int fd;

		if (ref->name ? !!refusals__find(refused, NULL, ref->name) : !ref->entries)
			continue;
		if (ref->entries)
			fd = make_inner_map(loaded, &map, ref->entries);
		else if (map.live.info.type == BPF_MAP_TYPE_PROG_ARRAY)
			fd = objects__prog_fd(objects, ref->name);
		else
			fd = bpf_map__fd(objects__find_map(objects, ref->name, NULL, NULL));
		err = ref->entries && fd < 0 ? fd : live_map__fill(&map.live, entries, i, 1, &fd);
	}
	return err;
}

static int set_variable(const struct loaded *loaded, const struct variable *variable)
{
	struct live_map map =
		find_map(loaded, objects__find_section(&loaded->objects, variable)).live;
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
		struct loaded_map map = find_map(
			loaded, objects__find_map(&loaded->objects, (*entries)->map, NULL, NULL));

		if (!(*entries)->fixed && !err)
			err = fill_all(&map.live, *entries, doubts);
	}
	return err;
}

int loaded__fill(struct loaded *loaded, const struct load_request *request)
{
	struct layers layers = suite__layers(loaded->suite, request->scenario);
	int err = 0;

	layers__for_each(&layers, maps, entries) {
		if ((*entries)->fixed && !err)
			err = fill_fixed(loaded, *entries, &request->refused);
	}
	err = err ?: apply(loaded, &loaded->suite->common, &loaded->doubts);
	vec__for_each(&loaded->maps, map) {
		if (request->will_reset && !err)
			err = live_map__copy(&map->live, &map->base);
	}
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
