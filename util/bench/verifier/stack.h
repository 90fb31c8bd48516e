/* SPDX-License-Identifier: GPL-2.0-only */
/* The stack that the deepest chain of calls in a program takes. */
#ifndef BENCH_VERIFIER_STACK_H
#define BENCH_VERIFIER_STACK_H

#include "bench/verifier/log.h"

/* @log is that of the program's load. Returns bytes, or -1 if the kernel does not tell enough. */
s64 prog__deepest_stack(int prog_fd, const struct verifier_log *log);

#endif
