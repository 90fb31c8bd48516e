// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks up the fields of task_struct that the profiler reads. It is apart from the probes so that it
 * can be a light skeleton, and they need no relocation against the kernel's BTF.
 */
#include "vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "profiler.h"

/* No global variable: light skeletons have those only if bpftool's and libbpf's versions agree. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct task_layout));
} perf_bpf_layout SEC(".maps");

#define find(field)                                                                       \
	do {                                                                              \
		if (bpf_core_field_exists(struct task_struct, field))                     \
			layout->field = bpf_core_field_offset(struct task_struct, field); \
	} while (0)

/* It is only ever test-run, but bpftool wants a tracepoint named. */
SEC("raw_tp/none")
int perf_bpf_fields(void *ctx)
{
	struct task_layout *layout = bpf_map_lookup_elem(&perf_bpf_layout, &(__u32){ 0 });

	if (!layout)
		return 0;
	layout->stime = bpf_core_field_offset(struct task_struct, stime);
	layout->nvcsw = bpf_core_field_offset(struct task_struct, nvcsw);
	layout->nivcsw = bpf_core_field_offset(struct task_struct, nivcsw);
	if (bpf_core_field_exists(struct task_struct, thread_info.cpu))
		layout->cpu = bpf_core_field_offset(struct task_struct, thread_info.cpu);
	find(migration_disabled);
	find(rcu_read_lock_nesting);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
