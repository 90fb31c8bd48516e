// SPDX-License-Identifier: GPL-2.0-only
/* Programs of many kinds whose time their instructions do not tell. None changes its packet. */
#include "estimate.h"

#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>

struct flow {
	__u32 source[4], destination[4];
	__u16 ports[2];
	__u8 protocol, unused[3];
};

struct prefix {
	__u32 length, address;
};

struct bucket {
	struct bpf_spin_lock lock;
	__u64 tokens, time;
};

struct page {
	__u64 words[512];
};

MAP(table_16k, ARRAY, 1 << 8, __u32, struct line, 0);
MAP(table_128k, ARRAY, 1 << 11, __u32, struct line, 0);
MAP(keys_64, HASH, 1 << 6, __u32, __u64, 0);
MAP(keys_2k, HASH, 1 << 11, __u32, __u64, 0);
MAP(recent, LRU_HASH, 1 << 10, __u32, __u64, 0);
MAP(flows, HASH, 1 << 10, struct flow, __u64, 0);
MAP(routes, LPM_TRIE, 1 << 8, struct prefix, __u64, BPF_F_NO_PREALLOC);
MAP(per_cpu, PERCPU_ARRAY, 4, __u32, struct line, 0);
MAP(buckets, ARRAY, 1, __u32, struct bucket, 0);
MAP(pages, ARRAY, 1, __u32, struct page, 0);

struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__uint(max_entries, 16);
	__type(value, __u64);
} queue SEC(".maps");

FILLER(keys_64, 1 << 6)
FILLER(keys_2k, 1 << 11)
FILLER(recent, 1 << 8)

__u64 counters[8];
__u32 sorted[256], divisor = 65521;

static long add_route(__u32 i, void *unused)
{
	struct prefix prefix = { 8, bpf_htonl(i << 24) };

	sorted[i & 255] = i << 24;
	return !!bpf_map_update_elem(&routes, &prefix, &(__u64){ 0 }, BPF_ANY);
}

PROG(fill_routes)
{
	bpf_loop(1 << 8, add_route, NULL, 0);
	return TC_ACT_OK;
}

/* Maps */

PROG(array_16k)
{
	return look_up(&table_16k, 1 << 8, 12, 1);
}

PROG(array_128k)
{
	return look_up(&table_128k, 1 << 11, 12, 1);
}

PROG(hash_64)
{
	return look_up(&keys_64, 1 << 6, 2, 0);
}

PROG(hash_2k)
{
	return look_up(&keys_2k, 1 << 11, 3, 1);
}

PROG(hash_one_key)
{
	return look_up(&keys_64, 1, 4, 0);
}

PROG(hash_absent)
{
	UNROLLED(i, 3)
	result += !bpf_map_lookup_elem(&keys_2k, &(__u32){ draw() });
	return TC_ACT_OK;
}

PROG(hash_update)
{
	return keep(bpf_map_update_elem(&keys_64, &(__u32){ draw() & 63 }, &result, BPF_ANY));
}

PROG(lru_lookup)
{
	return look_up(&recent, 1 << 8, 2, 0);
}

PROG(lru_insert)
{
	return keep(bpf_map_update_elem(&recent, &(__u32){ draw() }, &result, BPF_ANY));
}

PROG(lpm_random)
{
	return keep(!bpf_map_lookup_elem(&routes, &(struct prefix){ 32, draw() }));
}

PROG(lpm_one_key)
{
	return keep(!bpf_map_lookup_elem(&routes, &(struct prefix){ 32, 0x0100000a }));
}

PROG(push_and_pop)
{
	__u64 value = 1;

	bpf_map_push_elem(&queue, &value, 0);
	return keep(bpf_map_pop_elem(&queue, &value));
}

/* Branches */

static __always_inline int test_bits(__u32 bits)
{
	__u64 sum = 0;

	UNROLLED(i, 24)
	{
		OPAQUE(bits);
		if (bits >> i & 1)
			asm volatile("%0 += 5" : "+r"(sum));
	}
	return keep(sum);
}

PROG(branch_steady)
{
	return test_bits(0x6b2d95);
}

PROG(branch_random)
{
	return test_bits(draw());
}

PROG(branch_biased)
{
	__u32 bits = ~0U;

	UNROLLED(i, 3)
	bits &= draw();
	return test_bits(bits);
}

PROG(branch_periodic)
{
	return test_bits((++state & 3) * 0x9e3779b1);
}

PROG(loop_of_any_length)
{
	__u32 times = draw() & 63;
	__u64 sum = 0;

	for (__u32 i = 0; i < times; i++) {
		sum += i;
		OPAQUE(sum);
	}
	return keep(sum);
}

PROG(binary_search)
{
	__u32 wanted = draw(), low = 0;

	UNROLLED(i, 8)
	{
		if (sorted[(low + (128 >> i)) & 255] <= wanted)
			low += 128 >> i;
		OPAQUE(low);
	}
	return keep(low);
}

/* Calls */

static __always_inline __u64 stir(__u64 x)
{
	OPAQUE(x);
	return (x ^ x >> 9) + 5;
}

static __noinline __u64 stir_called(__u64 x)
{
	return stir(x);
}

PROG(inlined)
{
	__u64 x = state;

	UNROLLED(i, 48)
	x = stir(x);
	return keep(x);
}

PROG(called)
{
	__u64 x = state;

	UNROLLED(i, 12)
	x = stir_called(x);
	return keep(x);
}

static long stir_result(__u32 i, void *unused)
{
	result = stir(result + i);
	return 0;
}

PROG(called_back)
{
	bpf_loop(20, stir_result, NULL, 0);
	return TC_ACT_OK;
}

static long add_up(void *map, __u32 *key, struct line *value, void *unused)
{
	result += value->words[0];
	return 0;
}

PROG(each_element)
{
	bpf_for_each_map_elem(&per_cpu, add_up, NULL, 0);
	return TC_ACT_OK;
}

/* Arithmetic */

PROG(adds_apart)
{
	asm volatile("r1 = 0; r2 = 0; r3 = 0; r4 = 0; r5 = 1\n.rept 80\n"
		     "r1 += r5; r2 += r5; r3 += r5; r4 += r5\n.endr" ::
			     : "r1", "r2", "r3", "r4", "r5");
	return TC_ACT_OK;
}

PROG(adds_chained)
{
	asm volatile("r1 = 0; r5 = 1\n.rept 320\nr1 += r5\n.endr" ::: "r1", "r5");
	return TC_ACT_OK;
}

PROG(remainders)
{
	__u32 x = draw();

	UNROLLED(i, 12)
	{
		x = x % divisor + 0x12345678;
		OPAQUE(x);
	}
	return keep(x);
}

PROG(hash_rounds)
{
	__u32 a = state, b = result, c = divisor;

	UNROLLED(i, 16)
	{
		a -= c, a ^= c << 4 | c >> 28, c += b;
		b -= a, b ^= a << 6 | a >> 26, a += c;
	}
	return keep(a ^ b ^ c);
}

/* Memory */

PROG(count_per_cpu)
{
	UNROLLED(i, 4)
	{
		struct line *counts = bpf_map_lookup_elem(&per_cpu, &(__u32){ i });

		if (!counts)
			return TC_ACT_SHOT;
		counts->words[0]++;
		counts->words[1] += ctx->len;
	}
	return TC_ACT_OK;
}

PROG(count_atomic)
{
	UNROLLED(i, 24)
	__sync_fetch_and_add(&counters[i & 7], 1);
	return TC_ACT_OK;
}

PROG(sketch)
{
	__u32 item = draw();

	UNROLLED(i, 8)
	{
		__u32 hash = item * (0x9e3779b1 + 0x3c6ef372 * i);
		struct line *row = bpf_map_lookup_elem(&table_128k, &(__u32){ hash >> 21 });

		if (row)
			row->words[1 + (hash >> 8 & 3)]++;
	}
	return TC_ACT_OK;
}

PROG(scan_page)
{
	struct page *page = bpf_map_lookup_elem(&pages, &(__u32){ 0 });
	__u64 sum = 0;

	for (int i = 0; page && i < 512; i++)
		sum += page->words[i];
	return keep(sum);
}

PROG(copy_words)
{
	volatile struct page *page = bpf_map_lookup_elem(&pages, &(__u32){ 0 });

	if (!page)
		return TC_ACT_SHOT;
	UNROLLED(i, 128)
	page->words[i + 200] = page->words[i];
	return TC_ACT_OK;
}

/* Helpers */

PROG(clock_reads)
{
	__u64 sum = 0;

	UNROLLED(i, 3)
	sum ^= bpf_ktime_get_ns();
	return keep(sum);
}

PROG(random_numbers)
{
	UNROLLED(i, 6)
	result += bpf_get_prandom_u32();
	return TC_ACT_OK;
}

PROG(token_bucket)
{
	struct bucket *bucket = bpf_map_lookup_elem(&buckets, &(__u32){ 0 });
	__u64 now = bpf_ktime_get_ns();

	if (!bucket)
		return TC_ACT_SHOT;
	bpf_spin_lock(&bucket->lock);
	bucket->tokens += (now - bucket->time) / divisor - 1;
	bucket->time = now;
	bpf_spin_unlock(&bucket->lock);
	return TC_ACT_OK;
}

PROG(locks)
{
	struct bucket *bucket = bpf_map_lookup_elem(&buckets, &(__u32){ 0 });

	UNROLLED(i, 4)
	{
		if (!bucket)
			return TC_ACT_SHOT;
		bpf_spin_lock(&bucket->lock);
		bucket->tokens++;
		bpf_spin_unlock(&bucket->lock);
	}
	return TC_ACT_OK;
}

/* Packets */

struct headers {
	struct ethhdr eth;
	struct iphdr ip;
	struct udphdr udp;
	__u8 payload[22];
} __attribute__((packed));

static __always_inline struct headers *headers_of(const struct __sk_buff *ctx)
{
	struct headers *headers = (void *)(long)ctx->data;

	if ((void *)(headers + 1) > (void *)(long)ctx->data_end ||
	    headers->eth.h_proto != bpf_htons(ETH_P_IP) || headers->ip.protocol != IPPROTO_UDP)
		return NULL;
	return headers;
}

PROG(hash_bytes)
{
	const __u8 *bytes = (void *)headers_of(ctx);
	__u32 hash = 2166136261;

	if (!bytes)
		return TC_ACT_SHOT;
	UNROLLED(i, (int)sizeof(struct headers))
	hash = (hash ^ bytes[i]) * 16777619;
	return keep(hash);
}

PROG(checksum)
{
	__be32 copy[12];

	if (bpf_skb_load_bytes(ctx, ETH_HLEN, copy, sizeof(copy)))
		return TC_ACT_SHOT;
	return keep(bpf_csum_diff(NULL, 0, copy, sizeof(copy), 0));
}

PROG(track_flows)
{
	const struct headers *headers = headers_of(ctx);
	struct flow flow = {};
	__u64 *packets;

	if (!headers)
		return TC_ACT_SHOT;
	flow.source[0] = headers->ip.saddr;
	flow.destination[0] = headers->ip.daddr;
	flow.ports[0] = draw() & 255;
	flow.ports[1] = headers->udp.dest;
	flow.protocol = headers->ip.protocol;
	packets = bpf_map_lookup_elem(&flows, &flow);
	if (packets)
		__sync_fetch_and_add(packets, 1);
	else
		bpf_map_update_elem(&flows, &flow, &(__u64){ 1 }, BPF_NOEXIST);
	return TC_ACT_OK;
}
