// SPDX-License-Identifier: GPL-2.0-only
/* The verifier walks each round of the loop, and gives up at a million instructions. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

SEC("xdp")
int too_complex(struct xdp_md *ctx)
{
	__u32 sum = 0;

#pragma clang loop unroll(disable)
	for (__u32 i = 0; i < 400000; i++)
		sum += *(volatile __u32 *)&ctx->rx_queue_index ^ i; /* endless */
	return sum ? XDP_PASS : XDP_DROP;
}

/* Each way through the branches ends at another offset, so the verifier can merge few of them. */
SEC("xdp")
int many_paths(struct xdp_md *ctx)
{
	__u8 *data = (void *)(long)ctx->data, *end = (void *)(long)ctx->data_end;
	__u64 sum = 0;

#pragma unroll
	for (int i = 0; i < 100; i++) {
		if (bpf_get_prandom_u32() & 1)
			asm volatile("%0 += %1" : "+r"(data) : "i"(1 + i * i / 16));
		if (data + 1 > end)
			return XDP_DROP;
		asm volatile("%0 += %1" : "+r"(sum) : "r"((__u64)*data));
	}
	return sum ? XDP_PASS : XDP_DROP;
}
