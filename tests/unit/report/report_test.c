// SPDX-License-Identifier: GPL-2.0-only
/* From readings to rows, and on to the formats. The expected values are worked out by hand. */
#include <math.h>

#include "format/json.h"
#include "model/hist.h"
#include "report/print/printer.h"
#include "tests/unit/test.h"

enum {
	RUNS,
	TIME,
	CYCLES,
	INSNS,
	NR_EVENTS
};

static const struct event_info infos[NR_EVENTS] = {
	{ "run_cnt", "", 1, TOOL_EVENT(RUN_CNT), .index = RUNS },
	{ "run_time", "ns", 1, TOOL_EVENT(RUN_TIME), .index = TIME },
	{ "cycles", "", 1, HARDWARE_EVENT(CPU_CYCLES), .index = CYCLES },
	{ "instructions", "", 1, HARDWARE_EVENT(INSTRUCTIONS), .index = INSNS },
};
static const struct event_info *const events[] = { infos, infos + 1, infos + 2, infos + 3 };

static struct report_layout layout;
static struct subject *whole, *prog;
static struct readings before, after;
static struct report report;

static int set_up(void **state __maybe_unused)
{
	layout = (struct report_layout){ .events = events, .nr_events = NR_EVENTS };
	whole = subject__new(SUBJECT_WHOLE, 42, "xdp_filter");
	prog = subject__new(SUBJECT_PROG, 42, "xdp_filter");
	return 0;
}

static int tear_down(void **state __maybe_unused)
{
	report__exit(&report);
	readings__exit(&before);
	readings__exit(&after);
	subject__put(whole);
	subject__put(prog);
	return 0;
}

static struct reading *add(int cpu, int event, u64 value, u64 runs, u64 measured, double fraction)
{
	struct reading *reading = readings__add(&after, prog, cpu, event);

	reading->source = SOURCE_PROBE;
	reading->counts =
		(struct counts){ value, runs, measured, fraction * (double)measured, 0, 0 };
	return reading;
}

/* Reports the readings added since the last call, and returns the row of instructions. */
static const struct row *end_interval(void)
{
	report__exit(&report);
	report__init(&report, &layout, REPORT_TOTAL);
	report__set_title(&report, "BPF program 42 (xdp_filter)");
	report.elapsed = 1001002000;
	vec__sort(&after.all, reading__compare);
	report__add_delta(&report, &(struct delta_input){ &before, &after, whole, NULL });
	report__finish(&report);
	readings__exit(&before);
	before = take(after, (struct readings){});
	return &report.groups.items[0]->rows[INSNS];
}

static char *print(void (*format)(struct printer *, const struct report *), const char *separator)
{
	struct printer printer = { .config = &(struct printer_config){ .separator = separator },
				   .report = &report };
	char *text;
	size_t len;

	printer.out = open_memstream(&text, &len);
	format(&printer, &report);
	fclose(printer.out);
	return text;
}

TEST(the_table_and_csv_are_as_documented)
{
	__free char *table = NULL;
	__free char *csv = NULL;

	add(0, RUNS, 20000, 20000, 20000, 0);
	add(0, TIME, 4120000 + 20000 * 100, 20000, 20000, 100);
	add(0, CYCLES, 10060000 + 20000 * 300, 20000, 20000, 300);
	add(0, INSNS, 12340000 + 20000 * 450, 20000, 20000, 450);
	end_interval();

	table = print(table__print, NULL);
	assert_string_equal(
		table,
		"\n Performance counter stats for 'BPF program 42 (xdp_filter)':\n\n"
		"            20,000      run_cnt                          #   19.98 K/sec\n"
		"         4,120,000 ns   run_time                         #  206.0 per run\n"
		"        10,060,000      cycles                           #  503.0 per run\n"
		"        12,340,000      instructions                     #  617.0 per run, 1.23 insn per cycle\n"
		"\n       1.001002000 seconds time elapsed\n\n");
	csv = print(csv__print, ",");
	assert_contains(csv, "\n12340000,,instructions,1001002000,100.00,1.23,insn per cycle\n");
}

TEST(each_cpu_is_scaled_by_itself)
{
	const struct row *row;

	add(0, INSNS, 10 * 110, 100, 10, 100);	 /* 10 a run */
	add(1, INSNS, 100 * 130, 100, 100, 100); /* 30 a run */
	row = end_interval();
	assert_int_equal(row->value, 4000);
	assert_true(row__percent(row) == 55);

	/* A CPU on which nothing was measured is like the rest: 20 a run. */
	add(0, INSNS, 10 * 110, 150, 10, 100);
	add(1, INSNS, 100 * 130 + 50 * 120, 150, 150, 100);
	assert_int_equal(end_interval()->value, 2000);
}

TEST(no_scale_and_raw_leave_their_step_out)
{
	layout.no_scale = true;
	add(0, INSNS, 10 * 110, 100, 10, 100);
	assert_int_equal(end_interval()->value, 100);

	layout = (struct report_layout){ .events = events, .nr_events = NR_EVENTS, .raw = true };
	add(0, INSNS, 20 * 110, 200, 20, 100);
	assert_int_equal(end_interval()->value, 11000);
}

TEST(zero_not_counted_and_below_noise_differ)
{
	const struct row *row;

	add(0, INSNS, 0, 0, 0, 100);
	row = end_interval();
	assert_true(row->state == ROW_COUNTED && !row->value && !row->below_noise);

	add(0, INSNS, 0, 5, 0, 100);
	assert_int_equal(end_interval()->state, ROW_NOT_COUNTED);

	add(0, INSNS, 5 * 97, 10, 5, 100);
	row = end_interval();
	assert_true(row->state == ROW_COUNTED && !row->value && row->below_noise);

	add(0, INSNS, 5000, 20, 15, 100);
	add(1, INSNS, 0, 0, 0, 0)->unmeasurable = true;
	assert_int_equal(end_interval()->state, ROW_NOT_COUNTED);
}

TEST(a_share_just_short_of_all_does_not_read_100)
{
	add(0, INSNS, 1000000, 1000000, 999999, 0);
	assert_true(row__percent(end_interval()) == 99.99);
}

TEST(intervals_add_up_to_their_total)
{
	__cleanup(report__exit) struct report total = { .layout = &layout };
	u64 value = 0, runs = 0, measured = 0;
	double printed = 0;

	for (int i = 0; i < 1000; i++) {
		u64 more = random_below(50);

		measured += more;
		runs += more ? more + random_below(3) : 0;
		value += more * (90 + random_below(40));
		add(0, INSNS, value, runs, measured, 100.3);
		printed += end_interval()->value;
		report__add_interval(&total, &report);
	}
	report__close_intervals(&total);
	assert_true(printed > 0 && total.groups.items[0]->rows[INSNS].value == printed);
}

static int ascending(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

TEST(percentiles_are_within_5_percent)
{
	static const double ranks[] = { 0.5, 0.9, 0.99 };

	for (int bits = 3; bits <= HIST_VALUE_BITS; bits++) {
		__free struct hist *filled = xcalloc(1, sizeof(*filled));
		__free struct hist *hist = NULL;
		struct hist_bar bars[HIST_MAX_BARS];
		u64 values[1000], in_bars = 0;

		for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
			values[i] = random_below(2ULL << random_below(bits));
			hist__record(filled, values[i]);
		}
		qsort(values, ARRAY_SIZE(values), sizeof(values[0]), ascending);
		hist__add_delta(&hist, filled, NULL);

		assert_int_equal(hist->min, values[0]);
		assert_int_equal(hist->max, values[999]);
		for (size_t i = 0; i < ARRAY_SIZE(ranks); i++) {
			double truth = (double)values[lround(ranks[i] * 1000) - 1];

			assert_true(fabs((double)hist__percentile(hist, ranks[i]) - truth) <=
				    0.05 * truth);
		}
		for (int i = hist__bars(hist, bars); i--;)
			in_bars += bars[i].count;
		assert_int_equal(in_bars, 1000);
	}
}

static int count_fields(const char *line)
{
	bool quoted = false;
	int nr = 1;

	for (; *line && (quoted || *line != '\n'); line++) {
		quoted ^= *line == '"';
		nr += !quoted && *line == ',';
	}
	return streq(line, "\n") ? nr : -1;
}

TEST(no_name_breaks_a_format)
{
	static const char *const pieces[] = { ",", "\"",      "\n",   "\r",	  "\033[2J",
					      "=", "\\",      "\xff", "\xc2\x9b", "\xe2\x80\xae",
					      "a", "\xc3\xa9" };

	layout.split = SUBJECT_PROG;
	for (int round = 0; round < 300; round++) {
		__free char *table = NULL;
		__free char *csv = NULL;
		__free char *json = NULL;
		json_t *parsed;

		prog->name[0] = '\0';
		for (u64 left = 1 + random_below(6); left--;)
			text__append(&prog->name, "", "%s", random_pick(pieces));
		add(0, INSNS, round, round, round, 0);
		end_interval();

		table = print(table__print, NULL);
		csv = print(csv__print, ",");
		json = print(json__print, NULL);
		assert_null(strpbrk(table, "\033\r\x9b\xff\xae"));
		assert_null(strpbrk(csv, "\033\r\x9b\xff\xae"));
		assert_int_equal(count_fields(csv), 8);
		assert_int_not_equal(csv[csv[0] == '"'], '=');

		parsed = json_loads(json, 0, NULL);
		assert_non_null(parsed);
		if (!strchr(prog->name, '\xff'))
			assert_string_equal(json_string_value(json_object_get(parsed, "prog-name")),
					    prog->name);
		json_decref(parsed);
	}
}

static void recursion_misses_of_repeats_are_a_mean_like_the_runs(void **state __maybe_unused)
{
	__cleanup(report__exit) struct report mean = {};

	report__init(&mean, &layout, REPORT_TOTAL);
	for (u64 repeat = 1; repeat <= 3; repeat++) {
		readings__exit(&before);
		add(-1, RUNS, 100 * repeat, 100 * repeat, 100 * repeat, 0)->counts.skipped = 10 *
											     repeat;
		end_interval();
		report__add_repeat(&mean, &report);
	}
	assert_int_equal(lround(mean.groups.items[0]->rows[RUNS].value), 200);
	assert_int_equal(lround(mean.groups.items[0]->rows[RUNS].skipped), 20);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(the_table_and_csv_are_as_documented),
		CASE(each_cpu_is_scaled_by_itself),
		CASE(no_scale_and_raw_leave_their_step_out),
		CASE(zero_not_counted_and_below_noise_differ),
		CASE(a_share_just_short_of_all_does_not_read_100),
		CASE(intervals_add_up_to_their_total),
		CASE(recursion_misses_of_repeats_are_a_mean_like_the_runs),
		CASE(percentiles_are_within_5_percent),
		CASE(no_name_breaks_a_format),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
