/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways in which the kernel calls a program. */
#ifndef KERNEL_CALLER_H
#define KERNEL_CALLER_H

#include "base/base.h"

enum prog_caller {
	CALLER_KERNEL, /* its own code, through a pointer */
	CALLER_XDP_DISPATCHER,
	CALLER_TRAMPOLINE, /* fentry, fexit, fmod_ret, LSM and struct_ops */
	NR_CALLERS,
};

/* The kernel's types, which take megabytes. They are read if needed; a zeroed struct has none. */
struct kernel_types {
	struct btf *vmlinux;
};

/* Returns NULL if the kernel has none. */
struct btf *kernel_types__vmlinux(struct kernel_types *types);

/* The types of module @btf_id, to be freed, if @type_id is not among the kernel's own; or NULL. */
struct btf *kernel_types__module(struct kernel_types *types, u32 btf_id, u32 type_id);

void kernel_types__exit(struct kernel_types *types);

enum prog_caller prog__caller(int fd, struct kernel_types *types);

#endif
