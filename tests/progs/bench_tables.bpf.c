// SPDX-License-Identifier: GPL-2.0-only
/* A program that remembers flows in a table of its CPU, and does more work on the odd ones. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define FLOW_AT 28 /* the end of the source address, to the source port */

struct table {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__uint(map_flags, BPF_F_ZERO_SEED);
	__type(key, __u64);
	__type(value, __u64);
} table0 SEC(".maps"), table1 SEC(".maps"), table2 SEC(".maps"), table3 SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, 4);
	__type(key, __u32);
	__array(values, struct table);
} tables SEC(".maps") = { .values = { &table0, &table1, &table2, &table3 } };

SEC("xdp")
int by_table(struct xdp_md *ctx)
{
	__u64 *flow = (void *)(long)ctx->data + FLOW_AT, key, zero = 0;
	__u32 cpu = bpf_get_smp_processor_id();
	void *table = bpf_map_lookup_elem(&tables, &cpu);

	if (!table || (void *)(flow + 1) > (void *)(long)ctx->data_end)
		return XDP_ABORTED;
	key = *flow;
	if (cpu & 1)
		asm volatile(".rept 200\nr5 = 1\n.endr" ::: "r5");
	if (bpf_map_lookup_elem(table, &key))
		return XDP_DROP;
	bpf_map_update_elem(table, &key, &zero, BPF_ANY);
	return XDP_PASS;
}
