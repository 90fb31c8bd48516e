// SPDX-License-Identifier: GPL-2.0-only
/* What objects have in the field: buffers for events, an LRU map, and sections of all ages. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

const int folded = XDP_PASS;
__u32 runs;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 65536);
} ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} samples SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1000);
	__type(key, __u32);
	__type(value, __u32);
} flows SEC(".maps");

/* Unless somebody reads the ring, it has no room from the 16th run on. */
SEC("xdp")
int to_ring(struct xdp_md *ctx)
{
	void *event = bpf_ringbuf_reserve(&ring, 4096, 0);

	if (!event)
		return XDP_DROP;
	bpf_ringbuf_submit(event, 0);
	return XDP_PASS;
}

SEC("xdp")
int to_perf(struct xdp_md *ctx)
{
	bpf_perf_event_output(ctx, &samples, BPF_F_CURRENT_CPU, &runs, sizeof(runs));
	return folded;
}

static long skip(void *map, void *key, void *value, void *ctx)
{
	return 0;
}

SEC("socket")
int count_flows(struct __sk_buff *skb)
{
	return (int)bpf_for_each_map_elem(&flows, skip, NULL, 0);
}

/* The start of the kernel's struct bpf_nf_ctx, and of the state that it points to. */
struct hook_context {
	const struct {
		__u8 hook, family;
	} * state;
};

SEC("netfilter")
int only_ipv4(struct hook_context *ctx)
{
	return ctx->state->family == 2;
}

#define RETURNS(section, name, verdict) \
	SEC(section)                    \
	int name(void *ctx)             \
	{                               \
		return verdict;         \
	}

RETURNS("tcx/ingress", new_tc, 2)
RETURNS("classifier/ingress", old_tc, 2)
RETURNS("xdp_firewall", old_xdp, XDP_DROP)
RETURNS("from-netdev", homemade, 0)
RETURNS("lwt_seg6local", on_some_kernels, BPF_OK)

char LICENSE[] SEC("license") = "GPL";
