/* SPDX-License-Identifier: GPL-2.0-only */
/* tracefs knows tasks only by their ids in the initial pid namespace. */
#ifndef FTRACE_PIDS_H
#define FTRACE_PIDS_H

#include "base/vec.h"

typedef VEC(int) pid_list_t;

/* Turns thread ids as we see them into those. Threads that have gone may be dropped. */
int pids__to_global(pid_list_t *pids);

#endif
