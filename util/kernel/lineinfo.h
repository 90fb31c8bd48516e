/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Asks the kernel where a program's JITed code is, and which lines and maps it stands for. All is
 * copied, and stays valid after the program is unloaded. Nothing here logs an error.
 */
#ifndef KERNEL_LINEINFO_H
#define KERNEL_LINEINFO_H

#include "model/jit.h"

/* Gives only the addresses of its functions, and none if it is not JITed. NULL if it is gone. */
struct jit_prog *lineinfo__read(u32 id, const char *name);

/* Adds the names of its functions, their lines and their maps, unless that has been tried. */
void lineinfo__describe(struct jit_prog *prog);

#endif
