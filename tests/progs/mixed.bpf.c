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

#define CLOCK_MONOTONIC 1
#define EXPIRIES	3

struct clock {
	struct bpf_timer timer;
	__u32 expiries;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct clock);
} clocks SEC(".maps");

static int expire(void *map, __u32 *key, struct clock *clock)
{
	THOUSAND();
	if (++clock->expiries < EXPIRIES)
		bpf_timer_start(&clock->timer, 0, 0);
	return 0;
}

/* Its first run starts a timer, which expires three times. */
SEC("fentry/security_inode_permission")
int timed(void *ctx)
{
	struct clock *clock = bpf_map_lookup_elem(&clocks, &(__u32){ 0 });

	if (clock && !bpf_timer_init(&clock->timer, &clocks, CLOCK_MONOTONIC)) {
		bpf_timer_set_callback(&clock->timer, expire);
		bpf_timer_start(&clock->timer, 0, 0);
	}
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
