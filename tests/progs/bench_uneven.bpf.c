// SPDX-License-Identifier: GPL-2.0-only
/* Programs whose runs differ: by their number, their packet or their queue. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define SPEND(adds) asm volatile("r5 = 0\n.rept " #adds " - 1\nr5 += 1\n.endr" ::: "r5")

#define PORT_AT 37 /* the low byte of a UDP packet's destination */

__u64 runs;

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1000);
	__type(key, __u32);
	__type(value, __u64);
} flows SEC(".maps");

/* Each entry is 1 MiB. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, 4);
	__uint(value_size, 1 << 20);
} ballast SEC(".maps");

static long spend(__u32 index, void *ctx)
{
	SPEND(10000);
	return 0;
}

/* One run in 1,024 costs six million instructions, which is longer than a guest's timer period. */
SEC("xdp")
int sweep_600(struct xdp_md *ctx)
{
	if (++runs % 1024 == 0)
		bpf_loop(600, spend, NULL, 0);
	return XDP_PASS;
}

/* A packet for port 1 costs two million. */
SEC("xdp")
int port_200(struct xdp_md *ctx)
{
	__u8 *data = (void *)(long)ctx->data;

	if ((void *)data + PORT_AT < (void *)(long)ctx->data_end && data[PORT_AT] == 1)
		bpf_loop(200, spend, NULL, 0);
	return XDP_PASS;
}

SEC("xdp")
int by_queue(struct xdp_md *ctx)
{
	return ctx->rx_queue_index ? XDP_TX : XDP_PASS;
}

SEC("xdp")
int track(struct xdp_md *ctx)
{
	__u8 *data = (void *)(long)ctx->data;
	__u64 one = 1;
	__u32 key;

	if ((void *)data + PORT_AT >= (void *)(long)ctx->data_end)
		return XDP_DROP;
	key = data[PORT_AT - 1] << 8 | data[PORT_AT];
	if (!bpf_map_lookup_elem(&flows, &key))
		bpf_map_update_elem(&flows, &key, &one, BPF_ANY);
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
