// SPDX-License-Identifier: GPL-2.0-only
/* With CHANGED, it differs in all that an inventory has. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#ifdef CHANGED
#define PICK(old, new) new
#else
#define PICK(old, new) old
#endif

struct flow {
	__u32 address;
	__u16 PICK(sport, dport), PICK(dport, sport);
};

struct counter {
	__u32 packets;
	PICK(__u32 spare, struct bpf_spin_lock lock);
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, PICK(10, 1000));
	__uint(map_flags, PICK(0, BPF_F_NO_PREALLOC));
	__type(key, struct flow);
	__type(value, struct counter);
} flows SEC(".maps");

#define MAP(name, kind)                 \
	struct {                        \
		__uint(type, kind);     \
		__uint(max_entries, 4); \
		__type(key, __u32);     \
		__type(value, __u64);   \
	} name SEC(".maps")

MAP(PICK(removed, added), BPF_MAP_TYPE_ARRAY);
MAP(retyped, PICK(BPF_MAP_TYPE_HASH, BPF_MAP_TYPE_LRU_HASH));

static __noinline int add(struct counter *counter)
{
#ifdef CHANGED
	bpf_spin_lock(&counter->lock);
	__sync_fetch_and_add(&counter->packets, 1);
	bpf_spin_unlock(&counter->lock);
#endif
	return counter->packets ? XDP_PASS : XDP_DROP;
}

SEC("xdp")
int count(struct xdp_md *ctx)
{
	struct counter *counter = bpf_map_lookup_elem(&flows, &(struct flow){});

	return counter ? add(counter) : XDP_DROP;
}

SEC("xdp")
int untouched(struct xdp_md *ctx)
{
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
