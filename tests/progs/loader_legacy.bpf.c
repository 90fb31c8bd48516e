// SPDX-License-Identifier: GPL-2.0-only
/* An object of the form that Aya makes: it has BTF, and a map in the section "maps". */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#ifndef ADDS
#define ADDS 100
#endif

__u32 BLOCKED_BY_THE_LOADER[7] SEC("maps") = { BPF_MAP_TYPE_HASH, 4, 4, 1024 };

SEC("xdp")
int firewall(struct xdp_md *ctx)
{
	__u32 key = 0, *verdict = bpf_map_lookup_elem(BLOCKED_BY_THE_LOADER, &key);

	if (!verdict)
		return XDP_ABORTED;
	asm volatile(".rept %0\nr1 = 1\n.endr" : : "i"(ADDS) : "r1"); /* the slow line */
	return (int)*verdict;
}

char LICENSE[] SEC("license") = "GPL";
