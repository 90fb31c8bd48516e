// SPDX-License-Identifier: GPL-2.0-only
/* The verifier takes a program with an arena only after its loader has mapped that, as libbpf 1.4 does. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define MAP_TYPE_ARENA 33

struct {
	__uint(type, MAP_TYPE_ARENA);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 4);
} arena SEC(".maps");

SEC("xdp")
int with_arena(struct xdp_md *ctx)
{
	asm volatile("" : : "r"(&arena));
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
