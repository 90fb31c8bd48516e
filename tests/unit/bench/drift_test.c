// SPDX-License-Identifier: GPL-2.0-only
/* Telling a cost that repeats from one that moves, on made-up passes and rounds. */
#include "bench/native/rounds.h"
#include "bench/passes.h"
#include "tests/unit/test.h"

TEST(the_period_is_found_at_any_phase)
{
	for (int round = 0; round < 100; round++) {
		__cleanup(passes__exit) struct passes passes = {};
		size_t period = 2 + random_below(2000), phase = random_below(period);
		double early, late;

		for (size_t i = 0; i < 8000; i++)
			passes__add(&passes, i % period == phase ? 100 + 5 * period : 100);
		assert_int_equal(passes__period(&passes), period);
		assert_true(passes__mean(&passes, 0, period) == 105);
		assert_false(passes__find_drift(&passes, &early, &late));
	}
}

/* The machine slows down by @slowdown, and the program's own cost goes from 191 to @later. */
static bool drifts(double later, double slowdown, double *floor)
{
	__cleanup(results__exit) struct results results = {};
	__cleanup(rounds__exit) struct rounds rounds = {};
	struct event_result *cost = result__add(results__add(&results, "p"), "t", "",
						SOURCE_TEST_RUN);
	double early, late;

	for (int i = 0; i < 3000; i++) {
		double speed = i < 100 ? 1 : slowdown, jitter = (double)random_below(100) / 100;
		struct round_cost round = { true, speed * (i < 100 ? 191 : later) + jitter,
					    speed * 40, false, 2 + jitter / 10 };

		*vec__push(&rounds.all) = (struct round){ speed * 40, speed * 400,
							  xmemdup(&round, sizeof(round)) };
	}
	rounds__sample(&rounds, 0, true, cost);
	*floor = cost->floor;
	return rounds__find_drift(&rounds, 0, &early, &late);
}

TEST(a_native_cost_that_moves_is_told_from_a_machine_that_does)
{
	double floor;

	assert_true(drifts(92, 1, &floor));
	assert_false(drifts(191, 1.25, &floor));
	assert_false(drifts(191, 1, &floor));
	assert_true(floor > 2 && floor < 2.1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_period_is_found_at_any_phase),
		cmocka_unit_test(a_native_cost_that_moves_is_told_from_a_machine_that_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
