// SPDX-License-Identifier: GPL-2.0-only
/* Programs whose time is in proportion to a setting, for the benchmark of the native gate. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

const volatile __u32 rounds = 20;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 64);
	__type(key, __u32);
	__type(value, __u64);
} table SEC(".maps");

/* Each instruction waits for the one before, so a busy sibling CPU hardly slows it. */
SEC("xdp")
int chain(struct xdp_md *ctx)
{
	__u64 sum = ctx->ingress_ifindex;

	for (__u32 i = 0; i < rounds; i++)
		asm volatile(".rept 30\n%0 += %0\n.endr" : "+r"(sum));
	return XDP_PASS;
}

/* These overlap, and compete with a sibling. */
SEC("xdp")
int lookups(struct xdp_md *ctx)
{
	for (__u32 i = 0; i < rounds; i++) {
		__u32 key = i;

		bpf_map_lookup_elem(&table, &key);
		bpf_map_lookup_elem(&table, &key);
	}
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
