// SPDX-License-Identifier: GPL-2.0-only
/* Native figures and their gate, on made-up clocks, rounds and samples. */
#include <math.h>

#include "bench/native/rounds.h"
#include "bench/outcomes.h"
#include "results/change.h"
#include "tests/unit/test.h"

#define CLOCK_STEP 40 /* 25 MHz */

static u64 read_coarsely(u64 time)
{
	return (random_below(CLOCK_STEP) + time) / CLOCK_STEP * CLOCK_STEP;
}

TEST(a_packet_costs_its_mean_on_a_coarse_clock_with_interrupts)
{
	const u64 costs[] = { 20, 290, 5 }, overhead = 25;
	__cleanup(results__exit) struct results results = {};
	__cleanup(outcomes__exit) struct outcomes outcomes = {};
	struct result *result = results__add(&results, "p");

	outcomes__init(&outcomes, prog_type_info__find(BPF_PROG_TYPE_XDP), NULL, 3, false);
	for (int i = 0; i < 90000; i++) {
		struct run_result run = { .time = read_coarsely(costs[i % 3] + overhead) };

		if (i % 100 == 0)
			run.time += 20000;
		outcomes__add(&outcomes, &(struct packet){ .number = i % 3 + 1 }, i % 3, &run,
			      false);
	}
	outcomes__add_packets(&outcomes, (double)overhead, false, result);
	assert_int_equal(result->packets.nr, 3);
	assert_int_equal(result->packets.costliest[0].number, 2);
	assert_int_equal(result->packets.costliest[0].cost, 290);
	assert_int_equal(result->packets.costliest[1].cost, 20);
	assert_int_equal(result->packets.costliest[2].cost, 5);
}

static double time_round(u64 time)
{
	u64 sum = 0;

	for (int i = 0; i < 256; i++)
		sum += read_coarsely(time);
	return (double)sum / 256;
}

/* A run costs 20 ns, and one in 1,024 costs @rare more. */
static double figure_of(double rare)
{
	__cleanup(results__exit) struct results results = {};
	__cleanup(rounds__exit) struct rounds rounds = {};
	struct event_result *cost = result__add(results__add(&results, "p"), "t", "",
						SOURCE_TEST_RUN);

	for (int i = 0; i < 800; i++) {
		double empty = time_round(25), prog = time_round(45) + (i % 4 ? 0 : rare / 256);
		struct round_cost round = { true, prog - empty, empty, false,
					    time_round(25) - empty };

		*vec__push(&rounds.all) = (struct round){ 25, 400, xmemdup(&round, sizeof(round)) };
	}
	rounds__sample(&rounds, 0, true, cost);
	return samples__median(&cost->samples);
}

TEST(the_figure_is_the_mean_of_cheap_and_rare_expensive_runs)
{
	assert_true(fabs(figure_of(0) - 20) < 0.5);
	assert_true(fabs(figure_of(102400) - 120) < 0.5);
}

/* What a measurement has seen, in ns. */
struct seen {
	double prog, empty, known, load;
};

static const struct seen idle = { 400, 100, 300, 0 };

static void make_up(struct result *result, struct seen seen)
{
	struct event_result *cost = result__add(result, "run_time", "ns", SOURCE_TEST_RUN);

	for (int i = 0; i < ROUNDS_MAX_SAMPLES; i++) {
		samples__add(&cost->samples, seen.prog - 5 + (double)random_below(1000) / 100);
		samples__add(&cost->reference_time, seen.known);
	}
	event_result__settle(cost, TOOL_EVENT(RUN_TIME));
	cost->overhead = seen.empty;
	cost->load = seen.load;
}

/* Returns the exit status of a gate of 10%, against the idle machine. */
static int judge(struct seen now)
{
	__cleanup(results__exit) struct results results = {};
	__cleanup(doubts__exit) struct doubts doubts = {};
	struct limit limit = { .amount = 10, .percent = true };
	struct change change = { .prog = "p", .event = "run_time", .limit = &limit };

	make_up(results__add(&results, "old"), idle);
	make_up(results__add(&results, "new"), now);
	change.old_result = &results.progs.items[0];
	change.new_result = &results.progs.items[1];
	change.old = change.old_result->events.items;
	change.new = change.new_result->events.items;
	change__judge_costs(&change, &doubts);
	if (change.outcome == OUTCOME_REGRESSED)
		return 1;
	return doubts.all.nr ? 2 : 0;
}

TEST(what_the_machine_can_account_for_is_no_regression)
{
	assert_int_equal(judge((struct seen){ 520, 110, 330, 0 }), 2); /* it is slower */
	assert_int_equal(judge((struct seen){ 400, 85, 255, 0 }),
			 2); /* all but its memory is faster */
	assert_int_equal(judge((struct seen){ 520, 110, 300, 0 }), 2); /* a neighbour on the core */
	assert_int_equal(judge((struct seen){ 520, 100, 300, 1 }), 2); /* the other CPUs are busy */
}

TEST(more_work_is_caught_and_the_same_work_passes)
{
	assert_int_equal(judge(idle), 0);
	assert_int_equal(judge((struct seen){ 440, 110, 330, 1 }), 0);
	assert_int_equal(judge((struct seen){ 520, 100, 300, 0 }), 1);
	assert_int_equal(judge((struct seen){ 536, 104, 309, 0.05 }), 1);
	assert_int_equal(judge((struct seen){ 1000, 120, 330, 1 }), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_packet_costs_its_mean_on_a_coarse_clock_with_interrupts),
		cmocka_unit_test(the_figure_is_the_mean_of_cheap_and_rare_expensive_runs),
		cmocka_unit_test(what_the_machine_can_account_for_is_no_regression),
		cmocka_unit_test(more_work_is_caught_and_the_same_work_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
