// SPDX-License-Identifier: GPL-2.0-only
/* Each program repeats one thing that a CPU does, so that its time tells one number of the machine. */
#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

#include "calibrate.h"

#define PROG(name) SEC("socket") int perf_bpf_##name(struct __sk_buff *skb)

#define TEXT(number)   #number
#define STRING(number) TEXT(number)

/* r1 holds a number that the verifier does not know, and r2 is 3. */
#define REPEAT(steps, code)                                                           \
	({                                                                            \
		asm volatile("r1 = %0; r2 = 3; r3 = 0; r4 = 0; r5 = 0\n"              \
			     "*(u64 *)(r10 - 8) = r1; *(u64 *)(r10 - 16) = r1\n"      \
			     ".rept " TEXT(steps) "\n" code "\n.endr" ::"r"(unknown), \
			     "r"(words)                                               \
			     : "r0", "r1", "r2", "r3", "r4", "r5", "memory");         \
		0;                                                                    \
	})

struct line {
	__u64 words[8];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct line);
} table SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, __u32);
} hops SEC(".maps");

__u64 unknown, seed, words[2];
__u32 one, mask, spread, part;

static __always_inline __u64 next_random(__u64 random)
{
	return random * 6364136223846793005ULL + 1442695040888963407ULL;
}

PROG(empty)
{
	return 0;
}

PROG(chain)
{
	return REPEAT(CHAIN_STEPS, "r1 += r2");
}

/* Nothing here waits. The shares of loads, stores and moves are about those of compiled code. */
PROG(mix)
{
	return REPEAT(FAST_STEPS, "r3 = *(u64 *)(r10 - 8); r4 = r1; r3 += r2; r4 ^= r2\n"
				  "r5 = *(u64 *)(r10 - 8); r3 <<= 3; r5 &= r4\n"
				  "*(u64 *)(r10 - 16) = r3");
}

PROG(load)
{
	return REPEAT(FAST_STEPS, "r1 &= 8; r1 += %1; r1 = *(u64 *)(r1 + 0)");
}

PROG(forward)
{
	return REPEAT(FAST_STEPS, "r1 = *(u64 *)(%1 + 8); r1 += r2; *(u64 *)(%1 + 8) = r1");
}

PROG(spill)
{
	return REPEAT(FAST_STEPS, "r1 = *(u64 *)(r10 - 8); r1 += r2; *(u64 *)(r10 - 8) = r1");
}

PROG(divide)
{
	return REPEAT(SLOW_STEPS, "r1 /= %0; r1 |= 0x7fff0000");
}

PROG(atomic)
{
	return REPEAT(SLOW_STEPS, "lock *(u64 *)(%1 + 8) += r2");
}

PROG(jump)
{
	return REPEAT(FAST_STEPS, "r3 = %0; if r3 > 7 goto +2; r4 += r1; r5 += r1");
}

PROG(clock)
{
	for (int i = 0; i < SLOW_STEPS; i++)
		bpf_ktime_get_ns();
	return 0;
}

static __noinline __u64 work(__u64 value)
{
	asm volatile(".rept 4\nr2 = %0; r2 += 1\n.endr" : "+r"(value)::"r2");
	return value;
}

PROG(call)
{
	__u64 value = unknown;

#pragma unroll
	for (int i = 0; i < SLOW_STEPS; i++)
		value = work(value);
	return 0;
}

/* The JIT makes a direct jump of a tail call whose key it knows. */
PROG(direct)
{
	bpf_tail_call(skb, &hops, 0);
	return 0;
}

PROG(indirect)
{
	bpf_tail_call(skb, &hops, one);
	return 0;
}

/* Branches go by the bits of a random number, but never where the mask has a 0. */
PROG(branch)
{
	__u64 bits = (seed = next_random(seed)) >> 32 & mask;

	asm volatile(
		".rept " STRING(
			BRANCHES) "\n"
				  "r1 = %0; %0 >>= 1; r1 &= 1; if r1 == 0 goto +1; r1 = 0\n.endr"
		: "+r"(bits)::"r1");
	return 0;
}

/*
 * Each look-up needs the one before it. With a spread of 65, each line is on a page of its own. The
 * part moves the lines to another place in the table.
 */
PROG(chase)
{
	__u64 random = seed, loaded = 0;
	__u32 limit = mask, factor = spread, start = part;

	for (int i = 0; i < SLOW_STEPS; i++) {
		struct line *line;
		__u32 key;

		random = next_random(random);
		key = ((random >> 32 & limit) * factor ^ start) + loaded;
		line = bpf_map_lookup_elem(&table, &key);
		if (!line)
			return 1;
		loaded = line->words[0];
	}
	seed = random;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
