// SPDX-License-Identifier: GPL-2.0-only
/* Programs that write to a map, each in another way, and ones that only read. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define MAP(name, kind)                            \
	struct {                                   \
		__uint(type, BPF_MAP_TYPE_##kind); \
		__uint(max_entries, 4);            \
		__type(key, __u32);                \
		__type(value, __u32);              \
	} name SEC(".maps")

MAP(table, HASH);
MAP(array, ARRAY);
MAP(per_cpu, PERCPU_ARRAY);

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 65536);
} ring SEC(".maps");

const volatile __u64 constant = 1;
__u32 variable;

struct cursor {
	__u32 *value;
};

static __always_inline __u32 *find(void *map)
{
	__u32 key = 0;

	return bpf_map_lookup_elem(map, &key);
}

static __noinline __u32 *find_in_array(void)
{
	return find(&array);
}

static __noinline int get(const struct cursor *cursor)
{
	return cursor->value ? (int)*cursor->value : 0;
}

static __noinline int set(struct cursor *cursor)
{
	if (cursor->value)
		*cursor->value = 1;
	return 0;
}

static long set_each(__u32 index, void *cursor)
{
	__u32 *value = ((struct cursor *)cursor)->value;

	if (value)
		*value = index;
	return 0;
}

/* It changes the packet, by what it reads in each kind of map. */
SEC("xdp")
int reads(struct xdp_md *ctx)
{
	struct cursor a = { find(&table) }, b = { find_in_array() }, c = { find(&per_cpu) };
	__u32 sum = get(&a) + get(&b) + get(&c) + variable + constant;
	__u32 *data = (void *)(long)ctx->data;

	if ((void *)(data + 1) <= (void *)(long)ctx->data_end)
		*data = sum;
	return XDP_PASS;
}

SEC("xdp")
int by_variable(struct xdp_md *ctx)
{
	variable++;
	return XDP_PASS;
}

SEC("xdp")
int by_helper(struct xdp_md *ctx)
{
	__u32 key = 0;

	bpf_map_update_elem(&table, &key, &key, BPF_ANY);
	return XDP_PASS;
}

SEC("xdp")
int by_atomic(struct xdp_md *ctx)
{
	__u32 *value = find(&per_cpu);

	if (value)
		__sync_fetch_and_add(value, 1);
	return XDP_PASS;
}

SEC("xdp")
int by_function(struct xdp_md *ctx)
{
	set(&(struct cursor){ find_in_array() });
	return XDP_PASS;
}

SEC("xdp")
int by_callback(struct xdp_md *ctx)
{
	bpf_loop(2, set_each, &(struct cursor){ find(&table) }, 0);
	return XDP_PASS;
}

SEC("xdp")
int by_buffer(struct xdp_md *ctx)
{
	bpf_xdp_load_bytes(ctx, 0, &variable, sizeof(variable));
	return XDP_PASS;
}

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(values, int(void *));
} stages SEC(".maps") = { .values = { (void *)by_helper } };

SEC("xdp")
int by_tail_call(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &stages, 0);
	return XDP_PASS;
}

/* No other program has its map. */
SEC("xdp")
int by_ring(struct xdp_md *ctx)
{
	__u64 event = 0;

	bpf_ringbuf_output(&ring, &event, sizeof(event), 0);
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
