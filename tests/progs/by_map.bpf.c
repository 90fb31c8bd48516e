// SPDX-License-Identifier: GPL-2.0-only
/* A program that reads a table too large for any cache, and three small maps. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define LARGE_ENTRIES (1 << 20)

struct line {
	__u64 words[8];
};

#define MAP(name, kind, entries, Value)            \
	struct {                                   \
		__uint(type, BPF_MAP_TYPE_##kind); \
		__uint(max_entries, entries);      \
		__type(key, __u32);                \
		__type(value, Value);              \
	} name SEC(".maps")

MAP(large, ARRAY, LARGE_ENTRIES, struct line);
MAP(counters, PERCPU_ARRAY, 1, __u64);
MAP(ports, HASH, 100, __u64);

__u32 position;

SEC("xdp")
int by_map(struct xdp_md *ctx)
{
	__u32 zero = 0, key = position = (position * 1664525 + 1013904223) % LARGE_ENTRIES;
	struct line *line = bpf_map_lookup_elem(&large, &key);
	__u64 *counter = bpf_map_lookup_elem(&counters, &zero);

	if (!line || !counter || bpf_map_lookup_elem(&ports, &zero))
		return XDP_ABORTED;
	*counter += line->words[0]; /* the_miss */
	return XDP_PASS;
}
