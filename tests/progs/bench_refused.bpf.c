// SPDX-License-Identifier: GPL-2.0-only
/* After its change, the verifier rejects a stage that only large packets get to. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#ifndef CHANGED
#define CHANGED 0
#endif

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} stages SEC(".maps");

SEC("xdp")
int stage(struct xdp_md *ctx)
{
	return CHANGED ? *(__u8 *)(long)ctx->data : XDP_DROP;
}

SEC("xdp")
int entry(struct xdp_md *ctx)
{
	if (ctx->data_end - ctx->data > 1000)
		bpf_tail_call(ctx, &stages, 0);
	return XDP_PASS;
}

SEC("xdp")
int bystander(struct xdp_md *ctx)
{
	return XDP_PASS;
}
