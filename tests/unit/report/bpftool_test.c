// SPDX-License-Identifier: GPL-2.0-only
#include "report/print/bpftool.h"

#include "tests/unit/test.h"

static const struct event_info infos[] = {
	{ .name = "cycles", .unit = "", .scale = 1, .id = HARDWARE_EVENT(CPU_CYCLES), .index = 0 },
	{ .name = "run_cnt",
	  .unit = "",
	  .scale = 1,
	  .id = TOOL_EVENT(RUN_CNT),
	  .index = 1,
	  .implicit = true },
};
static const struct event_info *const events[] = { infos, infos + 1 };
static const struct report_layout layout = { .events = events, .nr_events = ARRAY_SIZE(events) };

/* 400 runs of 25 cycles in a microsecond, of which 100 were measured. */
static char *print(bool json)
{
	__cleanup(report__exit) struct report report = { &layout, REPORT_TOTAL, .elapsed = 1000 };
	struct subject *subject = subject__new(SUBJECT_WHOLE, 1, "prog");
	struct row_group *group = report__group(&report, subject, &(struct cpu_group){});
	struct bpftool_printer printer = { .json = json };
	char *text;
	size_t len;

	subject__put(subject);
	group->has_runs = true;
	group->rows[0] = (struct row){ infos, ROW_COUNTED, .value = 10000, .enabled = 400,
				       .running = 100 };
	group->rows[1] = (struct row){ infos + 1, ROW_COUNTED, .value = 400 };
	report__finish(&report);
	bpftool_printer__init(&printer, open_memstream(&text, &len));
	printer.sink.write(&printer.sink, &report);
	fclose(printer.out);
	return text;
}

TEST(the_table_is_scaled_and_has_the_cycles_of_a_run)
{
	__free char *text = print(false);

	assert_string_equal(
		text,
		"\n               400 run_cnt             \n"
		"             10000 cycles              #    25.00 cycles per run                (25.00%)\n");
}

TEST(a_script_that_scales_the_value_gets_the_scaled_one)
{
	__free char *text = print(true);

	assert_string_equal(text,
			    "[{\"metric\": \"cycles\", \"run_cnt\": 400, \"value\": 2500, "
			    "\"enabled\": 1000, \"running\": 250, \"value_scaled\": 10000}]\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_table_is_scaled_and_has_the_cycles_of_a_run),
		cmocka_unit_test(a_script_that_scales_the_value_gets_the_scaled_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
