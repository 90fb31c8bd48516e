// SPDX-License-Identifier: GPL-2.0-only
/* The packets of a capture, with the contexts and verdicts that their comments give. */
#include <ctype.h>

#include "base/log.h"
#include "base/text.h"
#include "packet/packets.h"
#include "packet/pcap.h"

#define BLANKS	   " \t\r\n"
#define SEPARATORS BLANKS ",;"

struct packet_import {
	struct packets *packets;
	const char *path;

	/* Most packets have the comment of the one before. */
	char *comment;
	struct run_context context;
	bool has_context, has_verdict, for_other_host, had_vlan_tag;
	u32 verdict, cpu;
};

/* Words that name nothing that we know are somebody's notes. */
static int parse_word(struct packet_import *import, const char *name, const char *text)
{
	size_t size;
	void *member = run_context__member(&import->context, name, &size);
	u64 value;

	if (streq(name, "verdict")) {
		import->has_verdict = true;
		return prog_type_info__parse_verdict(NULL, text, &import->verdict);
	}
	import->for_other_host |= streq(name, "pkt_type") && streq(text, "PACKET_OTHERHOST");
	import->had_vlan_tag |= streq(name, "vlan_present") && streq(text, "1");
	if (streq(name, "cpu") && !text__to_u64(text, 10, &value)) {
		import->packets->has_cpus = true;
		import->cpu = MIN(value, ~0U);
	}
	if (!member)
		return 0;
	if (text__to_u64(text, 0, &value) || (size < sizeof(value) && value >> 8 * size))
		return -EINVAL;
	import->has_context = true;
	memcpy(member, &value, size);
	return 0;
}

/* Finds the next NAME=VALUE, with or without blanks around the sign. Returns false at the end. */
static bool next_pair(char **rest, char **name, char **value)
{
	char *before = strsep(rest, "=");

	if (!*rest)
		return false;
	before = text__trim(before);
	*name = before + strlen(before);
	while (*name > before && !strchr(SEPARATORS, (*name)[-1])) {
		(*name)--;
		**name = (char)tolower((u8)(*name)[0]);
	}
	*value = *rest + strspn(*rest, BLANKS);
	return true;
}

static int parse_comment(struct packet_import *import, const struct pcap_packet *packet)
{
	__free char *words = NULL;
	char *rest;

	if (import->comment && streq(import->comment, packet->comment))
		return 0;
	free(import->comment);
	*import = (struct packet_import){ import->packets, import->path,
					  .comment = xstrdup(packet->comment) };

	rest = words = xstrdup(packet->comment);
	for (char *name, *start; next_pair(&rest, &name, &start);) {
		__free char *text = xstrndup(start, strcspn(start, SEPARATORS));

		if (parse_word(import, name, text))
			return pr_err(-EINVAL,
				      "'%s', packet %zu: '%.64s' is no value for %s" HINT
				      "a comment reads like 'mark=7 verdict=XDP_DROP'",
				      import->path, packet->number, text, name);
	}
	return 0;
}

static int add_packet(const struct pcap_packet *from, void *ctx)
{
	struct packet_import *import = ctx;
	struct packet *packet;

	if (parse_comment(import, from))
		return -EINVAL;
	packet = packets__add(import->packets, from->len);
	memcpy(packet->data, from->frame, from->len);
	packet->number = MAX(packet->number, from->number);
	packet->time = from->time;
	packet->cpu = import->cpu;
	packet->has_verdict = import->has_verdict;
	packet->verdict = import->verdict;
	packet->for_other_host = import->for_other_host;
	packet->had_vlan_tag = import->had_vlan_tag;
	if (import->has_context)
		packets__set_context(import->packets, packet, &import->context);
	import->packets->nr_cut += from->len < from->wire_len;
	if (import->packets->all.len > PACKETS_MAX_SIZE)
		return pr_err(-EFBIG,
			      "the capture '%s' is too large: the limit is %lu MiB of packets" HINT
			      "take its start, with 'tcpdump -r FILE -c COUNT -w PART'",
			      import->path, PACKETS_MAX_SIZE / MIB);
	return 0;
}

int packets__read_capture(struct packets *packets, const char *path)
{
	struct packet_import import = { .packets = packets, .path = path };
	int err = pcap__read(path, add_packet, &import, &packets->doubts);

	free(import.comment);
	return err;
}
