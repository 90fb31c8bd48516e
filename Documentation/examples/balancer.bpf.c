// SPDX-License-Identifier: GPL-2.0-only
/*
 * The load balancer of suites.md. It wraps the packets for a virtual address in a second IP header,
 * and sends them to a backend. A flow gets its backend from a ring, and keeps it in a table.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define RING_SIZE 4093

struct service {
	__be32 address;
	__be16 port;
	__u16 proto;
};

struct flow {
	struct service service;
	__be32 client;
	__u32 client_port;
};

struct headers {
	struct ethhdr eth;
	struct iphdr ip;
	struct udphdr ports; /* TCP has them in the same place */
} __attribute__((packed));

const volatile __be32 own_address;

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} stages SEC(".maps");

/* The value is the number of the service's ring. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16);
	__type(key, struct service);
	__type(value, __u32);
} services SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 16 * RING_SIZE);
	__type(key, __u32);
	__type(value, __be32);
} rings SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 8192);
	__type(key, struct flow);
	__type(value, __be32);
} flows SEC(".maps");

static __always_inline __be32 *choose_backend(const struct flow *flow, __u32 ring)
{
	__u32 hash = (flow->client ^ flow->client_port) * 2654435761U;
	__u32 slot = ring * RING_SIZE + hash % RING_SIZE;
	__be32 *backend = bpf_map_lookup_elem(&rings, &slot);

	if (backend)
		bpf_map_update_elem(&flows, flow, backend, BPF_ANY);
	return backend;
}

static __always_inline __sum16 checksum(struct iphdr *ip)
{
	__u32 sum = bpf_csum_diff(NULL, 0, (__be32 *)ip, sizeof(*ip), 0);

	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

/* The packet goes back to the router that it came from. */
static __always_inline int wrap(struct xdp_md *ctx, const struct headers *old, __be32 backend)
{
	struct ethhdr eth = { .h_proto = bpf_htons(ETH_P_IP) };
	struct iphdr ip = { .version = 4, .ihl = 5, .ttl = 64, .protocol = IPPROTO_IPIP };
	struct headers *new;

	__builtin_memcpy(eth.h_dest, old->eth.h_source, ETH_ALEN);
	__builtin_memcpy(eth.h_source, old->eth.h_dest, ETH_ALEN);
	ip.tot_len = bpf_htons(bpf_ntohs(old->ip.tot_len) + sizeof(ip));
	ip.saddr = own_address;
	ip.daddr = backend;
	ip.check = checksum(&ip);

	if (bpf_xdp_adjust_head(ctx, -(int)sizeof(ip)))
		return XDP_DROP;
	new = (void *)(long)ctx->data;
	if ((void *)(new + 1) > (void *)(long)ctx->data_end)
		return XDP_DROP;
	new->eth = eth;
	new->ip = ip;
	return XDP_TX;
}

SEC("xdp")
int balance(struct xdp_md *ctx)
{
	struct headers *packet = (void *)(long)ctx->data;
	struct flow flow;
	__be32 *backend;
	__u32 *ring;

	if ((void *)(packet + 1) > (void *)(long)ctx->data_end)
		return XDP_PASS;
	if (packet->eth.h_proto != bpf_htons(ETH_P_IP) || packet->ip.ihl != 5)
		return XDP_PASS;

	flow.service.address = packet->ip.daddr;
	flow.service.port = packet->ports.dest;
	flow.service.proto = packet->ip.protocol;
	ring = bpf_map_lookup_elem(&services, &flow.service);
	if (!ring)
		return XDP_PASS;

	flow.client = packet->ip.saddr;
	flow.client_port = packet->ports.source;
	backend = bpf_map_lookup_elem(&flows, &flow);
	if (!backend)
		backend = choose_backend(&flow, *ring);
	if (!backend)
		return XDP_DROP;
	return wrap(ctx, packet, *backend);
}

/* This one is attached, so that the balancer can be replaced while packets flow. */
SEC("xdp")
int entry(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &stages, 0);
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
