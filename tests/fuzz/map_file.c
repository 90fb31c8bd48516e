// SPDX-License-Identifier: GPL-2.0-only
/* Two bytes for the shape of a map, and then its file. */
#include "value/map_file.h"

#include "quiet.h"
#include "ranges.h"

static const enum bpf_map_type types[] = { BPF_MAP_TYPE_HASH, BPF_MAP_TYPE_LPM_TRIE,
					   BPF_MAP_TYPE_PERCPU_HASH, BPF_MAP_TYPE_PROG_ARRAY };

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(map_entries__free_p) struct map_entries *entries = NULL;
	__cleanup(blob__exit) struct blob text = {};
	__cleanup(doubts__exit) struct doubts doubts = {};
	struct map_shape shape = { "m", .key = { .what = "the key", .doubts = &doubts },
				   .value = { .what = "the value", .doubts = &doubts },
				   .room = UINT_MAX };

	if (size < 2 || has_long_range(data, size))
		return 0;
	be_quiet();
	shape.type = types[data[0] / 64];
	shape.key.size = data[0] % 32;
	shape.value.size = data[1] % 32;
	text = blob__copy(data + 2, size - 2);
	if (map_file__parse(&shape, &text, "file", &entries))
		return 0;
	for (size_t i = 1; shape.key.size && i < entries->nr; i++) {
		if (memcmp(map_entries__key(entries, i - 1), map_entries__key(entries, i),
			   shape.key.size) >= 0)
			abort();
	}
	return 0;
}
