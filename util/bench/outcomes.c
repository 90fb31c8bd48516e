// SPDX-License-Identifier: GPL-2.0-only
#include "bench/outcomes.h"

#include <math.h>

#include "base/log.h"
#include "base/text.h"
#include "model/hist.h"

/* In ns. That is more than the step of any CPU's clock, and less than an interrupt takes. */
#define DISTURBANCE 500

static void packet_times__add(struct packet_times *times, u64 time)
{
	times->least = times->runs ? MIN(times->least, time) : time;
	times->runs++;
	times->sum += time;
}

/*
 * Leaves out a run that took so much longer than the quickest that it was interrupted. The least
 * time itself would not do: a clock of 25 MHz reads 20 ns as 0 or 40.
 */
static void packet_times__add_undisturbed(struct packet_times *times, u64 time)
{
	if (!times->runs || time + DISTURBANCE < times->least)
		*times = (struct packet_times){ times->number, .least = time };
	if (time <= times->least + DISTURBANCE)
		packet_times__add(times, time);
}

int outcomes__init(struct outcomes *outcomes, const struct prog_type_info *type_info,
		   const char *expect, u64 pass, bool exact)
{
	*outcomes = (struct outcomes){ type_info, pass, .has_expected = expect, .exact = exact };
	outcomes->times = xcalloc(pass, sizeof(*outcomes->times));
	if (expect && prog_type_info__parse_verdict(type_info, expect, &outcomes->expected))
		return pr_err(-EINVAL, "'%.64s' is not a verdict of this type of program", expect);
	return 0;
}

void outcomes__exit(struct outcomes *outcomes)
{
	free(take_ptr(outcomes->times));
}

static void check(struct mismatches *mismatches, u64 number, u32 got, u32 wanted)
{
	mismatches->checked++;
	if (got == wanted)
		return;
	if (!mismatches->nr) {
		mismatches->got = got;
		mismatches->wanted = wanted;
	}
	if (mismatches->nr < MISMATCHES_TO_NAME)
		mismatches->packets[mismatches->nr] = number;
	mismatches->nr++;
}

void outcomes__add(struct outcomes *outcomes, const struct packet *packet, u64 position,
		   const struct run_result *run, bool first_pass)
{
	u64 number = packet->number;
	struct packet_times *times = &outcomes->times[position];

	if (outcomes->has_expected)
		check(&outcomes->unexpected, number, run->verdict, outcomes->expected);
	if (packet->has_verdict && first_pass && outcomes->type_info->input != INPUT_ZEROES)
		check(&outcomes->unrecorded, number, run->verdict, packet->verdict);
	outcomes->missing_device = outcomes->missing_device ?: run->missing_device;
	outcomes->missing_queue = outcomes->missing_queue ?: run->missing_queue;
	times->number = number;
	if (outcomes->exact)
		packet_times__add(times, run->time);
	else
		packet_times__add_undisturbed(times, run->time);
}

void outcomes__forget_times(struct outcomes *outcomes)
{
	memset(outcomes->times, 0, outcomes->pass * sizeof(*outcomes->times));
}

void outcomes__add_doubts(const struct outcomes *outcomes, struct result *result)
{
	const struct mismatches *unexpected = &outcomes->unexpected,
				*replay = &outcomes->unrecorded;
	char got[RETVAL_NAME_MAX], wanted[RETVAL_NAME_MAX];
	__free char *numbers = NULL;

	if (unexpected->nr) {
		prog_type_info__name_verdict(outcomes->type_info, unexpected->got, got);
		prog_type_info__name_verdict(outcomes->type_info, unexpected->wanted, wanted);
		doubts__add(
			&result->doubts, DOUBT_EXPECT,
			"%s is expected to return %s, and has not in %llu of %llu runs; first it returned %s, for packet %llu",
			result->name, wanted, unexpected->nr, unexpected->checked, got,
			unexpected->packets[0]);
	}
	if (!replay->nr)
		return;
	prog_type_info__name_verdict(outcomes->type_info, replay->got, got);
	prog_type_info__name_verdict(outcomes->type_info, replay->wanted, wanted);
	for (u64 i = 0; i < MIN(replay->nr, MISMATCHES_TO_NAME); i++)
		text__append(&numbers, ", ", "%llu", replay->packets[i]);
	doubts__add(
		&result->doubts, DOUBT_REPLAY,
		"%s gives %llu of %llu packets another verdict than was recorded (packet %s%s); the first got %s, and now gets %s",
		result->name, replay->nr, replay->checked, numbers,
		replay->nr > MISMATCHES_TO_NAME ? " and more" : "", wanted, got);
}

static void offer_costliest(struct packet_costs *costs, struct packet_cost cost)
{
	int at = costs->nr;

	for (; at && costs->costliest[at - 1].cost < cost.cost; at--) {
		if (at < COSTLIEST_PACKETS)
			costs->costliest[at] = costs->costliest[at - 1];
	}
	if (at < COSTLIEST_PACKETS)
		costs->costliest[at] = cost;
	costs->nr = MIN(costs->nr + 1, COSTLIEST_PACKETS);
}

void outcomes__add_packets(const struct outcomes *outcomes, double overhead, bool hist,
			   struct result *result)
{
	if (hist)
		result->packets.hist = xcalloc(1, sizeof(*result->packets.hist));
	for (u64 i = 0; i < outcomes->pass; i++) {
		const struct packet_times *times = &outcomes->times[i];
		u64 cost;

		if (!times->runs)
			continue;
		cost = llround(MAX((double)times->sum / (double)times->runs - overhead, 0));
		if (hist)
			hist__record(result->packets.hist, cost);
		offer_costliest(&result->packets, (struct packet_cost){ times->number, cost });
		/* A path that comes by chance, or once in so many runs, is not the packet's own. */
		cost = llround(MAX((double)times->least - overhead, 0));
		if (outcomes->exact && outcomes->pass > 1)
			packet_costs__append(&result->packets,
					     (struct packet_cost){ times->number, cost });
	}
}
