/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A thread on each CPU, for work that has to be done there. One thread that moved would take its
 * stack along, and that would look like memory which the CPUs share.
 */
#ifndef OS_CPU_THREADS_H
#define OS_CPU_THREADS_H

#include "base/vec.h"

/* A zeroed set has no threads. Each is started when it is first needed. */
struct cpu_threads {
	VEC(struct cpu_thread *) by_cpu;
};

/* Begins @work on @cpu, which has to be idle. It fails if that CPU is not ours, and reports nothing. */
int cpu_threads__start(struct cpu_threads *threads, u32 cpu, int (*work)(void *ctx), void *ctx);

/* Returns what the work has returned. */
int cpu_threads__wait(struct cpu_threads *threads, u32 cpu);

void cpu_threads__exit(struct cpu_threads *threads);

#endif
