// SPDX-License-Identifier: GPL-2.0-only
/* The demo: a small firewall that drops blocked sources and keeps a count for each port. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct prefix {
	__u32 len;
	__be32 address;
};

struct traffic {
	__u64 packets;
	__u64 bytes;
};

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(max_entries, 1024);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, struct prefix);
	__type(value, __u32);
} blocked SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_HASH);
	__uint(max_entries, 1024);
	__type(key, __u32);
	__type(value, struct traffic);
} by_port SEC(".maps");

static __always_inline void account(__u32 port, __u64 bytes)
{
	struct traffic *traffic = bpf_map_lookup_elem(&by_port, &port);
	struct traffic first = { 1, bytes };

	if (!traffic) {
		bpf_map_update_elem(&by_port, &port, &first, BPF_NOEXIST);
		return;
	}
	traffic->packets++;
	traffic->bytes += bytes;
}

SEC("xdp")
int xdp_filter(struct xdp_md *ctx)
{
	void *data = (void *)(long)ctx->data, *end = (void *)(long)ctx->data_end;
	struct ethhdr *eth = data;
	struct iphdr *ip = (void *)(eth + 1);
	struct prefix source = { .len = 32 };
	struct udphdr *ports; /* TCP has them in the same place */

	if ((void *)(ip + 1) > end || eth->h_proto != bpf_htons(ETH_P_IP))
		return XDP_PASS;
	if (ip->ihl < 5)
		return XDP_DROP;

	source.address = ip->saddr;
	if (bpf_map_lookup_elem(&blocked, &source))
		return XDP_DROP;
	if (ip->protocol != IPPROTO_UDP && ip->protocol != IPPROTO_TCP)
		return XDP_PASS;

	ports = (void *)ip + ip->ihl * 4L;
	if ((void *)(ports + 1) > end)
		return XDP_DROP;
	account(bpf_ntohs(ports->dest), end - data);
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
