// SPDX-License-Identifier: GPL-2.0-only
/* Its verdict tells what state it has found. Its names are longer than the kernel keeps them. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define SPEND(adds) asm volatile(".rept %0\nr0 += 1\n.endr" : : "i"(adds) : "r0")

struct entry {
	__u64 words[3];
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1024);
	__type(key, __u32);
	__type(value, struct entry);
} a_table_with_a_long_name SEC(".maps");

const volatile __u32 constant = 1;
__u32 runs, verdict = XDP_PASS;

SEC("xdp")
int a_program_with_a_long_name(struct xdp_md *ctx)
{
	struct entry *found = bpf_map_lookup_elem(&a_table_with_a_long_name, &(__u32){ 7 });

	if (found && found->words[1] == 9)
		return XDP_TX;
	if (!runs++ && constant) {
		SPEND(5000);
		return XDP_DROP;
	}
	return (int)verdict;
}

char LICENSE[] SEC("license") = "GPL";
