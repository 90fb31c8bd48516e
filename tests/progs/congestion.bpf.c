// SPDX-License-Identifier: GPL-2.0-only
/* A struct_ops program: a TCP congestion control whose init() does the usual work. */
#include "body.h"

struct tcp_congestion_ops {
	void (*init)(void *sk);
	__u32 (*ssthresh)(void *sk);
	__u32 (*undo_cwnd)(void *sk);
	void (*cong_avoid)(void *sk, __u32 ack, __u32 acked);
	char name[16];
};

SEC("struct_ops/init")
int on_struct_ops(__u64 *ctx)
{
	return body(0);
}

SEC("struct_ops/ssthresh")
int threshold(__u64 *ctx)
{
	return 10;
}

SEC("struct_ops/undo_cwnd")
int undo(__u64 *ctx)
{
	return 10;
}

SEC("struct_ops/cong_avoid")
int avoid(__u64 *ctx)
{
	return 0;
}

SEC(".struct_ops")
struct tcp_congestion_ops fixture = {
	.init = (void *)on_struct_ops,
	.ssthresh = (void *)threshold,
	.undo_cwnd = (void *)undo,
	.cong_avoid = (void *)avoid,
	.name = "fixture",
};
