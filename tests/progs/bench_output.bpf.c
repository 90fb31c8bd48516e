// SPDX-License-Identifier: GPL-2.0-only
/* Programs that write to their packets. Two of them write something else after their change. */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <bpf/bpf_helpers.h>

#ifndef CHANGED
#define CHANGED 0
#endif

#define TTL   22
#define DPORT 36

__u64 runs, port, noise;

static __always_inline __u8 *headers(struct xdp_md *ctx)
{
	__u8 *data = (void *)(long)ctx->data;

	return data + 42 <= (__u8 *)(long)ctx->data_end ? data : NULL;
}

SEC("xdp")
int forgets_address(struct xdp_md *ctx)
{
	__u8 *data = headers(ctx);

	if (data && !CHANGED)
		__builtin_memset(data, 0x42, 6);
	return XDP_TX;
}

SEC("xdp")
int spares_port_53(struct xdp_md *ctx)
{
	__u8 *data = headers(ctx);

	if (data && !(CHANGED && !data[DPORT] && data[DPORT + 1] == 53))
		data[TTL]--;
	return XDP_TX;
}

/* It writes the time, a counter, a hash and a random number that it keeps. The change asks for more. */
SEC("tc")
int stamps(struct __sk_buff *skb)
{
	__u64 stamp[4];

	if (CHANGED)
		noise = bpf_get_prandom_u32() + bpf_ktime_get_ns();
	port = port ?: bpf_get_prandom_u32();
	stamp[0] = bpf_ktime_get_ns();
	stamp[1] = ++runs;
	stamp[2] = bpf_get_hash_recalc(skb);
	stamp[3] = port + bpf_get_prandom_u32();
	return bpf_skb_store_bytes(skb, 14, stamp, sizeof(stamp), 0) ? TC_ACT_SHOT : TC_ACT_OK;
}
