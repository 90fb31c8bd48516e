/* SPDX-License-Identifier: GPL-2.0-only */
/* Programs of known cost: @adds instructions more than an empty one, on amd64 and arm64. */
#ifndef TESTS_PROGS_BENCH_ADDS_H
#define TESTS_PROGS_BENCH_ADDS_H

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define ADDS(section, name, adds, verdict)                               \
	SEC(section)                                                     \
	__attribute__((naked)) int name(void)                            \
	{                                                                \
		asm volatile("r0 = %[start]\n"                           \
			     ".rept %[count]\n"                          \
			     "r0 += 1\n"                                 \
			     ".endr\n"                                   \
			     "exit\n" ::[start] "i"((verdict) - (adds)), \
			     [count] "i"(adds));                         \
	}

char LICENSE[] SEC("license") = "GPL";

#endif
