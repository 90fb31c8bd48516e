// SPDX-License-Identifier: GPL-2.0-only
/* Changes that the mean of the runs does not show, and programs that only look suspect. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#ifdef CHANGED
#define PICK(old, new) new
#else
#define PICK(old, new) old
#endif

#define SPEND(nr) asm volatile(".rept %0\nr5 = 0\n.endr" ::"i"(nr) : "r5")

#define MAP(name, kind)                            \
	struct {                                   \
		__uint(type, BPF_MAP_TYPE_##kind); \
		__uint(max_entries, 1);            \
		__type(key, __u32);                \
		__type(value, __u32);              \
	} name SEC(".maps")

MAP(ports, DEVMAP);
MAP(spare, HASH);
MAP(inner, HASH);

struct {
	__uint(type, BPF_MAP_TYPE_HASH_OF_MAPS);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(values, typeof(inner));
} tables SEC(".maps") = { .values = { &inner } };

int stage(struct xdp_md *ctx);

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(values, int(struct xdp_md *));
} stages SEC(".maps") = { .values = { stage } };

struct timer {
	struct bpf_timer timer;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct timer);
} timers SEC(".maps");

__u64 runs;

/* None of the tests' packets is. */
static __always_inline int is_large(struct xdp_md *ctx)
{
	return ctx->data_end - ctx->data > 1000;
}

SEC("tc") int socket_found(struct __sk_buff *skb)
{
	struct bpf_sock_tuple tuple = {};
	struct bpf_sock *sk = bpf_sk_lookup_udp(skb, &tuple, sizeof(tuple.ipv4), -1, 0);

	if (sk) {
		SPEND(PICK(2, 2000)); /* with a socket */
		bpf_sk_release(sk);
	}
	return 0;
}

SEC("xdp") int rare_work(struct xdp_md *ctx)
{
	if (++runs % 1000000 == 0)
		SPEND(PICK(100, 3000));
	return XDP_PASS;
}

SEC("xdp") int stage(struct xdp_md *ctx)
{
	SPEND(PICK(10, 500));
	return XDP_PASS;
}

SEC("xdp") int before_stage(struct xdp_md *ctx)
{
	if (is_large(ctx))
		bpf_tail_call(ctx, &stages, 0);
	return XDP_PASS;
}

SEC("xdp") int within_limit(struct xdp_md *ctx)
{
	SPEND(1000);
	if (is_large(ctx))
		SPEND(PICK(1, 9));
	return XDP_PASS;
}

SEC("xdp") int reworded(struct xdp_md *ctx)
{
	if (!is_large(ctx))
		return XDP_PASS;
#ifdef CHANGED
	SPEND(100 + 100);
	SPEND(400 - 100);
#else
	SPEND(500);
#endif
	return XDP_DROP;
}

static __noinline int inspect(void)
{
	SPEND(PICK(2, 1002)); /* for one port */
	return XDP_PASS;
}

SEC("xdp") int one_packet(struct xdp_md *ctx)
{
	__u8 *data = (void *)(long)ctx->data;

	SPEND(900);
	if (data + 38 <= (__u8 *)(long)ctx->data_end && data[36] == 0 && data[37] == 53)
		return inspect();
	return XDP_PASS;
}

SEC("xdp") int map_missed(struct xdp_md *ctx)
{
	return is_large(ctx) ? bpf_redirect_map(&ports, 0, XDP_PASS) : XDP_PASS;
}

SEC("xdp") int map_met(struct xdp_md *ctx)
{
	return is_large(ctx) ? XDP_PASS : bpf_redirect_map(&ports, 0, XDP_PASS);
}

SEC("tc") int mark_missed(struct __sk_buff *skb)
{
	return skb->len > 1000 ? *(volatile __u32 *)&skb->mark : 0;
}

SEC("tc") int mark_met(struct __sk_buff *skb)
{
	return skb->len > 1000 ? 0 : *(volatile __u32 *)&skb->mark;
}

SEC("xdp") int inner_or_spare(struct xdp_md *ctx)
{
	__u32 key = 0;
	void *table = bpf_map_lookup_elem(&tables, &key);

	return bpf_map_lookup_elem(table ?: &spare, &key) ? XDP_DROP : XDP_PASS;
}

static int expire(void *map, __u32 *key, struct timer *value)
{
	SPEND(500);
	return 0;
}

SEC("xdp") int with_timer(struct xdp_md *ctx)
{
	__u32 key = 0;
	struct timer *value = bpf_map_lookup_elem(&timers, &key);

	if (value) {
		bpf_timer_init(&value->timer, &timers, 0);
		bpf_timer_set_callback(&value->timer, expire);
		bpf_timer_start(&value->timer, 1ULL << 40, 0);
	}
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
