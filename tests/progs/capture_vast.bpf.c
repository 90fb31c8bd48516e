// SPDX-License-Identifier: GPL-2.0-only
/* A map that takes a while to copy. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define NR_SLOTS 4000000

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, NR_SLOTS);
	__type(key, __u32);
	__type(value, __u64);
} vast SEC(".maps");

SEC("xdp")
int set_last(struct xdp_md *ctx)
{
	bpf_map_update_elem(&vast, &(__u32){ NR_SLOTS - 1 }, &(__u64){ 7 }, BPF_ANY);
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
