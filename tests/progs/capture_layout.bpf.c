// SPDX-License-Identifier: GPL-2.0-only
/* Entries with dirty padding, and variables with defaults. capture_layout_changed has others. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#ifndef CHANGED
#define CHANGED 0
#endif

struct pair {
#if CHANGED
	__u32 wide;
	__u8 narrow;
#else
	__u8 narrow;
	__u32 wide;
#endif
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4);
	__type(key, struct pair);
	__type(value, struct pair);
} pairs SEC(".maps");

const volatile __u32 rounds = CHANGED ? 100 : 1;

static __always_inline struct pair *make(struct pair *pair, __u8 narrow, __u32 wide, __u8 padding)
{
	__builtin_memset(pair, padding, sizeof(*pair));
	pair->narrow = narrow;
	pair->wide = wide;
	return pair;
}

/* The first two keys differ only in their padding. */
SEC("xdp")
int fill(struct xdp_md *ctx)
{
	struct pair key, value;

	bpf_map_update_elem(&pairs, make(&key, 1, 2, 0), make(&value, 3, 4, 170), BPF_ANY);
	bpf_map_update_elem(&pairs, make(&key, 1, 2, 85), make(&value, 5, 6, 0), BPF_ANY);
	bpf_map_update_elem(&pairs, make(&key, 7, 8, 85), make(&value, 9, 10, 0), BPF_ANY);
	return XDP_PASS;
}

static __always_inline __u32 get(__u8 narrow, __u32 wide, __u8 padding)
{
	struct pair key;
	const struct pair *value = bpf_map_lookup_elem(&pairs, make(&key, narrow, wide, padding));

	return value ? 10 * value->narrow + value->wide : 0;
}

SEC("xdp")
int check(struct xdp_md *ctx)
{
	if (get(1, 2, 0) == 34 && get(1, 2, 85) == 56 && !get(7, 8, 0) && rounds)
		return XDP_PASS;
	return XDP_DROP;
}

char LICENSE[] SEC("license") = "GPL";
