/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of kernel functions. */
#ifndef FTRACE_SYMBOLS_H
#define FTRACE_SYMBOLS_H

#include "ftrace/profile.h"

/* Names all functions of @profile; by their address, if the kernel will not tell. */
void symbols__name(struct profile *profile);

/* The slow way of doing that, from text as /proc/kallsyms has it. It may leave some out. */
void symbols__name_from_list(struct profile *profile, FILE *kallsyms);

#endif
