// SPDX-License-Identifier: GPL-2.0-only
/* Has the kernel find the function of a name. It is test-run, and attached to nothing. */
#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

char name[128];
__u64 address;

SEC("syscall")
int perf_bpf_address(void *ctx)
{
	return bpf_kallsyms_lookup_name(name, sizeof(name), 0, &address) < 0;
}

char LICENSE[] SEC("license") = "GPL";
