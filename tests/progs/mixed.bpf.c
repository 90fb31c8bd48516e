// SPDX-License-Identifier: GPL-2.0-only
/* Programs whose runs are unlike each other, for the tool "mixed". */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define TEN(text)  text text text text text text text text text text
#define THOUSAND() asm volatile(TEN(TEN(TEN("r5 = 1\n"))) : : : "r5")

#define GETPPID_AMD64 110
#define GETPPID_ARM64 173

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 16);
} events SEC(".maps");

/* Most runs leave at once. The others take 1,000 instructions, or 6,000, and wake the reader. */
static __always_inline int filter(__u64 *args, int heavy)
{
	__u64 event = 1;

	if (args[1] != GETPPID_AMD64 && args[1] != GETPPID_ARM64)
		return 0;
	THOUSAND();
	if (heavy) {
		THOUSAND();
		THOUSAND();
		THOUSAND();
		THOUSAND();
		THOUSAND();
	}
	bpf_ringbuf_output(&events, &event, sizeof(event), BPF_RB_FORCE_WAKEUP);
	return 0;
}

SEC("raw_tp/sys_enter")
int light(__u64 *args)
{
	return filter(args, 0);
}

SEC("raw_tp/sys_enter")
int heavy(__u64 *args)
{
	return filter(args, 1);
}

/* inner() runs twice inside it. */
SEC("tp/syscalls/sys_enter_faccessat")
int outer(char **record)
{
	char path[32];

	bpf_probe_read_user_str(path, sizeof(path), record[3]);
	bpf_probe_read_user_str(path, sizeof(path), record[3]);
	return 0;
}

SEC("fentry/strncpy_from_user_nofault")
int inner(void *ctx)
{
	THOUSAND();
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
