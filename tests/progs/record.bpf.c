// SPDX-License-Identifier: GPL-2.0-only
/* Programs of known cost for the tests of record. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define SPEND(instructions) \
	asm volatile("r1 = 0\n.rept %0 - 1\nr1 += 1\n.endr" : : "i"(instructions) : "r1")

#define CLOCK_MONOTONIC 1
#define SWEEPS		1000

struct sweeper {
	struct bpf_timer timer;
	__u32 sweeps;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct sweeper);
} sweepers SEC(".maps");

static int sweep(void *map, __u32 *key, struct sweeper *sweeper)
{
	SPEND(20000);
	if (++sweeper->sweeps % SWEEPS)
		bpf_timer_start(&sweeper->timer, bpf_get_prandom_u32() % 65536, 0);
	return 0;
}

static long step(__u32 index, void *ctx)
{
	SPEND(100);
	return 0;
}

/* Each run sets off SWEEPS calls of sweep(), unless those are under way. step() is part of the run. */
SEC("tc")
int arm_timer(struct __sk_buff *skb)
{
	struct sweeper *sweeper = bpf_map_lookup_elem(&sweepers, &(__u32){ 0 });

	if (!sweeper)
		return 0;
	bpf_loop(2, step, NULL, 0);
	bpf_timer_init(&sweeper->timer, &sweepers, CLOCK_MONOTONIC);
	bpf_timer_set_callback(&sweeper->timer, sweep);
	bpf_timer_start(&sweeper->timer, 0, 0);
	return 0;
}

SEC("tc")
int equal_lines(struct __sk_buff *skb)
{
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	SPEND(50);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
