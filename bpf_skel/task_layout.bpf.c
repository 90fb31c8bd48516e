// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks up the fields of task_struct that the profiler reads. It is apart from the probes so that it
 * can be a light skeleton, and they need no relocation against the kernel's BTF.
 */
#include "vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "profiler.h"

#define offset_or_0(field)                                          \
	(bpf_core_field_exists(struct task_struct, field) ?         \
		 bpf_core_field_offset(struct task_struct, field) : \
		 0)

/*
 * Returns the offset of the enum task_field in its argument. A map for all of them would take longer
 * to load than a run for each. It is only ever test-run, but bpftool wants a tracepoint named.
 */
SEC("raw_tp/none")
int perf_bpf_fields(__u64 *args)
{
	switch (args[0]) {
	case TASK_CPU:
		return offset_or_0(thread_info.cpu);
	case TASK_STIME:
		return bpf_core_field_offset(struct task_struct, stime);
	case TASK_NVCSW:
		return bpf_core_field_offset(struct task_struct, nvcsw);
	case TASK_NIVCSW:
		return bpf_core_field_offset(struct task_struct, nivcsw);
	case TASK_MIGRATION:
		return offset_or_0(migration_disabled);
	default:
		return offset_or_0(rcu_read_lock_nesting);
	}
}

char LICENSE[] SEC("license") = "GPL";
