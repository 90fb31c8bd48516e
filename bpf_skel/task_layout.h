/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_SKEL_TASK_LAYOUT_H
#define BPF_SKEL_TASK_LAYOUT_H

#include <linux/types.h>

/* Offsets into the running kernel's task_struct; 0 for a field that it lacks. */
struct task_layout {
	__u32 exec_start;
	__u32 nvcsw;
	__u32 nivcsw;
	__u32 migration_disabled;
	__u32 rcu_read_lock_nesting;
};

#endif
