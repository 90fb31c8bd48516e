/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lets the processes that read a program's events run as soon as they are woken.
 *
 * A program pays for a wake-up only if the reader has caught up. On a real machine a reader has a CPU
 * to itself, and mostly has. In a guest with one CPU that would be up to the scheduler, whose choice
 * changes with as little as the length of a path. So readers get a real-time priority there.
 */
#ifndef KERNEL_READERS_H
#define KERNEL_READERS_H

#include "base/vec.h"
#include "kernel/prog.h"

/* A zeroed set is empty. */
struct readers {
	VEC(struct reader) all;
};

/* Whether it has a ring buffer or an array of perf buffers. */
bool prog__sends_events(const struct prog *prog);

/* Raises the threads that process @pid has now, and ourselves above them. Its children stay as they are. */
void readers__add(struct readers *readers, int pid);

/* Raises their new threads. A process that never sleeps is lowered until it does, or nothing else would run. */
void readers__refresh(struct readers *readers);

void readers__exit(struct readers *readers);

#endif
