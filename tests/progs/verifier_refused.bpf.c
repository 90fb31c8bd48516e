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
