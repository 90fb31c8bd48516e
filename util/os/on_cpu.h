/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes each test run on the CPU of its packet. A process is one benchmark, so this is global. */
#ifndef OS_ON_CPU_H
#define OS_ON_CPU_H

#include "base/base.h"

#define ANY_CPU (~0U)

/*
 * Until this is called, all work is done where the caller is, which is now on @home. An @emulated CPU
 * first lets the others finish, whose instructions would be in the time of its work.
 */
void on_cpu__enable(u32 home, bool emulated);

/* Returns what @work returns, or -ENXIO if the CPU is not ours. It logs no error. */
int on_cpu__call(u32 cpu, int (*work)(void *ctx), void *ctx);

#endif
