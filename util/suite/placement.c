// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides on which CPU each packet of a suite runs.
 *
 * To change the CPU between runs takes time. So a capture's CPUs are followed only where a program can
 * tell them apart: by their numbers, or by their values in a per-CPU map.
 */
#include "suite/suite.h"

#include "kernel/insn.h"

#define SAMPLE_PACKETS 1024

static bool asks_for_cpu(const struct suite *suite)
{
	static const struct bpf_insn call = { .code = OP_CALL,
					      .imm = BPF_FUNC_get_smp_processor_id };

	return vec__any(&suite->objects, file,
			memmem(file->contents.data, file->contents.len, &call, sizeof(call)));
}

/* Returns whether some CPU is left with values of its own. */
static bool sift_entries(struct map_entries *entries, bool keep)
{
	bool found;

	if (!keep)
		map_entries__free(take_ptr(entries->by_cpu));
	found = entries->by_cpu;
	vec__for_each(&entries->refs, ref)
		found |= ref->entries && sift_entries(ref->entries, keep);
	return found;
}

static bool sift_state(const struct state *state, bool keep)
{
	bool found = false;

	vec__for_each(&state->maps, entries)
		found |= sift_entries(*entries, keep);
	return found;
}

static bool sift_own_values(const struct suite *suite, bool keep)
{
	bool found = sift_state(&suite->common, keep);

	found |= sift_state(&suite->options, keep);
	vec__for_each(&suite->scenarios, scenario)
		found |= sift_state(&scenario->state, keep);
	return found;
}

static bool is_among(u32 cpu, u64 cpus)
{
	return cpu < PLACEMENT_CPUS_MAX && cpus >> cpu & 1;
}

static void put_all_on(const struct packets *packets, u32 cpu)
{
	packets__for_each(packets, packet)
		packet->cpu = cpu;
}

static void find_cpus(struct suite *suite)
{
	struct placement *placement = &suite->placement;

	placement->cpus = 0;
	vec__for_each(&suite->inputs, packets) {
		packets__for_each(*packets, packet) {
			if (packet->cpu < PLACEMENT_CPUS_MAX)
				placement->cpus |= 1ULL << packet->cpu;
		}
	}
	placement->cpus = placement->cpus ?: 1;
	if (!is_among(placement->home, placement->cpus))
		placement->home = __builtin_ctzll(placement->cpus);
}

static size_t count_elsewhere(const struct packets *packets, u64 available)
{
	size_t nr = 0;

	packets__for_each(packets, packet)
		nr += !is_among(packet->cpu, available);
	return nr;
}

void suite__move_from(struct suite *suite, u64 available, const char *why)
{
	struct placement *placement = &suite->placement;
	u64 left = placement->cpus & available ?: available;

	if (!is_among(placement->home, left))
		placement->home = __builtin_ctzll(left);
	vec__for_each(&suite->scenarios, scenario) {
		const struct packets *packets = scenario->input.packets;
		size_t nr = packets ? count_elsewhere(packets, available) : 0;

		if (nr)
			doubts__add(
				&scenario->doubts, DOUBT_CONTEXT,
				"%zu of the %zu packets run on CPU %u, with its number and its values of per-CPU maps, since %s",
				nr, packets->nr, placement->home, why);
	}
	vec__for_each(&suite->inputs, packets) {
		packets__for_each(*packets, packet) {
			if (!is_among(packet->cpu, available))
				packet->cpu = placement->home;
		}
	}
	find_cpus(suite);
}

int suite__place(struct suite *suite, u32 nr_cpus)
{
	struct placement *placement = &suite->placement;
	bool captured = vec__any(&suite->inputs, packets, (*packets)->has_cpus);
	bool own_values = sift_own_values(suite, captured || nr_cpus > 1);
	bool matters = own_values || nr_cpus > 1 || asks_for_cpu(suite);

	placement->spread = nr_cpus;
	if (!captured || !matters)
		placement->home = 0;
	vec__for_each(&suite->inputs, packets) {
		if ((*packets)->has_cpus && matters)
			continue;
		put_all_on(*packets, placement->home);
		if (nr_cpus > 1 && packets__spread(*packets, nr_cpus, false))
			return -EFBIG;
	}
	if (!matters)
		return 0;
	find_cpus(suite);
	suite__move_from(suite, ~0ULL, "bench has only the CPUs below 64");
	return 0;
}

int suite__place_apart(struct suite *suite)
{
	int err = 0;

	sift_own_values(suite, false);
	vec__for_each(&suite->inputs, packets) {
		packets__thin_out(*packets, SAMPLE_PACKETS);
		err = err ?: packets__spread(*packets, 2, true);
	}
	suite->placement = (struct placement){ .spread = 2 };
	find_cpus(suite);
	return err;
}
