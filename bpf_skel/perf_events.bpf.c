// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lists the counters and timers that run a program, among the open files of all processes. No
 * system call tells of one that was attached by ioctl(), as bpftrace and BCC do.
 */
#include "vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "perf_events.h"

struct perf_event_attr {
	__u32 type;
	__u64 config;
	__u64 sample_period;
	__u64 freq : 1;
} __kernel_type;

struct perf_event {
	struct perf_event_attr attr;
	struct bpf_prog *prog;
	__u32 orig_type; /* from Linux 6.4, which gives the clocks types of their own */
} __kernel_type;

struct file {
	struct {
		struct dentry *dentry;
	} __kernel_type f_path;
	void *private_data;
} __kernel_type;

struct dentry {
	struct {
		const unsigned char *name;
	} __kernel_type d_name;
	struct dentry *d_parent;
} __kernel_type;

struct bpf_iter__task_file {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
	struct file *file;
} __kernel_type;

const volatile int our_pid;

/* An anonymous file is its own parent, which no file that a user can name is. */
static __always_inline bool is_perf_event(struct file *file)
{
	static const char wanted[] = "[perf_event]";
	struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);
	char name[sizeof(wanted)];

	if (BPF_CORE_READ(dentry, d_parent) != dentry ||
	    bpf_probe_read_kernel(name, sizeof(name), BPF_CORE_READ(dentry, d_name.name)))
		return false;
	for (unsigned int i = 0; i < sizeof(wanted); i++) {
		if (name[i] != wanted[i])
			return false;
	}
	return true;
}

SEC("iter/task_file")
int perf_bpf_events(struct bpf_iter__task_file *ctx)
{
	struct task_struct *task = ctx->task;
	struct file *file = ctx->file;
	struct event_with_prog out = {};
	struct perf_event *event;

	if (!task || !file || !is_perf_event(file))
		return 0;
	event = BPF_CORE_READ(file, private_data);
	if (BPF_CORE_READ(event, prog, type) != BPF_PROG_TYPE_PERF_EVENT)
		return 0;
	out.prog_id = BPF_CORE_READ(event, prog, aux, id);
	out.type = bpf_core_field_exists(event->orig_type) ? BPF_CORE_READ(event, orig_type) :
							     BPF_CORE_READ(event, attr.type);
	out.config = BPF_CORE_READ(event, attr.config);
	out.period = BPF_CORE_READ(event, attr.sample_period);
	out.freq = BPF_CORE_READ_BITFIELD_PROBED(&event->attr, freq);
	if (bpf_get_current_pid_tgid() >> 32 == (__u64)our_pid)
		out.pid = BPF_CORE_READ(task, tgid);
	bpf_seq_write(ctx->meta->seq, &out, sizeof(out));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
