// SPDX-License-Identifier: GPL-2.0-only
/*
 * An exact figure is held to its limit as it is. A noisy one has to pass a test of its samples too,
 * but for test runs that is not enough: their samples are taken within a second, and share whatever
 * state the machine is in. Two measurements of one program can differ by 20% with p < 0.001. So
 * such a figure regresses only if it is past its limit by more than the machine can account for.
 */
#include "results/change.h"

#include <math.h>

/* Figures are saved with six decimals, which must not put a change at its limit past it. */
#define EPSILON 2e-6

/* The factor by which the time of an empty program can differ between two quiet moments. */
#define NOISE_TO_REPORT 1.2

/*
 * How many percent a program may slow down for each that the program of known cost has changed, and
 * for each that the empty one has slowed down beyond that. The first follows the clock rate, which
 * need not matter to a program that waits for memory. The second feels a neighbour on the same core,
 * but less than most programs do.
 */
#define PER_DRIFT     2
#define PER_NEIGHBOUR 4

/* By this fraction a program may slow down while all other CPUs are busy, though those two do not. */
#define AT_FULL_LOAD 0.3

/* Cycles without a limit are a doubt if they grow by both. */
#define CYCLES_PERCENT 25
#define CYCLES_AMOUNT  20

struct change change__of_refusal(const struct refusal *refusal)
{
	return (struct change){
		.scenario = refusal->scenario,
		.prog = refusal->prog,
		.event = "",
		.doubts = &no_doubts,
		.refusal = refusal->reason,
		.remark = "does not load",
	};
}

double change__allowance(const struct change *change, const struct limit *limit)
{
	const struct event_result *runs = result__find(change->old_result, RESULTS_RUN_COUNT);
	bool sums_runs = change->of_total && runs && runs != change->old;

	return limit__allowance(limit, change->old ? change->old->value : 0,
				sums_runs ? runs->value : 1);
}

/* Scales the samples to @reference_time. An exact value stands for as many as a test needs. */
static void gather(struct samples *samples, const struct event_result *cost, double reference_time)
{
	for (size_t i = 0; !cost->exact && i < cost->samples.all.nr; i++)
		samples__add(samples,
			     cost->samples.all.items[i] *
				     (reference_time ?
					      reference_time / cost->reference_time.all.items[i] :
					      1));
	for (int i = 0; cost->exact && i < 2 * SAMPLES_FOR_A_TEST; i++)
		samples__add(samples, cost->value);
}

/* The change passes, with a doubt. */
static void blame_noise(struct change *change, struct doubts *doubts, double noise)
{
	const char *advice =
		change->new->source == SOURCE_EMULATED ?
			"its runs differ, as by chance, with the state of its maps or with the order of tasks" :
			"'bench --emulate' is exact";

	change->outcome = OUTCOME_PASSED;
	change->remark = "too noisy for the limit";
	doubts__add(
		doubts, DOUBT_NOISE,
		"%s of %s is too noisy to see the limit: the noise is %.2f and the limit %.2f; %s",
		change->event, change->prog, noise, change__allowance(change, change->limit),
		advice);
}

/* Returns the growth that the state of the machine can account for, between two test runs. */
static double machine_noise(const struct change *change, const struct samples *old,
			    const struct samples *new)
{
	const struct event_result *before = change->old, *now = change->new;
	double fraction = PER_DRIFT * fabs(change->drift - 1) + AT_FULL_LOAD * now->load;
	double spread = (samples__iqr(old) + samples__iqr(new)) / 2;

	if (before->overhead > 0)
		fraction += PER_NEIGHBOUR *
			    MAX(now->overhead / change->drift / before->overhead - 1, 0);
	return fraction * before->value + spread + MAX(before->floor, now->floor);
}

static void judge_noisy(struct change *change, struct doubts *doubts, double reference_time)
{
	__cleanup(samples__exit) struct samples old = {};
	__cleanup(samples__exit) struct samples new = {};
	double floor = MAX(change->old->floor, change->new->floor), noise, allowance;
	bool enough;

	gather(&old, change->old, reference_time);
	gather(&new, change->new, reference_time);
	enough = samples__can_differ(old.all.nr, new.all.nr);
	noise = MAX(hypot(samples__spread(&old), samples__spread(&new)), floor);
	change->tested = true;
	change->p_value = samples__p_value(&old, &new);
	change->significant &= change->p_value < ALPHA;
	if (!enough)
		change->remark = "too few samples";
	if (!change->limit)
		return;

	if (!enough) {
		doubts__add(
			doubts, DOUBT_NOISE,
			"%s of %s has %zu and %zu samples, too few to tell a change from noise; take %d or more, as with 'stat -r 10'",
			change->event, change->prog, old.all.nr, new.all.nr, SAMPLES_FOR_A_TEST);
		if (change->outcome == OUTCOME_REGRESSED)
			change->outcome = OUTCOME_UNJUDGED;
		return;
	}
	allowance = change__allowance(change, change->limit);
	if (change->outcome != OUTCOME_REGRESSED) {
		if (noise > allowance)
			blame_noise(change, doubts, noise);
	} else if (!change->significant) {
		blame_noise(change, doubts, noise);
	} else if (change->new->source == SOURCE_TEST_RUN) {
		noise = machine_noise(change, &old, &new);
		if (change->delta <= allowance + noise)
			blame_noise(change, doubts, noise);
	}
}

/*
 * The emulator's counts are right, but another order of tasks could have given others. The floor is
 * the most that this can do, so one measurement is enough. Repeats show what it has done. A figure
 * that has not moved at all is of the same order of tasks, and hides nothing.
 */
static void judge_emulated(struct change *change, struct doubts *doubts)
{
	const struct event_result *old = change->old, *new = change->new;
	double seen = hypot(old->exact ? 0 : samples__spread(&old->samples),
			    new->exact ? 0 : samples__spread(&new->samples));
	double noise = MAX(MAX(old->floor, new->floor), seen), allowance;
	bool unsure;

	change->significant = fabs(change->delta) > noise + EPSILON;
	if (!change->limit)
		return;
	allowance = change__allowance(change, change->limit) + EPSILON;
	if (change->outcome == OUTCOME_REGRESSED)
		unsure = change->delta <= allowance + noise;
	else
		unsure = fabs(change->delta) > EPSILON && noise > allowance &&
			 change->delta + noise > allowance;
	if (unsure)
		blame_noise(change, doubts, noise);
}

/*
 * A busy sibling CPU slows most programs and the empty one, but hardly the reference program. A
 * time without a limit raises no doubt, which would fail the gate of the program's other events.
 */
static void check_noise(struct change *change, struct doubts *doubts)
{
	double old = change->old->overhead, new = change->new->overhead / change->drift;

	if (MAX(old, new) <= NOISE_TO_REPORT * MIN(old, new))
		return;
	if (!change->limit)
		change->remark = "the machine was disturbed";
	else
		doubts__add(
			doubts, DOUBT_NOISE,
			"the machine was disturbed while %s was measured: an empty program took %.0f ns and now takes %.0f; measure again, or use 'bench --emulate'",
			change->prog, old, new);
}

/* Work that a program does once for each flow is used up before the figure is taken. */
static void check_first_pass(const struct change *change, struct doubts *doubts)
{
	const struct event_result *old = change->old, *new = change->new;
	double growth = new->first_pass - old->first_pass, allowance;

	if (!change->limit || !old->has_first_pass || !new->has_first_pass ||
	    change->outcome != OUTCOME_PASSED)
		return;
	allowance = MAX(limit__allowance(change->limit, old->first_pass, 1), change->delta);
	if (growth > allowance + EPSILON)
		doubts__add(
			doubts, DOUBT_FIRST_PASS,
			"the first pass of %s over its input went from %.1f to %.1f %s a run, and the figure is of later passes; gate it with --cold",
			change->prog, old->first_pass, new->first_pass, change->event);
}

static void check_settled(const struct change *change, const struct event_result *cost,
			  struct doubts *doubts)
{
	if (cost->unsettled)
		doubts__add(doubts, DOUBT_WARM_UP,
			    "the estimate of %s for %s is not of the steady state", change->event,
			    change->prog);
}

/* The costs of packets are those of the first event. */
void change__check_packets(struct change *change, const struct doubts *doubts)
{
	if (!change->limit || change->new != change->new_result->events.items ||
	    doubts__kinds(doubts) & 1U << DOUBT_UNLIKE || change->outcome == OUTCOME_REGRESSED)
		return;
	change->packet = packet_costs__find_growth(&change->old_result->packets,
						   &change->new_result->packets, change->limit);
	if (!change->packet.has_grown)
		return;
	change->outcome = OUTCOME_REGRESSED;
	change->remark = "a packet has grown";
}

void change__check_cycles(const struct change *change, struct doubts *doubts)
{
	if (!change || !change->compared || !change__is_estimate(change) || change->limit ||
	    change->budget || !change->significant)
		return;
	if (change->percent > CYCLES_PERCENT && change->delta > CYCLES_AMOUNT)
		doubts__add(
			doubts, DOUBT_CYCLES,
			"the instructions of %s pass, but its estimated cycles went from %.1f to %.1f a run; 'perf-bpf diff --by line -e cycles' shows where, and a limit on cycles judges them",
			change->prog, change->old->value, change->new->value);
}

void change__judge_costs(struct change *change, struct doubts *doubts)
{
	const struct event_result *old = change->old, *new = change->new;
	double reference_time = new->reference_time.all.nr ? samples__median(&old->reference_time) :
							     0;

	change->compared = true;
	change->drift = reference_time ? samples__median(&new->reference_time) / reference_time : 1;
	change->delta = new->value / change->drift - old->value;
	change->percent = old->value	? 100 * change->delta / old->value :
			  change->delta ? INFINITY :
					  0;
	change->significant = fabs(change->delta) > MAX(old->floor, new->floor) + EPSILON;
	if (change->limit)
		change->outcome = change->delta > change__allowance(change, change->limit) +
							  EPSILON ?
					  OUTCOME_REGRESSED :
					  OUTCOME_PASSED;
	if (reference_time)
		check_noise(change, doubts);
	if (new->source == SOURCE_EMULATED)
		judge_emulated(change, doubts);
	else if (!old->exact || !new->exact)
		judge_noisy(change, doubts, reference_time);
	else if (change->limit && change->outcome == OUTCOME_REGRESSED && !change->significant)
		blame_noise(change, doubts, MAX(old->floor, new->floor));
	change__check_packets(change, doubts);
	check_first_pass(change, doubts);
	if (change->limit)
		check_settled(change, old->unsettled ? old : new, doubts);
}

/* Only the emulator knows the cost of a packet exactly. That of a lone packet is the figure. */
static bool has_packet_over_budget(const struct change *change)
{
	const struct result *result = change->new_result;

	return change->new->source == SOURCE_EMULATED && change->new == result->events.items &&
	       result->packets.nr > 1 &&
	       (double)result->packets.costliest[0].cost > change->budget->amount + EPSILON;
}

static double least_value(const struct event_result *cost)
{
	if (cost->source != SOURCE_EMULATED || cost->exact)
		return cost->value;
	return cost->value - event_result__spread(cost);
}

void change__judge_budget(struct change *change, struct doubts *doubts)
{
	const struct event_result *new = change->new;
	double noise = is_counted(new) && !new->exact ? event_result__spread(new) : 0;

	if (!is_counted(new)) {
		change->outcome = MAX(change->outcome, OUTCOME_UNJUDGED);
		change->remark = change->remark ?: new ? "not counted" : "event was not measured";
	} else if (least_value(new) > change->budget->amount + EPSILON) {
		change->outcome = OUTCOME_REGRESSED;
		change->remark = "over the budget";
	} else if (has_packet_over_budget(change)) {
		change->outcome = OUTCOME_REGRESSED;
		change->remark = "over the budget";
		change->packet = (struct packet_growth){
			.packet = change->new_result->packets.costliest[0]
		};
	} else {
		change->outcome = MAX(change->outcome, OUTCOME_PASSED);
		check_settled(change, new, doubts);
		if (new->value + noise > change->budget->amount + EPSILON)
			doubts__add(doubts, DOUBT_NOISE,
				    "%s of %s is too noisy to see the budget: it is %.2f +- %.2f",
				    change->event, change->prog, new->value, noise);
	}
}
