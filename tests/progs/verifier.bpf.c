// SPDX-License-Identifier: GPL-2.0-only
/* Programs whose verification is known. Tests find lines by the comments at their ends. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

const volatile __u32 rounds = 300;
const volatile int deep = 1;

/* Three instructions a round, and the verifier walks each round. */
#define LOOP(times)                                                             \
	asm volatile("r1 = 0; r2 = %0; 1: r1 += 1; r3 = r1; if r1 < r2 goto 1b" \
		     :                                                          \
		     : "r"((long)(times))                                       \
		     : "r1", "r2", "r3")

static __always_inline void inlined(void)
{
	LOOP(rounds); /* long */
}

static __noinline int called(int value)
{
	LOOP(10); /* short */
	return value;
}

/* The second way of each branch ends where the verifier has been before. */
SEC("xdp")
int loops(struct xdp_md *ctx)
{
	if (ctx->rx_queue_index)
		bpf_get_smp_processor_id();
	inlined();
	if (ctx->ingress_ifindex > 7)
		bpf_get_smp_processor_id();
	return called(ctx->rx_queue_index) ? XDP_DROP : XDP_PASS;
}

SEC("kprobe")
int probe(void *ctx)
{
	LOOP(100); /* probe */
	return 0;
}

#define FRAME(bytes) asm volatile("r1 = 0; *(u64 *)(r10 - " #bytes ") = r1" ::: "r1")

static __noinline int leaf(int value)
{
	FRAME(40);
	return value + 1;
}

static __noinline int middle(int value)
{
	FRAME(128);
	return leaf(value) + 1;
}

static __noinline int wide(int value)
{
	FRAME(160);
	return value + 2;
}

/* The deepest chain is 64 + 128 + 40 bytes. If it is switched off, 64 + 160 remain. */
SEC("xdp")
int chains(struct xdp_md *ctx)
{
	FRAME(64);
	if (deep && middle(ctx->rx_queue_index) == 5)
		return XDP_DROP;
	return wide(ctx->rx_queue_index) == 5 ? XDP_DROP : XDP_PASS;
}
