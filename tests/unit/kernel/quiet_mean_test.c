// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/quiet_mean.h"

#include "tests/unit/test.h"

#define RUNS 128

/* The mean of runs that take @time and start @period apart, on a clock with steps of @step. */
static double round_of(u64 time, u64 period, u64 step)
{
	u64 start = random_below(1000000), sum = 0;

	for (int i = 0; i < RUNS; i++, start += period)
		sum += (start + time) / step * step - start / step * step;
	return (double)sum / RUNS;
}

/* With a period of 80, all runs of a round read 0, or all read 40. */
TEST(a_clock_of_25_mhz_gives_no_bias)
{
	for (u64 period = 75; period <= 85; period++) {
		struct quiet_mean quiet = {};

		for (int i = 0; i < 4000; i++)
			quiet_mean__add(&quiet, round_of(23, period, 40) + (i % 7 ? 0 : 90), 40);
		assert_float_equal(quiet.mean, 23, 1);
	}
}

TEST(a_busy_start_is_forgotten)
{
	struct quiet_mean quiet = {};

	for (int i = 0; i < 1000; i++)
		quiet_mean__add(&quiet, round_of(45, 100, 2), 2);
	for (int i = 0; i < 100; i++)
		quiet_mean__add(&quiet, round_of(i % 2 ? 45 : 20, 100, 2), 2);
	assert_float_equal(quiet.mean, 20, 0.1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_clock_of_25_mhz_gives_no_bias),
		cmocka_unit_test(a_busy_start_is_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
