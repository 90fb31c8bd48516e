// SPDX-License-Identifier: GPL-2.0-only
/* The compiler gives the head of this loop no line, and it follows the code of another. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

SEC("xdp")
int fill(struct xdp_md *ctx)
{
	volatile char bytes[200];

	bytes[0] = (char)ctx->rx_queue_index; /* before_the_loop */
#pragma clang loop unroll(disable)
	for (int i = 0; i < 200; i++)
		bytes[i] = (char)i;
	return XDP_PASS;
}
