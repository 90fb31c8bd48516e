// SPDX-License-Identifier: GPL-2.0-only
/* Programs whose verdict or cost tells what packet and what state they were given. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define SPEND(adds) asm volatile("r5 = 0\n.rept " #adds " - 1\nr5 += 1\n.endr" ::: "r5")

struct frame {
	struct ethhdr eth;
	struct iphdr ip;
	struct udphdr udp;
} __attribute__((packed));

const volatile int constant = XDP_PASS;
int initialised = 1;
short zeroed;
__u64 runs;

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_HASH);
	__uint(max_entries, 4);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
	__type(key, __be16);
	__type(value, __u32);
} bench_verdicts SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, __u32);
} stages SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 65536);
} events SEC(".maps");

static __always_inline struct frame *frame_of(struct xdp_md *ctx, __u32 more)
{
	struct frame *frame = (void *)(long)ctx->data;

	if ((void *)(frame + 1) + more > (void *)(long)ctx->data_end ||
	    frame->eth.h_proto != bpf_htons(ETH_P_IP) || frame->ip.protocol != IPPROTO_UDP)
		return NULL;
	return frame;
}

static __always_inline int adds_up(const void *data, int len, __u32 sum)
{
	for (int i = 0; i < len / 2; i++)
		sum += bpf_ntohs(((const __u16 *)data)[i]);
	return sum % 0xffff == 0;
}

/* Passes a UDP packet of 64 bytes whose lengths and checksums are right. */
SEC("xdp")
int validate(struct xdp_md *ctx)
{
	struct frame *frame = frame_of(ctx, 64 - sizeof(*frame));

	if (!frame || frame->ip.tot_len != bpf_htons(50) || frame->udp.len != bpf_htons(30))
		return XDP_ABORTED;
	if (!adds_up((void *)frame + ETH_HLEN, 20, 0) ||
	    !adds_up((void *)frame + ETH_HLEN + 12, 8 + 30, IPPROTO_UDP + 30))
		return XDP_DROP;
	return XDP_PASS;
}

/* Drops a packet that it has seen before. */
SEC("xdp")
int hop(struct xdp_md *ctx)
{
	struct frame *frame = frame_of(ctx, 0);

	return frame && frame->ip.ttl-- == 64 ? XDP_TX : XDP_DROP;
}

SEC("socket")
int variables(struct __sk_buff *skb)
{
	return constant * 10000 + initialised * 100 + zeroed;
}

SEC("xdp")
int by_port(struct xdp_md *ctx)
{
	struct frame *frame = frame_of(ctx, 0);
	__be16 port = frame ? frame->udp.dest : 0;
	__u32 *verdict = bpf_map_lookup_elem(&bench_verdicts, &port);

	return !frame ? XDP_ABORTED : verdict ? (int)*verdict : XDP_PASS;
}

SEC("xdp")
int first_stage(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &stages, 1);
	return XDP_ABORTED;
}

SEC("?xdp")
int second_stage(struct xdp_md *ctx)
{
	SPEND(1000);
	return XDP_TX;
}

/* The two of each pair differ only in what they spend. */

#define PERIODIC(name, period, adds)        \
	SEC("xdp")                          \
	int name(struct xdp_md *ctx)        \
	{                                   \
		if (++runs % (period) == 0) \
			SPEND(adds);        \
		return XDP_PASS;            \
	}

PERIODIC(binary_64, 1024, 64)
PERIODIC(binary_1088, 1024, 1088)
PERIODIC(decimal_64, 200, 64)
PERIODIC(decimal_264, 200, 264)

#define ON_PORT_1(name, adds)                                 \
	SEC("xdp")                                            \
	int name(struct xdp_md *ctx)                          \
	{                                                     \
		struct frame *frame = frame_of(ctx, 0);       \
                                                              \
		if (frame && frame->udp.dest == bpf_htons(1)) \
			SPEND(adds);                          \
		return XDP_PASS;                              \
	}

ON_PORT_1(port_100, 100)
ON_PORT_1(port_500, 500)

#define REPORTING(name, adds)                                        \
	SEC("xdp")                                                   \
	int name(struct xdp_md *ctx)                                 \
	{                                                            \
		void *event = bpf_ringbuf_reserve(&events, 4096, 0); \
                                                                     \
		if (event) {                                         \
			SPEND(adds);                                 \
			bpf_ringbuf_submit(event, 0);                \
		}                                                    \
		return XDP_PASS;                                     \
	}

REPORTING(ring_100, 100)
REPORTING(ring_500, 500)

#define LOOP(name, adds)                                \
	static long name##_step(__u32 index, void *ctx) \
	{                                               \
		SPEND(adds);                            \
		return 0;                               \
	}                                               \
	SEC("?xdp")                                     \
	int name(struct xdp_md *ctx)                    \
	{                                               \
		bpf_loop(10000, name##_step, NULL, 0);  \
		return XDP_PASS;                        \
	}

/* About a quarter of the guest's timer period, and more than two periods. */
LOOP(loop_100, 100)
LOOP(loop_101, 101)
LOOP(loop_900, 900)

char LICENSE[] SEC("license") = "GPL";
