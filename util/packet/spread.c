// SPDX-License-Identifier: GPL-2.0-only
/* Gives each packet a CPU by its flow, as a network card does. */
#include "packet/packets.h"

#include <netinet/ip.h>
#include <netinet/ip6.h>

#include "base/hash.h"
#include "base/hashmap.h"
#include "base/log.h"

#define VLAN_TAG_LEN 4
#define PORT_LEN     2
#define STRETCH	     64

/* Senders are so far apart that their slots in an array are not neighbours. */
#define SENDER_STEP 0x0b35

/* Offsets in a frame; 0 for what it does not have. The destination follows each source. */
struct flow_fields {
	u32 address, address_len;
	u32 port;
	u32 ip_id;
	u8 protocol;
};

typedef VEC(const struct packet *) queue_t;

static u16 word_at(const u8 *data)
{
	return data[0] << 8 | data[1];
}

static bool has_ports(u8 protocol)
{
	return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_SCTP;
}

static struct flow_fields find_fields(const struct packet *packet)
{
	struct flow_fields fields = {};
	const u8 *data = packet->data;
	u16 type = frame__protocol(data);
	u32 at = ETH_HLEN;

	while ((type == ETH_P_8021Q || type == ETH_P_8021AD) && at + VLAN_TAG_LEN <= packet->len) {
		at += VLAN_TAG_LEN;
		type = word_at(data + at - sizeof(type));
	}
	if (type == ETH_P_IP && at + sizeof(struct ip) <= packet->len) {
		fields.address = at + offsetof(struct ip, ip_src);
		fields.address_len = sizeof(struct in_addr);
		fields.ip_id = at + offsetof(struct ip, ip_id);
		fields.protocol = data[at + offsetof(struct ip, ip_p)];
		if (!(word_at(data + at + offsetof(struct ip, ip_off)) & (IP_MF | IP_OFFMASK)))
			fields.port = at + 4 * (data[at] & 0xf);
	} else if (type == ETH_P_IPV6 && at + sizeof(struct ip6_hdr) <= packet->len) {
		fields.address = at + offsetof(struct ip6_hdr, ip6_src);
		fields.address_len = sizeof(struct in6_addr);
		fields.protocol = data[at + offsetof(struct ip6_hdr, ip6_nxt)];
		fields.port = at + sizeof(struct ip6_hdr);
	}
	if (!has_ports(fields.protocol) || fields.port + 2 * PORT_LEN > packet->len)
		fields.port = 0;
	return fields;
}

/* It is the same for both directions, so that an answer stays behind its request. */
static u64 flow_of(const struct packet *packet)
{
	struct flow_fields fields = find_fields(packet);
	u64 ends[2], flow = fields.protocol;

	for (size_t end = 0; end < ARRAY_SIZE(ends); end++) {
		ends[end] = hash__add(HASH_START,
				      packet->data + fields.address + end * fields.address_len,
				      fields.address_len);
		if (fields.port)
			ends[end] = hash__add(
				ends[end], packet->data + fields.port + end * PORT_LEN, PORT_LEN);
	}
	return flow + hash__pair(MIN(ends[0], ends[1]), MAX(ends[0], ends[1]));
}

/* In the arithmetic of the Internet checksum. */
static void add_to_word(u8 *data, u16 addend)
{
	u32 sum = word_at(data) + addend;

	sum += sum >> 16;
	data[0] = sum >> 8;
	data[1] = sum;
}

/* What the address gains, the port and the id lose, so the checksums stay right. */
static void change_sender(struct packet *packet, u16 step)
{
	struct flow_fields fields = find_fields(packet);

	if (fields.address)
		add_to_word(packet->data + fields.address + fields.address_len - sizeof(step),
			    step);
	if (fields.port)
		add_to_word(packet->data + fields.port, ~step);
	if (fields.ip_id)
		add_to_word(packet->data + fields.ip_id, ~step);
}

/* Flows are dealt out in turn, which is even for few of them too. Returns their number. */
static size_t deal(const struct packets *packets, queue_t *queues, u32 nr_cpus)
{
	__cleanup(hashmap__exit) struct hashmap cpus = {};

	packets__for_each(packets, packet) {
		u64 flow = flow_of(packet);

		if (!hashmap__has(&cpus, flow))
			hashmap__add(&cpus, flow, cpus.nr % nr_cpus);
		*vec__push(&queues[hashmap__find(&cpus, flow)]) = packet;
	}
	return cpus.nr;
}

static struct packet *add_copy(struct packets *packets, const struct packet *packet, u32 cpu)
{
	struct packet *copy = packets__add(packets, packet->len);

	memcpy(copy, packet, packet__size(packet->len));
	copy->cpu = cpu;
	return copy;
}

/* The times keep their order, so that a program's clock does not go back. */
static void take_turns(struct packets *spread, const struct packets *packets, const queue_t *queues,
		       u32 nr_cpus)
{
	const struct packet *in_order = NULL;

	for (size_t turn = 0; spread->nr < packets->nr; turn++) {
		for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
			if (turn >= queues[cpu].nr)
				continue;
			in_order = packets__next(packets, in_order);
			add_copy(spread, queues[cpu].items[turn], cpu)->time = in_order->time;
		}
	}
}

static int copy_to_all(struct packets *spread, const struct packets *packets, u32 nr_cpus,
		       bool apart)
{
	if (packets->all.len > PACKETS_MAX_SIZE / nr_cpus)
		return pr_err(
			-EFBIG,
			"the input has fewer flows than CPUs, and a copy for each CPU is past the limit of %lu MiB" HINT
			"give it fewer packets, or more flows",
			PACKETS_MAX_SIZE / MIB);
	packets__for_each(packets, packet) {
		for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
			struct packet *copy = add_copy(spread, packet, cpu);

			if (apart && cpu)
				change_sender(copy, cpu * SENDER_STEP);
		}
	}
	return 0;
}

/* The contexts stay, and @with gets the old packets. */
static void replace(struct packets *packets, struct packets *with)
{
	with->all = take(packets->all, with->all);
	packets->nr = with->nr;
}

int packets__spread(struct packets *packets, u32 nr_cpus, bool apart)
{
	__free queue_t *queues = xcalloc(nr_cpus, sizeof(*queues));
	__cleanup(packets__exit) struct packets spread = {};
	int err = 0;

	if (deal(packets, queues, nr_cpus) < nr_cpus)
		err = copy_to_all(&spread, packets, nr_cpus, apart);
	else
		take_turns(&spread, packets, queues, nr_cpus);
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		vec__free(&queues[cpu]);
	if (!err)
		replace(packets, &spread);
	return err;
}

void packets__thin_out(struct packets *packets, size_t most)
{
	__cleanup(packets__exit) struct packets kept = {};
	size_t stride = howmany(packets->nr, most);
	size_t at = 0;

	packets__for_each(packets, packet) {
		if (at++ / STRETCH % stride == 0)
			add_copy(&kept, packet, packet->cpu);
	}
	replace(packets, &kept);
}
