/* SPDX-License-Identifier: GPL-2.0-only */
/* On a hybrid CPU, a figure means something only together with the kind of core that gave it. */
#ifndef BENCH_NATIVE_CORE_KIND_H
#define BENCH_NATIVE_CORE_KIND_H

/* Returns one of the fastest CPUs that this thread may use: if possible, the one that it is on. */
int core_kind__choose_cpu(void);

/* Returns a text such as "on cpu_core", to be freed; or NULL if all cores are alike. */
char *core_kind__describe(int cpu);

#endif
