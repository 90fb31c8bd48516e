// SPDX-License-Identifier: GPL-2.0-only
/* Programs of which it is known how many cache lines a run has to take from another CPU. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define SOURCE_PORT_AT 34

#ifndef CHANGED
#define CHANGED 0
#endif

#define MAP(name, kind, entries, value_type)       \
	struct {                                   \
		__uint(type, BPF_MAP_TYPE_##kind); \
		__uint(max_entries, entries);      \
		__type(key, __u32);                \
		__type(value, value_type);         \
	} name SEC(".maps")

struct locked {
	struct bpf_spin_lock lock;
	__u32 count;
};

struct padded {
	__u64 count, padding[15];
};

MAP(own, PERCPU_ARRAY, 1, __u64);
MAP(total, ARRAY, 1, __u64);
MAP(guarded, ARRAY, 1, struct locked);
MAP(packed, ARRAY, 8, __u32);
MAP(spaced, ARRAY, 8, struct padded);
MAP(flows, HASH, 1024, __u64);
MAP(recent, LRU_HASH, 1024, __u64);

static __always_inline void *at(void *map, __u32 key)
{
	return bpf_map_lookup_elem(map, &key);
}

static __always_inline int count(__u64 *counter)
{
	if (counter)
		__sync_fetch_and_add(counter, 1);
	return XDP_PASS;
}

/* The change makes its counter one for all CPUs. */
SEC("xdp") int counter(struct xdp_md *ctx)
{
	return count(CHANGED ? at(&total, 0) : at(&own, 0));
}

/* The change writes to the flow's entry, which was only read. */
SEC("xdp") int per_flow(struct xdp_md *ctx)
{
	__u16 *port = (void *)(long)ctx->data + SOURCE_PORT_AT;
	__u64 zero = 0, *entry;
	__u32 key;

	if ((void *)(port + 1) > (void *)(long)ctx->data_end)
		return XDP_DROP;
	key = *port;
	entry = at(&flows, key);
	if (!entry)
		bpf_map_update_elem(&flows, &key, &zero, BPF_ANY);
	return CHANGED ? count(entry) : XDP_PASS;
}

/* The change takes the padding away. */
SEC("xdp") int slots(struct xdp_md *ctx)
{
	__u32 cpu = bpf_get_smp_processor_id();
	__u32 *slot = CHANGED ? at(&packed, cpu) : at(&spaced, cpu);

	if (slot)
		++*slot;
	return XDP_PASS;
}

SEC("xdp") int with_lock(struct xdp_md *ctx)
{
	struct locked *value = at(&guarded, 0);

	if (!value)
		return XDP_DROP;
	bpf_spin_lock(&value->lock);
	value->count++;
	bpf_spin_unlock(&value->lock);
	return XDP_PASS;
}

#if CHANGED
SEC("xdp") int evicts(struct xdp_md *ctx)
{
	__u32 key = bpf_get_prandom_u32();
	__u64 zero = 0;

	bpf_map_update_elem(&recent, &key, &zero, BPF_ANY);
	return XDP_PASS;
}

struct service {
	__u64 flags, padding[15];
	struct {
		__u64 limit, packets;
	} stats;
};

MAP(services, HASH, 1, struct service);

struct {
	__u64 enabled, seen, padding[15], far;
} settings __attribute__((aligned(64)));

/* In both places, one member that is only read is beside a counter, and one is far from it. */
SEC("xdp") int neighbours(struct xdp_md *ctx)
{
	struct service *service = at(&services, 0), fresh = {};
	__u32 key = 0;

	if (!service)
		return bpf_map_update_elem(&services, &key, &fresh, BPF_ANY) ?: XDP_PASS;
	count(&settings.seen);
	count(&service->stats.packets);
	return service->flags + service->stats.limit + settings.enabled + settings.far + XDP_PASS;
}
#endif

/* Returns 100 times the number of its CPU, plus that CPU's value. */
SEC("tc") int whose(struct __sk_buff *skb)
{
	__u64 *value = at(&own, 0);

	return 100 * bpf_get_smp_processor_id() + (value ? *value : 0);
}
