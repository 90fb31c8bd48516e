// SPDX-License-Identifier: GPL-2.0-only
/* Programs that return what they find in their state, their context and their packet. */
#include <linux/bpf.h>
#include <linux/if_packet.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

enum mode {
	MODE_OFF,
	MODE_STRICT = 5
};

struct settings {
	__u32 mtu;
	__u8 audit : 1, level : 3;
	struct {
		char name[8];
	} owner;
};

const volatile struct settings cfg = { .mtu = 1500, .level = 2 };
volatile enum mode mode;
__u16 ports[4];
__u32 runs;

#define MAP(name, map_type, key_type, size) \
	struct name {                       \
		__uint(type, map_type);     \
		__uint(max_entries, size);  \
		__type(key, key_type);      \
		__type(value, __u32);       \
	} name SEC(".maps")

struct flow {
	__be32 address;
	__be16 port;
	__u8 proto;
};

MAP(flows, BPF_MAP_TYPE_LRU_HASH, struct flow, 4096);
MAP(counts, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, 4);
MAP(ring, BPF_MAP_TYPE_ARRAY, __u32, 2048);
MAP(stages, BPF_MAP_TYPE_PROG_ARRAY, __u32, 4);
MAP(sockets, BPF_MAP_TYPE_XSKMAP, __u32, 4);

struct {
	__uint(type, BPF_MAP_TYPE_STACK);
	__uint(max_entries, 4);
	__type(value, __u32);
} spare SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, 2);
	__type(key, __u32);
	__array(values, struct counts);
} tables SEC(".maps");

static __always_inline __u32 value_at(void *map, __u32 key)
{
	__u32 *value = map ? bpf_map_lookup_elem(map, &key) : NULL;

	return value ? *value : 0;
}

/* Returns what it was before. */
static __always_inline __u32 increment(void *map, __u32 key)
{
	__u32 *value = map ? bpf_map_lookup_elem(map, &key) : NULL;

	return value ? (*value)++ : 0;
}

SEC("socket")
int settings(struct __sk_buff *skb)
{
	return cfg.mtu * 100000 + cfg.audit * 10000 + cfg.level * 1000 + mode * 100 +
	       ports[2] * 10 + (cfg.owner.name[1] == 'b');
}

SEC("socket")
int known_flow(struct __sk_buff *skb)
{
	struct flow flow;
	__u32 *value;

	__builtin_memset(&flow, 0, sizeof(flow));
	flow.address = bpf_htonl(0x0a000007);
	flow.port = bpf_htons(80);
	flow.proto = 6;
	value = bpf_map_lookup_elem(&flows, &flow);
	return value ? *value : 0;
}

SEC("socket")
int far_in_ring(struct __sk_buff *skb)
{
	return value_at(&ring, 65536);
}

SEC("socket")
int in_table(struct __sk_buff *skb)
{
	return value_at(bpf_map_lookup_elem(&tables, &(__u32){ 1 }), 3);
}

/* It changes each kind of state, and each digit of its result is what one of them held. */
SEC("socket")
int traces(struct __sk_buff *skb)
{
	__u32 top = 0, one = 1;
	struct flow flow;
	int seen;

	__builtin_memset(&flow, 0, sizeof(flow));
	seen = !!bpf_map_update_elem(&flows, &flow, &one, BPF_NOEXIST);
	bpf_map_pop_elem(&spare, &top);
	return top * 100000 + seen * 10000 + runs++ * 1000 + increment(&counts, 1) * 100 +
	       increment(&ring, 2000) * 10 + increment(bpf_map_lookup_elem(&tables, &one), 0);
}

SEC("tc")
int by_mark(struct __sk_buff *skb)
{
	return skb->mark * 100 + skb->cb[1];
}

static __noinline int mark_of(struct __sk_buff *skb)
{
	return skb->mark;
}

SEC("tc")
int by_mark_in_function(struct __sk_buff *skb)
{
	return skb->len > 1000 ? bpf_get_prandom_u32() : mark_of(skb) + 1;
}

SEC("tc")
int by_vlan(struct __sk_buff *skb)
{
	return skb->vlan_present;
}

SEC("tc")
int by_hash(struct __sk_buff *skb)
{
	return skb->hash & 1;
}

SEC("raw_tp/sys_enter")
int by_argument(__u64 *args)
{
	return args[1];
}

SEC("tc")
int for_us(struct __sk_buff *skb)
{
	return skb->pkt_type == PACKET_HOST ? 100 : 200;
}

SEC("tc")
int grow(struct __sk_buff *skb)
{
	return bpf_skb_change_tail(skb, skb->len + 100, 0);
}

SEC("tc")
int length(struct __sk_buff *skb)
{
	return skb->len;
}

/* bench_stage.bpf.c has what it calls. */
SEC("tc")
int dispatch(struct __sk_buff *skb)
{
	increment(&counts, 0);
	bpf_tail_call(skb, &stages, 2);
	return 999;
}

SEC("tc")
int again(struct __sk_buff *skb)
{
	bpf_tail_call_static(skb, &stages, 0);
	return 0;
}

SEC("xdp")
int to_socket(struct xdp_md *ctx)
{
	return bpf_redirect_map(&sockets, 0, XDP_PASS);
}

SEC("xdp")
int forward(struct xdp_md *ctx)
{
	/* No host forwards to the limited broadcast address. */
	struct bpf_fib_lookup route = { .family = 2, .ifindex = 1, .ipv4_dst = ~0U };

	return bpf_fib_lookup(ctx, &route, sizeof(route), 0) ? XDP_PASS : XDP_TX;
}

char LICENSE[] SEC("license") = "GPL";
