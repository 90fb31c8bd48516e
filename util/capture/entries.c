// SPDX-License-Identifier: GPL-2.0-only
#include "capture/entries.h"

#include "value/value_text.h"

bool entries__can_be_read(const struct bpf_map_info *map)
{
	switch (map->type) {
	case BPF_MAP_TYPE_LPM_TRIE:
	case BPF_MAP_TYPE_PROG_ARRAY:
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
	case BPF_MAP_TYPE_DEVMAP:
	case BPF_MAP_TYPE_DEVMAP_HASH:
		return true;
	default:
		return map__is_plain(map);
	}
}

/* Returns how many it has written. */
static u64 put_entries(FILE *out, const struct bpf_map_info *map, const struct map_copy *copy)
{
	bool is_array = map->type == BPF_MAP_TYPE_ARRAY || map->type == BPF_MAP_TYPE_PERCPU_ARRAY;
	struct entry_layout layout = entry_layout__of(map);
	size_t size = layout.stride * layout.nr_values;
	u64 nr = 0;

	for (size_t i = 0; i < copy->nr; i++) {
		if (is_array && bytes__are_zero(copy->values + i * size, size))
			continue;
		fwrite_unlocked(copy->keys + i * layout.key_size, 1, layout.key_size, out);
		fwrite_unlocked(copy->values + i * size, 1, size, out);
		nr++;
	}
	return nr;
}

int entries__copy(int fd, const struct bpf_map_info *map, FILE *out, u64 *nr,
		  struct watcher *watcher, const char *name)
{
	__cleanup(map_reader__exit) struct map_reader reader = { fd, map, .in_use = true };
	__cleanup(map_copy__exit) struct map_copy copy = {};
	int err = 0;

	for (*nr = 0; !err; copy.nr = 0) {
		double fraction;

		err = map_reader__next(&reader, &copy);
		*nr += put_entries(out, map, &copy);
		fraction = (double)reader.slots_done / MAX(map->max_entries, 1);
		err = err ?: watcher->progress(watcher, name, MIN(fraction, 1));
	}
	return err == -ENOENT ? 0 : err;
}
