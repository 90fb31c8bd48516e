/* SPDX-License-Identifier: GPL-2.0-only */
/* The same work for programs of any type. Each counts its own runs, which "hook runs" reads. */
#ifndef TESTS_BODY_H
#define TESTS_BODY_H

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

__u64 runs;

#define TEN(text) text text text text text text text text text text

/* A hundred adds, and the instruction that gives them a register. */
static __always_inline void work(void)
{
	asm volatile("r1 = 0\n" TEN(TEN("r1 += 1\n")) : : : "r1");
}

static __always_inline int body(int result)
{
	__sync_fetch_and_add(&runs, 1);
	work();
	return result;
}

char LICENSE[] SEC("license") = "GPL";

#endif
