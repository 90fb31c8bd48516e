// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/context_doubts.h"

#include "bench/load/devices.h"
#include "bench/load/uses.h"

static void check_vlan(const char *name, const struct packets *packets, struct doubts *doubts)
{
	size_t tagged = 0;

	packets__for_each(packets, packet) {
		u16 protocol = frame__protocol(packet->data);

		tagged += packet->had_vlan_tag || protocol == ETH_P_8021Q ||
			  protocol == ETH_P_8021AD;
	}
	if (tagged)
		doubts__add(
			doubts, DOUBT_CONTEXT,
			"%s reads the VLAN tag of its skb, which a test run cannot set, and %zu of the %zu packets have one",
			name, tagged, packets->nr);
}

/* These are in no capture. Programs also write cb and data_meta for themselves, so those prove nothing. */
static void check_uncaptured(const char *name, u64 reads, const struct run_context *given,
			     struct doubts *doubts)
{
	const struct {
		const char *name;
		u64 bit;
		bool is_given;
	} members[] = {
		{ "hash", SKB_MEMBER(hash), false },
		{ "sk", SKB_MEMBER(sk), false },
		{ "queue_mapping", SKB_MEMBER(queue_mapping), false },
		{ "tstamp", SKB_MEMBER(tstamp), given->tstamp },
		{ "hwtstamp", SKB_MEMBER(hwtstamp), given->hwtstamp },
		{ "gso_segs", SKB_MEMBER(gso_segs), given->gso_segs },
		{ "gso_size", SKB_MEMBER(gso_size), given->gso_size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (reads & members[i].bit && !members[i].is_given)
			doubts__add(
				doubts, DOUBT_CONTEXT,
				"%s reads skb->%s, which a capture does not hold, so it may take another path than it did",
				name, members[i].name);
	}
}

static void check_skb(const char *name, u64 reads, const struct input *input, struct doubts *doubts)
{
	size_t mistyped = reads & SKB_MEMBER(pkt_type) ? devices__count_mistyped(input) : 0;

	/* A capture leaves out the marks that are 0. */
	if (reads & SKB_MEMBER(mark) && !input->given.mark && !input->packets->contexts.nr)
		doubts__add(doubts, DOUBT_CONTEXT,
			    "%s reads skb->mark, which is 0; give it one, as in --ctx mark=7",
			    name);
	if (input->packets->contexts.nr)
		check_uncaptured(name, reads, &input->given, doubts);
	if (reads & (SKB_MEMBER(vlan_present) | SKB_MEMBER(vlan_tci) | SKB_MEMBER(vlan_proto)))
		check_vlan(name, input->packets, doubts);
	if (mistyped)
		doubts__add(
			doubts, DOUBT_CONTEXT,
			"%s reads skb->pkt_type, which is wrong for %zu of the %zu packets: a test run tells it by the one address of their device",
			name, mistyped, input->packets->nr);
}

static bool has_arguments(const struct input *input)
{
	for (int i = 0; i < RUN_CONTEXT_ARGS; i++) {
		if (input->given.args[i])
			return true;
	}
	return false;
}

void context_doubts__check(const struct bpf_program *prog, const struct reach *reach,
			   const struct input *input, struct doubts *doubts)
{
	const struct prog_type_info *type_info = prog_type_info__find(bpf_program__type(prog));
	const char *name = bpf_program__name(prog);
	u64 reads = uses__members_read(reach);

	if (prog_type_info__takes(type_info, "mark"))
		check_skb(name, reads, input, doubts);
	else if (type_info->input == INPUT_ZEROES && reads && !has_arguments(input))
		doubts__add(
			doubts, DOUBT_CONTEXT,
			"%s reads its context, which is all zeroes; give it one, as in --ctx 'args[1]=59'",
			name);
}
