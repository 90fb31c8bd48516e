// SPDX-License-Identifier: GPL-2.0-only
/* Programs that not every kernel takes: bpf_xdp_get_buff_len() came with Linux 5.18. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#ifndef CHANGED
#define CHANGED 0
#endif

SEC("xdp")
int modernized(struct xdp_md *ctx)
{
	return CHANGED && !bpf_xdp_get_buff_len(ctx) ? XDP_DROP : XDP_PASS;
}

SEC("xdp")
int always_modern(struct xdp_md *ctx)
{
	return bpf_xdp_get_buff_len(ctx) ? XDP_PASS : XDP_DROP;
}

SEC("xdp")
int portable(struct xdp_md *ctx)
{
	return ctx->data_end - ctx->data > 1000 ? XDP_DROP : XDP_PASS;
}
