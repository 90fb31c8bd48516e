// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/run_doubts.h"

#include "bench/load/devices.h"
#include "bench/load/uses.h"

static bool has_entries(const struct live_map *map)
{
	__cleanup(map_reader__exit) struct map_reader reader = { map->fd, .info = &map->info };
	__cleanup(map_copy__exit) struct map_copy entries = {};
	int err = 0;

	while (!err && !entries.nr)
		err = map_reader__next(&reader, &entries);
	return entries.nr;
}

/* Returns what to do about it, or NULL if being empty means nothing for such a map. */
static const char *advise(const struct live_map *map)
{
	switch (map->info.type) {
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
		return "fill it with --map, from lines of KEY = {entries: FILE}";
	case BPF_MAP_TYPE_DEVMAP:
	case BPF_MAP_TYPE_DEVMAP_HASH:
		return "fill it with --map; device 1 is always there";
	case BPF_MAP_TYPE_CPUMAP:
		return "fill it with --map";
	case BPF_MAP_TYPE_XSKMAP:
	case BPF_MAP_TYPE_SOCKMAP:
	case BPF_MAP_TYPE_SOCKHASH:
	case BPF_MAP_TYPE_REUSEPORT_SOCKARRAY:
		return "'perf-bpf stat' measures a program with its sockets";
	default:
		return NULL;
	}
}

static void check_maps(const struct loaded *loaded, const char *name, const struct reach *reach,
		       struct doubts *doubts)
{
	vec__for_each(&loaded->maps, map) {
		const char *advice = advise(&map->live);

		if (advice && reach__find_map(reach, map->live.info.id) &&
		    !uses__missed_map(map->live.info.id) && !has_entries(&map->live))
			doubts__add(doubts, DOUBT_EMPTY_MAP,
				    "the %s %s is empty, so %s may take a path for that case; %s",
				    libbpf_bpf_map_type_str(map->live.info.type), map->live.name,
				    name, advice);
	}
}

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

void run_doubts__check(const struct loaded *loaded, const struct bpf_program *prog,
		       const struct reach *reach, const struct input *input, struct doubts *doubts)
{
	const struct prog_type_info *type_info = prog_type_info__find(bpf_program__type(prog));
	const char *name = bpf_program__name(prog);
	u64 reads = uses__members_read(reach);

	check_maps(loaded, name, reach, doubts);
	if (prog_type_info__takes(type_info, "mark"))
		check_skb(name, reads, input, doubts);
	else if (type_info->input == INPUT_ZEROES && reads && !has_arguments(input))
		doubts__add(
			doubts, DOUBT_CONTEXT,
			"%s reads its context, which is all zeroes; give it one, as in --ctx 'args[1]=59'",
			name);
}

/* To drain such a buffer would be to steal from its reader. */
void run_doubts__check_live(const char *name, u32 prog_id, struct doubts *doubts)
{
	__cleanup(reach__exit) struct reach reach = {};

	reach__add(&reach, prog_id);
	vec__for_each(&reach.maps, map) {
		if (map__is_event_buffer(map))
			doubts__add(
				doubts, DOUBT_STATE,
				"test runs of %s can flood its buffer %s, and a run that finds no room costs less; 'perf-bpf stat -b' measures real runs",
				name, map->name);
	}
}
