// SPDX-License-Identifier: GPL-2.0-only
/* Programs whose work depends on what a loader prepares, in the style of bpf2go, with sections of their own. */
#include <linux/bpf.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct event {
	__u64 words[3];
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4096);
	__type(value, struct event);
} ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(value, struct event);
} samples SEC(".maps");

SEC("own_router")
int forward(struct xdp_md *ctx)
{
	struct bpf_fib_lookup route = { .family = 2,
					.ifindex = ctx->ingress_ifindex,
					.ipv4_dst = bpf_htonl(0xc6336407) };

	if (bpf_fib_lookup(ctx, &route, sizeof(route), 0))
		return XDP_PASS;
	return (int)bpf_redirect(route.ifindex, 0);
}

SEC("own_hook")
int find_socket(struct __sk_buff *skb)
{
	struct bpf_sock_tuple tuple = { .ipv4.dport = bpf_htons(53) };
	struct bpf_sock *socket = bpf_sk_lookup_udp(skb, &tuple, sizeof(tuple.ipv4),
						    BPF_F_CURRENT_NETNS, 0);

	if (!socket)
		return 0;
	bpf_sk_release(socket);
	return (int)bpf_ringbuf_output(&ring, &(struct event){}, sizeof(struct event), 0) + 2;
}

char LICENSE[] SEC("license") = "GPL";
