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

struct sched_entity {
	__u64 exec_start;
} __kernel_type;

struct task_struct {
	struct sched_entity se;
	unsigned short migration_disabled;
	int rcu_read_lock_nesting;
	unsigned long nvcsw;
	unsigned long nivcsw;
} __kernel_type;

struct bpf_prog_aux {
	struct {
		__s64 counter;
	} __kernel_type refcnt;
	__u32 id;
} __kernel_type;

struct bpf_prog {
	struct bpf_prog_aux *aux;
} __kernel_type;

struct bpf_iter_meta {
	struct seq_file *seq;
} __kernel_type;

struct bpf_iter__bpf_prog {
	struct bpf_iter_meta *meta;
	struct bpf_prog *prog;
} __kernel_type;

#endif
