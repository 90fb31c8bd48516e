// SPDX-License-Identifier: GPL-2.0-only
/* The same programs after their changes. */
#define CHANGED 1
#include "bench_cpus.bpf.c" /* NOLINT(bugprone-suspicious-include) */
