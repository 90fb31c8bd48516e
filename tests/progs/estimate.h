/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs share whose estimates are set beside their real times. */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <bpf/bpf_helpers.h>

#define PROG(name) SEC("tc") int name(struct __sk_buff *ctx)

/* The compiler forgets what it knows of the value. */
#define OPAQUE(value) asm volatile("" : "+r"(value))

#define UNROLLED(i, times) _Pragma("unroll") for (int i = 0; i < (times); i++)

#define MAP(name, kind, size, key_type, value_type, flags) \
	struct {                                           \
		__uint(type, BPF_MAP_TYPE_##kind);         \
		__uint(max_entries, size);                 \
		__uint(map_flags, flags);                  \
		__type(key, key_type);                     \
		__type(value, value_type);                 \
	} name SEC(".maps")

/* The program fill_MAP gives a map the keys from 0 on. */
#define FILLER(map, size)                                                         \
	static long add_to_##map(__u32 key, void *unused)                         \
	{                                                                         \
		return !!bpf_map_update_elem(&map, &key, &(__u64){ 0 }, BPF_ANY); \
	}                                                                         \
	PROG(fill_##map)                                                          \
	{                                                                         \
		bpf_loop(size, add_to_##map, NULL, 0);                            \
		return TC_ACT_OK;                                                 \
	}

struct line {
	__u64 words[8];
};

__u64 state = 1, result;

static __always_inline __u32 draw(void)
{
	state = state * 2862933555777941757ULL + 3037000493ULL;
	return state >> 32;
}

static __always_inline int keep(__u64 value)
{
	result = value;
	return TC_ACT_OK;
}

/*
 * Looks up keys below @size at random. If they are @chained, each needs the value before it. The next
 * run needs them all, or the kernel's repeat loop would overlap whole runs.
 */
static __always_inline int look_up(void *map, __u32 size, int times, int chained)
{
	__u64 sum = 0;

	UNROLLED(i, times)
	{
		__u32 key = (draw() + (chained ? sum : 0)) & (size - 1);
		__u64 *value = bpf_map_lookup_elem(map, &key);

		if (!value)
			return TC_ACT_SHOT;
		sum += *value;
	}
	state += sum;
	return keep(sum);
}

char LICENSE[] SEC("license") = "GPL";
