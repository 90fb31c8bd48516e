// SPDX-License-Identifier: GPL-2.0-only
/* The verifier rejects it: it reads the packet without a look at its length. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

SEC("xdp")
int careless(struct xdp_md *ctx)
{
	return *(__u8 *)(long)ctx->data;
}

/* Before Linux 6.4 this must be left out, and not take the blame. */
SEC("netfilter")
int too_new(void *ctx)
{
	return 1;
}
