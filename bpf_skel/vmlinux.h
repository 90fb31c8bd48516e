/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The few kernel types that our BPF programs need. Structures list only the fields in use, and
 * CO-RE finds their offsets in the running kernel.
 */
#ifndef __VMLINUX_H__
#define __VMLINUX_H__

#include <linux/bpf.h>
#include <stdbool.h>

#define __kernel_type __attribute__((preserve_access_index))

struct kernfs_node {
	__u64 id;
} __kernel_type;

struct cgroup {
	struct kernfs_node *kn;
} __kernel_type;

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
} __kernel_type;

enum cgroup_subsys_id {
	perf_event_cgrp_id,
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
} __kernel_type;

#define TASK_NEW   0x800 /* in __state */
#define PF_EXITING 0x4	 /* in flags */

struct thread_info {
	__u32 cpu;
} __kernel_type;

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	unsigned int flags;
	struct css_set *cgroups;
	unsigned short migration_disabled;
	int rcu_read_lock_nesting;
	__u64 stime;
	unsigned long nvcsw;
	unsigned long nivcsw;
	int pid, tgid;
	struct pid *thread_pid;
} __kernel_type;

struct bpf_prog_aux {
	struct {
		__s64 counter;
	} __kernel_type refcnt;
	__u32 id;
} __kernel_type;

struct bpf_prog {
	struct bpf_prog_aux *aux;
	enum bpf_prog_type type;
} __kernel_type;

struct bpf_iter_meta {
	struct seq_file *seq;
} __kernel_type;

struct bpf_iter__bpf_prog {
	struct bpf_iter_meta *meta;
	struct bpf_prog *prog;
} __kernel_type;

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
} __kernel_type;

#endif
