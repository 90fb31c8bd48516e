/* SPDX-License-Identifier: GPL-2.0-only */
/* Programs of known cost, on which measurements are calibrated. Nothing here logs an error. */
#ifndef KERNEL_SYNTHETIC_PROG_H
#define KERNEL_SYNTHETIC_PROG_H

#include "kernel/prog.h"

/* What the kernel needs to load a program of some type. */
struct prog_load_info {
	int type;
	int attach_type;
	int pass; /* what such a program returns to let everything through */
};

/* Loads a program that costs @adds instructions more than an empty one. Returns its fd. */
int synthetic_prog__load_adds(const struct prog_load_info *info, int adds);

struct empty_prog {
	int fd;
	enum bpf_prog_type type;
	u32 func_id; /* the BTF id of the empty function */
};

/*
 * Loads a socket filter, XDP, raw tracepoint or syscall program. The empty function is like @func in
 * its number of arguments, and in being the program itself or one that it calls.
 */
int empty_prog__load(struct empty_prog *prog, enum bpf_prog_type type,
		     const struct prog_func *func);
int empty_prog__run(const struct empty_prog *prog, int runs);

/* Loads an empty fentry program for the empty function of @target. Returns its fd. */
int empty_prog__load_fentry(const struct empty_prog *target);

static inline void empty_prog__unload(struct empty_prog *prog)
{
	close_fd(&prog->fd);
}

#endif
