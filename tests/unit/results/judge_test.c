// SPDX-License-Identifier: GPL-2.0-only
/* The judgement of the emulator's figures: their noise, their total, and single packets. */
#include "results/comparison.h"
#include "results/saved.h"
#include "tests/unit/test.h"

#define COST(value, more) \
	"{'state': 'counted', 'source': 'emulated', 'per-run': " #value ", " more "}"
#define EXACT(value) COST(value, "'exact': true")
#define UNSURE(value, floor) \
	COST(value, "'exact': false, 'floor': " #floor ", 'samples': [" #value "]")
#define REPEATED(median, ...) COST(median, "'exact': false, 'samples': [" #__VA_ARGS__ "]")
#define ESTIMATE(value)	      COST(value, "'exact': true, 'estimated': true")

#define RESULT(cost, more)  "{'runs': 1, 'events': {'instructions': " cost more "}}"
#define ONE(cost)	    "'programs': {'p': " RESULT(cost, "") "}"
#define CYCLES(value)	    "'programs': {'p': " RESULT(EXACT(50), ", 'cycles': " ESTIMATE(value)) "}"
#define COUNTED(cost, runs) RESULT(EXACT(cost), ", 'run_cnt': " EXACT(runs))
#define TOTAL(name, cost, runs, sum) \
	"'programs': {'" name "': " COUNTED(cost, runs) "}, 'total': " COUNTED(sum, runs)
#define CODE(insns)                                                        \
	"'programs': {'p': {'runs': 1, 'events': {'instructions': " EXACT( \
		1000) "}, 'code': {'p': " #insns "}}}"

static void parse(struct results *results, const char *members)
{
	char *text = xasprintf(
		"{'format': '" SAVED_FORMAT "', 'version': 1, 'environment': {}, %s}", members);
	__cleanup(blob__exit) struct blob blob = { text, .len = strlen(text) };

	while ((text = strchr(text, '\'')))
		*text = '"';
	assert_int_equal(results__parse(results, &blob, "file"), 0);
}

/* A @limit that starts with '<' is a budget. */
static enum outcome judge(const char *old_text, const char *new_text, const char *limit)
{
	__cleanup(results__exit) struct results old = {};
	__cleanup(results__exit) struct results new = {};
	__cleanup(rules__exit) struct rules rules = {};
	__cleanup(comparison__exit) struct comparison comparison = {};

	parse(&old, old_text);
	parse(&new, new_text);
	if (*limit == '<')
		assert_int_equal(rules__add_budget(&rules, limit + 1), 0);
	else
		assert_int_equal(rules__add_limit(&rules, limit), 0);
	comparison__init(&comparison, &old, &new, &rules);
	return comparison__outcome(&comparison);
}

#define assert_judged(old, new, limit, outcome) \
	assert_int_equal(judge(old, new, limit), OUTCOME_##outcome)

TEST(noise_is_no_regression_and_one_measurement_shows_what_is_beyond_it)
{
	const char *old = ONE(UNSURE(1000, 20));

	assert_judged(old, ONE(UNSURE(1029, 20)), "instructions=1%", UNJUDGED);
	assert_judged(old, ONE(UNSURE(1031, 20)), "instructions=1%", REGRESSED);
	assert_judged(old, old, "<instructions=990", UNJUDGED);
	assert_judged(old, old, "<instructions=970", REGRESSED);
}

TEST(a_change_does_not_pass_a_limit_that_the_noise_could_hide_it_from)
{
	const char *old = ONE(UNSURE(1000, 20));

	assert_judged(old, ONE(UNSURE(1005, 20)), "instructions=1%", UNJUDGED);
	assert_judged(old, ONE(UNSURE(1005, 20)), "instructions=3%", PASSED);
	assert_judged(old, ONE(UNSURE(989, 20)), "instructions=1%", PASSED);
	assert_judged(old, old, "instructions=1%", PASSED);
}

/* The means are 1.2% apart and the medians 8%. */
TEST(repeats_that_scatter_cannot_be_judged)
{
	const char *old = ONE(REPEATED(1000, 1000, 1000, 1000, 1000, 1340));
	const char *new = ONE(REPEATED(1080, 1080, 1080, 1080, 1080, 1084));

	assert_judged(old, new, "instructions=1%", UNJUDGED);
	assert_judged(old, new, "instructions=10%", UNJUDGED);
	assert_judged(old, ONE(REPEATED(2000, 1900, 2000, 2100)), "instructions=1%", REGRESSED);
}

TEST(the_total_has_the_limits_of_its_runs_and_no_budget)
{
	const char *old = TOTAL("p", 100, 1000, 100000);

	assert_judged(old, TOTAL("p", 120, 1000, 120000), "instructions=20", PASSED);
	assert_judged(old, TOTAL("p", 100, 1201, 120100), "instructions=20", REGRESSED);
	assert_judged(old, TOTAL("p", 100, 1201, 120100), "run_cnt=200", REGRESSED);
	assert_judged(old, TOTAL("p", 100, 1200, 120000), "run_cnt=200", PASSED);
	assert_judged(old, old, "<instructions=100", PASSED);
	assert_judged(old, old, "<run_cnt=999", REGRESSED);
}

TEST(a_program_may_be_named_total)
{
	const char *old = TOTAL("total", 100, 1000, 100000);

	assert_judged(old, old, "instructions=0", PASSED);
	assert_judged(old, TOTAL("total", 100, 2000, 200000), "instructions=1%", REGRESSED);
	assert_judged(old, TOTAL("total", 200, 500, 100000), "instructions=1%", REGRESSED);
}

TEST(cycles_that_grow_much_behind_passing_instructions_are_a_doubt)
{
	assert_judged(CYCLES(100), CYCLES(126), "instructions=1%", UNJUDGED);
	assert_judged(CYCLES(100), CYCLES(125), "instructions=1%", PASSED);
	assert_judged(CYCLES(10), CYCLES(30), "instructions=1%", PASSED);
	assert_judged(CYCLES(100), CYCLES(150), "cycles=50%", PASSED);
	assert_judged(CYCLES(100), CYCLES(151), "cycles=50%", REGRESSED);
}

TEST(without_coverage_code_may_not_grow_by_more_than_the_limit)
{
	assert_judged(CODE(500), CODE(510), "instructions=1%", PASSED);
	assert_judged(CODE(500), CODE(511), "instructions=1%", UNJUDGED);
}

static void save_and_read(struct packet_costs *packets)
{
	json_auto_t *json = NULL;

	packets->nr = 1;
	packets->costliest[0].number = 1;
	json = packet_costs__to_json(packets);
	packet_costs__exit(packets);
	*packets = (struct packet_costs){};
	assert_null(packet_costs__from_json(packets, json));
}

TEST(the_packet_that_has_grown_most_is_found_among_any_others)
{
	static const u64 costs[] = { 0, 99, 100, 100, 100, 199, 200, 400, 400, 599, 600 };

	for (int round = 0; round < 500; round++) {
		__cleanup(packet_costs__exit) struct packet_costs old = {};
		__cleanup(packet_costs__exit) struct packet_costs new = {};
		u64 number = 0, was = 0, now = 0, found = 0, most = 0;

		for (u64 left = 1 + random_below(12); left; left--) {
			number += 1 + !random_below(5);
			was = random_below(3) ? was : random_pick(costs);
			now = random_below(3) ? now : random_pick(costs);
			packet_costs__append(&old, (struct packet_cost){ number, was });
			packet_costs__append(&new, (struct packet_cost){ number, now });
			if (now >= was + 100 && 2 * now >= 3 * was && now - was > most) {
				most = now - was;
				found = number;
			}
		}
		save_and_read(&old);
		save_and_read(&new);
		assert_int_equal(
			packet_costs__find_growth(&old, &new, &(struct limit){}).packet.number,
			found);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			noise_is_no_regression_and_one_measurement_shows_what_is_beyond_it),
		cmocka_unit_test(a_change_does_not_pass_a_limit_that_the_noise_could_hide_it_from),
		cmocka_unit_test(repeats_that_scatter_cannot_be_judged),
		cmocka_unit_test(the_total_has_the_limits_of_its_runs_and_no_budget),
		cmocka_unit_test(a_program_may_be_named_total),
		cmocka_unit_test(cycles_that_grow_much_behind_passing_instructions_are_a_doubt),
		cmocka_unit_test(without_coverage_code_may_not_grow_by_more_than_the_limit),
		cmocka_unit_test(the_packet_that_has_grown_most_is_found_among_any_others),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
