/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * On x86-64 the count of tail calls is passed to a function in a register, which the trampolines of
 * older kernels overwrite. With a probe on such a function, a cycle of tail calls never ends.
 */
#ifndef COUNTER_PROFILER_TAIL_CALLS_H
#define COUNTER_PROFILER_TAIL_CALLS_H

#include <sys/utsname.h>

#include "kernel/prog.h"

bool tail_calls__can_loop_on(const struct utsname *kernel);

/* Returns -ELOOP, and logs nothing, if a probe on @func of @prog could hang a CPU. */
int tail_calls__check(const struct prog *prog, const struct prog_func *func);

#endif
