// SPDX-License-Identifier: GPL-2.0-only
/* Writes two ids for each thread in the reader's pid namespace: the one there, and the global one. */
#include "vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

struct upid {
	int nr;
} __kernel_type;

struct pid {
	unsigned int level;
	struct upid numbers[1];
} __kernel_type;

SEC("iter/task")
int perf_bpf_pids(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task, *reader = (void *)bpf_get_current_task();
	__u64 level = BPF_CORE_READ(reader, thread_pid, level);
	struct upid *upid;
	int record[2];

	if (!task)
		return 0;
	upid = (void *)BPF_CORE_READ(task, thread_pid) +
	       bpf_core_field_offset(((struct pid *)0)->numbers) +
	       level * bpf_core_type_size(struct upid);
	record[0] = BPF_CORE_READ(upid, nr);
	record[1] = task->pid;
	bpf_seq_write(ctx->meta->seq, record, sizeof(record));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
