// SPDX-License-Identifier: GPL-2.0-only
/* The same programs beside a map of a type that no kernel has. */
#include "bench_refused.bpf.c" /* NOLINT(bugprone-suspicious-include) */

struct {
	__uint(type, 999);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} too_new SEC(".maps");
