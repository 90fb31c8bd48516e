// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recording.h"

#include <arpa/inet.h>

#include "base/clock.h"

void recording__start(struct recording *recording, FILE *out)
{
	pcapng__init(&recording->pcapng, out);
	recording->epoch = clock__read(CLOCK_REALTIME) - clock__now();
	recording->frame = xcalloc(ETH_HLEN + CAPTURE_PAGED_MAX, 1);
}

void recording__exit(struct recording *recording)
{
	pcapng__exit(&recording->pcapng);
	vec__free(&recording->by_cpu);
	free(take_ptr(recording->frame));
}

static void add(struct recording *recording, u32 ifindex, struct pcap_packet packet)
{
	packet.len = MIN(packet.len, recording->snaplen);
	pcapng__add(&recording->pcapng, ifindex, &packet);
	recording->nr++;
	recording->size += packet__size(packet.len);
	recording->cut += packet.len < packet.wire_len;
}

int recording__add_packet(const struct pcap_packet *packet, void *ctx)
{
	struct recording *recording = ctx;

	add(recording, 0, *packet);
	return recording->nr == recording->limit || recording__is_full(recording);
}

/* This runs for each packet, and snprintf() would take most of our time. */
static char *put_member(char *at, const char *name, u32 value)
{
	char digits[10];
	size_t nr = 0;

	if (!value)
		return at;
	for (; value; value /= 10)
		digits[sizeof(digits) - ++nr] = '0' + value % 10;
	at = mempcpy(stpcpy(at, name), digits + sizeof(digits) - nr, nr);
	return stpcpy(at, " ");
}

static const char *name_verdict(struct recording *recording, u32 verdict)
{
	struct verdict_name *known = &recording->names[verdict % ARRAY_SIZE(recording->names)];

	if (!*known->name || known->verdict != verdict)
		prog_type_info__name_verdict(recording->type_info, verdict, known->name);
	known->verdict = verdict;
	return known->name;
}

static void describe(struct recording *recording, const struct capture_record *record,
		     char comment[PCAP_COMMENT_MAX])
{
	char *at = comment;
	const char *name;

	at = put_member(at, "cpu=", record->cpu);
	at = put_member(at, "ifindex=", record->ifindex);
	at = put_member(at, "ingress_ifindex=", record->ingress_ifindex);
	at = put_member(at, "rx_queue_index=", record->rx_queue_index);
	at = put_member(at, "mark=", record->mark);
	at = put_member(at, "priority=", record->priority);
	at = put_member(at, "vlan_present=", !!(record->flags & CAPTURE_VLAN_TAG));
	if (record->flags & CAPTURE_OTHER_HOST)
		at = stpcpy(at, "pkt_type=PACKET_OTHERHOST ");
	name = name_verdict(recording, record->verdict);
	stpcpy(stpcpy(at, "verdict="), name);
	retvals__add(&recording->verdicts, name, 1);
}

static bool sees_link_header(const struct recording *recording)
{
	int type = recording->type_info->load.type;

	return type == BPF_PROG_TYPE_XDP || type == BPF_PROG_TYPE_SCHED_CLS ||
	       type == BPF_PROG_TYPE_SCHED_ACT;
}

void recording__add_run(struct recording *recording, const struct capture_record *record,
			const u8 *data)
{
	char comment[PCAP_COMMENT_MAX];
	struct pcap_packet packet = { .frame = data,
				      .len = record->captured,
				      .wire_len = record->len,
				      .time = recording->epoch + record->time,
				      .comment = comment };

	if (recording__is_full(recording))
		return;
	/* A test run takes an Ethernet frame, and for most programs it strips the header again. */
	if (!sees_link_header(recording) || record->flags & CAPTURE_NO_ETHER) {
		frame__set_header(recording->frame, ntohs(record->protocol));
		memcpy(recording->frame + ETH_HLEN, data, record->captured);
		packet.frame = recording->frame;
		packet.len += ETH_HLEN;
		packet.wire_len += ETH_HLEN;
		recording->without_ethernet += sees_link_header(recording);
	}
	if (!recording->nr)
		recording->first_time = record->time;
	*vec__extend_to(&recording->by_cpu, record->cpu) += 1;
	describe(recording, record, comment);
	add(recording, record->ifindex ?: record->ingress_ifindex, packet);
}

u32 recording__busiest_cpu(const struct recording *recording)
{
	u32 busiest = 0;

	for (size_t cpu = 0; cpu < recording->by_cpu.nr; cpu++) {
		if (recording->by_cpu.items[cpu] > recording->by_cpu.items[busiest])
			busiest = cpu;
	}
	return busiest;
}
