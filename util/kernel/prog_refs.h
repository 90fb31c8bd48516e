/* SPDX-License-Identifier: GPL-2.0-only */
/* A probe keeps its target loaded. Only the count of references shows that its owner has let go. */
#ifndef KERNEL_PROG_REFS_H
#define KERNEL_PROG_REFS_H

#include "base/base.h"

/*
 * Visits every program. *@iterator_fd is 0 at first, and then keeps a BPF program for the next call.
 * The caller closes it if it is above 0. It logs no error.
 */
int prog_refs__for_each(int *iterator_fd, void (*visit)(u32 id, u32 refs, void *ctx), void *ctx);

/* How many of a program's references are those of probes, ours or anyone's. */
u32 prog_refs__of_probes(u32 id);

#endif
