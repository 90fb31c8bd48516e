// SPDX-License-Identifier: GPL-2.0-only
/* The statistics of the gate, and the readers of what it saves. */
#include <math.h>

#include "bench/native/rounds.h"
#include "results/comparison.h"
#include "results/saved.h"
#include "tests/unit/test.h"

#define SAMPLES(...)        \
	(&(struct samples){ \
		{ (double[]){ __VA_ARGS__ }, ARRAY_SIZE(((double[]){ __VA_ARGS__ })), 0 } })

#define assert_near(value, expected, tolerance)                              \
	do {                                                                 \
		if (!(fabs((value) - (expected)) <= (tolerance)))            \
			fail_msg("%g is not %g", value, (double)(expected)); \
	} while (0)

static void draw(struct samples *samples, size_t nr, u64 limit)
{
	while (nr--)
		samples__add(samples, (double)random_below(limit));
}

/* By the definition of U, which counts pairs and knows nothing of ranks. */
static double u_distance(const double *values, int nr, u32 first_side)
{
	double distance = 0;

	for (int i = 0; i < nr; i++) {
		for (int j = 0; j < nr; j++) {
			if (first_side >> i & 1 && !(first_side >> j & 1))
				distance += compare(values[i], values[j]);
		}
	}
	return fabs(distance);
}

TEST(the_p_value_is_that_of_trying_every_split)
{
	for (int round = 0; round < 100; round++) {
		__cleanup(samples__exit) struct samples all = {};
		int nr_a = 1 + (int)random_below(5), nr = nr_a + 1 + (int)random_below(5);
		double seen, as_far = 0, splits = 0;
		struct samples a, b;

		draw(&all, nr, round % 2 ? 4 : 1000);
		a = (struct samples){ { all.all.items, nr_a, 0 } };
		b = (struct samples){ { all.all.items + nr_a, nr - nr_a, 0 } };
		seen = u_distance(all.all.items, nr, (1U << nr_a) - 1);
		for (u32 side = 0; side < 1U << nr; side++) {
			if (__builtin_popcount(side) != nr_a)
				continue;
			splits++;
			as_far += u_distance(all.all.items, nr, side) >= seen;
		}
		assert_near(samples__p_value(&a, &b), as_far / splits, 1e-12);
	}
}

TEST(many_samples_of_one_distribution_differ_one_time_in_twenty)
{
	double alarms = 0;

	for (int round = 0; round < 2000; round++) {
		__cleanup(samples__exit) struct samples a = {};
		__cleanup(samples__exit) struct samples b = {};

		draw(&a, 30, 20);
		draw(&b, 45, 20);
		alarms += samples__p_value(&a, &b) < ALPHA;
	}
	assert_near(alarms, 100, 25);
}

TEST(the_spread_is_the_textbook_interval)
{
	/* For 10 samples that is the 2nd to the 9th; for 5 there is none but the range. */
	assert_near(samples__spread(SAMPLES(100, 2, 3, 4, 5, 6, 7, 8, 9, -100)), 3.5, 0);
	assert_near(samples__spread(SAMPLES(1, 2, 3, 4, 11)), 5, 0);
	assert_near(samples__median(SAMPLES(9, 1, 2, 4)), 3, 0);
	assert_false(samples__can_differ(3, 4));
	assert_true(samples__can_differ(SAMPLES_FOR_A_TEST, SAMPLES_FOR_A_TEST));
}

TEST(restless_rounds_stay_out_of_the_samples)
{
	__cleanup(results__exit) struct results results = {};
	__cleanup(rounds__exit) struct rounds rounds = {};
	struct event_result *cost = result__add(results__add(&results, "p"), "t", "",
						SOURCE_TEST_RUN);

	for (int i = 0; i < 400; i++) {
		bool quiet = i % 4 == 0;
		struct round_cost cost = { true, quiet ? 300 : 450, 50, false, 0 };

		*vec__push(&rounds.all) = (struct round){ quiet ? 50 : 60 + i, 400,
							  xmemdup(&cost, sizeof(cost)) };
	}
	rounds__sample(&rounds, 0, true, cost);
	assert_near(rounds__quiet_fraction(&rounds), 0.25, 0);
	assert_int_equal(cost->samples.all.nr, ROUNDS_MAX_SAMPLES);
	assert_near(samples__median(&cost->samples), 300, 0);
	assert_near(samples__range(&cost->samples), 0, 0);
}

static struct blob make_up(struct results *results)
{
	static const char *const names[] = { "", "a", "\xff", "q\"\\\n", "\xf0\x9f\x90\x9d" };
	char *text;
	json_t *json;

	results__describe(results, ENV_KERNEL, random_pick(names));
	for (size_t i = random_below(ARRAY_SIZE(names)); i < ARRAY_SIZE(names); i++) {
		struct result *result = results__add(results, names[i]);
		struct event_result *cost = result__add(result, "instructions", "", SOURCE_PROBE);

		result->runs = 1 + random_below(1ULL << 50);
		retvals__add(&result->verdicts, "XDP_TX", result->runs);
		draw(&cost->samples, 4 + random_below(5), 1 + random_below(3) * 1000);
		event_result__settle(cost, HARDWARE_EVENT(INSTRUCTIONS));
	}
	json = results__to_json(results);
	text = json_dumps(json, 0);
	json_decref(json);
	return (struct blob){ text, .len = strlen(text) };
}

static void assert_same_result(const struct result *read, const struct result *made)
{
	const struct event_result *cost = result__find(read, "instructions");
	const struct event_result *truth = made->events.items;

	assert_non_null(cost);
	assert_int_equal(read->runs, made->runs);
	assert_false(retvals__differ(&read->verdicts, &made->verdicts, 0));
	assert_near(cost->value, truth->value, 0);
	assert_int_equal(cost->exact, truth->exact);
	assert_int_equal(cost->source, SOURCE_PROBE);
	assert_int_equal(cost->samples.all.nr, truth->samples.all.nr);
	assert_memory_equal(cost->samples.all.items, truth->samples.all.items,
			    truth->samples.all.nr * sizeof(double));
}

TEST(what_is_saved_reads_back_and_passes_against_itself)
{
	__cleanup(rules__exit) struct rules rules = { .allowed = 1U << DOUBT_NOISE };

	assert_int_equal(rules__add_limit(&rules, "instructions=0"), 0);
	for (int round = 0; round < 100; round++) {
		__cleanup(results__exit) struct results made = {};
		__cleanup(results__exit) struct results read = {};
		__cleanup(comparison__exit) struct comparison comparison = {};
		__cleanup(blob__exit) struct blob text = make_up(&made);

		assert_int_equal(results__parse(&read, &text, "file"), 0);
		assert_string_equal(read.environment[ENV_KERNEL], made.environment[ENV_KERNEL]);
		assert_int_equal(read.progs.nr, made.progs.nr);
		vec__for_each(&made.progs, result)
			assert_same_result(results__find(&read, result->name), result);
		comparison__init(&comparison, &read, &made, &rules);
		assert_int_equal(comparison.outcomes[OUTCOME_PASSED], made.progs.nr);
		assert_int_equal(comparison__outcome(&comparison), OUTCOME_PASSED);
	}
}

TEST(a_file_that_is_cut_anywhere_is_called_so)
{
	__cleanup(results__exit) struct results made = {};
	__cleanup(blob__exit) struct blob whole = make_up(&made);

	for (size_t len = 1; len < whole.len; len++) {
		__cleanup(results__exit) struct results read = {};
		__cleanup(blob__exit) struct blob text = blob__copy(whole.data, len);

		capture_messages();
		assert_true(results__parse(&read, &text, "file") < 0);
		if ((u8)whole.data[len - 1] < 0x80) /* and not within a character */
			assert_contains(messages, "cut short");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_p_value_is_that_of_trying_every_split),
		cmocka_unit_test(many_samples_of_one_distribution_differ_one_time_in_twenty),
		cmocka_unit_test(the_spread_is_the_textbook_interval),
		cmocka_unit_test(restless_rounds_stay_out_of_the_samples),
		cmocka_unit_test(what_is_saved_reads_back_and_passes_against_itself),
		cmocka_unit_test(a_file_that_is_cut_anywhere_is_called_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
