// SPDX-License-Identifier: GPL-2.0-only
#include "report/print/prom.h"

#include "base/text.h"
#include "tests/unit/test.h"

static const struct event_info infos[] = {
	{ .name = "run_cnt", .unit = "", .scale = 1, .id = TOOL_EVENT(RUN_CNT), .index = 0 },
	{ .name = "run_time", .unit = "ns", .scale = 1, .id = TOOL_EVENT(RUN_TIME), .index = 1 },
	{ .name = "cycles", .unit = "", .scale = 1, .id = HARDWARE_EVENT(CPU_CYCLES), .index = 2 },
	{ .name = "imc/read/", .unit = "MiB", .scale = 64.0 / (1 << 20), .index = 3 },
	{ .name = "cache-misses", .unit = "", .scale = 1, .index = 4, .estimated = true },
};
static const struct event_info *const events[] = { infos, infos + 1, infos + 2, infos + 3,
						   infos + 4 };
static const struct report_layout layout = { .events = events,
					     .nr_events = ARRAY_SIZE(events),
					     .split = SUBJECT_PROG };

static struct report interval(u64 seconds)
{
	return (struct report){ .layout = &layout, .elapsed = (double)(seconds * NSEC_PER_SEC) };
}

static void count(struct row *row, double value)
{
	row->state = ROW_COUNTED;
	row->value = value;
}

static struct row_group *add_prog(struct report *report, u32 id, const char *name, double runs)
{
	struct subject *subject = subject__new(SUBJECT_PROG, id, name);
	struct row_group *group = report__group(report, subject, &(struct cpu_group){});

	subject->type = "xdp";
	subject__put(subject);
	group->has_runs = true;
	count(&group->rows[0], runs);
	return group;
}

static void add(struct prom *prom, struct report *report)
{
	report__finish(report);
	prom__add(prom, report);
	report__exit(report);
}

static char *print(const struct prom *prom)
{
	char *text;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	prom__print(prom, out);
	fclose(out);
	return text;
}

static int occurrences(const struct prom *prom, const char *part)
{
	__free char *text = print(prom);
	int nr = 0;

	for (const char *at = text; (at = strstr(at, part)); at++)
		nr++;
	return nr;
}

TEST(values_are_in_base_units)
{
	__cleanup(prom__exit) struct prom prom = {};
	struct report report = interval(1);
	struct row_group *group = add_prog(&report, 1, "fw", 5e15);

	count(&group->rows[1], 1500000001);
	count(&group->rows[3], 10);
	count(&group->rows[4], 7);
	add(&prom, &report);
	assert_true(occurrences(&prom, ",event=\"cache-misses\",estimated=\"true\"} 7\n"));
	assert_true(occurrences(&prom, "_runs_total{name=\"fw\",type=\"xdp\"} 5000000000000000\n"));
	assert_true(occurrences(&prom, "_seconds_total{name=\"fw\",type=\"xdp\"} 1.500000001\n"));
	assert_true(occurrences(
		&prom, "_bytes_total{name=\"fw\",type=\"xdp\",event=\"imc/read/\"} 640\n"));
}

TEST(what_was_not_measured_is_no_zero_and_an_estimate_says_so)
{
	__cleanup(prom__exit) struct prom prom = {};
	struct report report = interval(1);
	struct row *row;

	add_prog(&report, 1, "fw", 8)->rows[2].state = ROW_NOT_COUNTED;
	add(&prom, &report);
	assert_false(occurrences(&prom, "perf_bpf_events_total"));
	assert_true(occurrences(&prom, "_ratio{name=\"fw\",type=\"xdp\",event=\"cycles\"} 0\n"));

	report = interval(1);
	row = &add_prog(&report, 1, "fw", 8)->rows[2];
	count(row, 800);
	row->enabled = 8;
	row->running = 2;
	add(&prom, &report);
	assert_true(occurrences(&prom, "_total{name=\"fw\",type=\"xdp\",event=\"cycles\"} 800\n"));
	assert_true(occurrences(&prom, "_ratio{name=\"fw\",type=\"xdp\",event=\"cycles\"} 0.25"));
}

TEST(idle_copies_do_not_hide_an_estimate)
{
	__cleanup(prom__exit) struct prom prom = {};
	struct report report = interval(1);

	for (u32 id = 1; id <= 20; id++) {
		struct row *row = &add_prog(&report, id, "fw", id == 7 ? 8 : 0)->rows[2];

		count(row, id == 7 ? 800 : 0);
		row->enabled = id == 7 ? 8 : 0;
		row->running = row->enabled / 4;
	}
	add(&prom, &report);
	assert_true(occurrences(&prom, "_ratio{name=\"fw\",type=\"xdp\",event=\"cycles\"} 0.25"));
}

/* As the threads of --per-thread -a are. */
TEST(what_is_hidden_while_idle_keeps_its_totals)
{
	__cleanup(prom__exit) struct prom prom = {};
	struct report_layout hiding = layout;

	hiding.hide_idle = true;
	for (int hour = 0; hour < 4; hour++) {
		struct report report = interval(3600);

		report.layout = &hiding;
		add_prog(&report, 1, "rare", hour == 0 || hour == 3 ? 5 : 0);
		add(&prom, &report);
	}
	assert_true(occurrences(&prom, "_runs_total{name=\"rare\",type=\"xdp\"} 10\n"));
}

TEST(each_name_has_one_series_with_the_sum_of_its_runs)
{
	static const char *const names[] = { "", "a", "b", "ab", "a_b" };
	__cleanup(prom__exit) struct prom prom = {};
	u64 sums[ARRAY_SIZE(names)] = {};
	u32 id = 0;

	for (int round = 0; round < 300; round++) {
		struct report report = interval(1);

		for (u64 left = random_below(6); left--;) {
			u64 which = random_below(ARRAY_SIZE(names)), runs = random_below(1000);

			add_prog(&report, ++id, names[which], (double)runs);
			sums[which] += runs;
		}
		add(&prom, &report);
	}
	assert_int_equal(occurrences(&prom, "\nperf_bpf_runs_total"), ARRAY_SIZE(names));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		__free char *line =
			xasprintf("\nperf_bpf_runs_total{name=\"%s\",type=\"xdp\"} %llu\n",
				  names[i], sums[i]);

		assert_true(occurrences(&prom, line));
	}
}

static void add_names(struct prom *prom, int first, int nr, u64 seconds)
{
	struct report report = interval(seconds);

	for (int i = first; i < first + nr; i++) {
		__free char *name = xasprintf("p%d", i);

		add_prog(&report, i + 1, name, 1);
	}
	add(prom, &report);
}

TEST(names_that_are_gone_are_dropped_the_oldest_first)
{
	__cleanup(prom__exit) struct prom prom = {};

	for (int i = 0; i < 1000; i++)
		add_names(&prom, i, 1, 1);
	assert_int_equal(occurrences(&prom, "\nperf_bpf_runs_total"), PROM_KEPT_LEAST + 1);
	assert_true(occurrences(&prom, "\"p743\""));
	assert_false(occurrences(&prom, "\"p742\""));

	add_names(&prom, 999, 1, 3601);
	assert_int_equal(occurrences(&prom, "\nperf_bpf_runs_total"), 1);
}

TEST(all_programs_can_be_reloaded_at_once)
{
	__cleanup(prom__exit) struct prom prom = {};

	add_names(&prom, 0, 400, 1);
	add_names(&prom, 0, 0, 3000);
	add_names(&prom, 0, 400, 1);
	assert_int_equal(occurrences(&prom, "} 2\n"), 400);
}

/* Reads a label's value as the format defines it. Returns what follows the closing quote. */
static const char *unquote(const char *in, char *out)
{
	for (; *in != '"'; in++) {
		assert_true((u8)*in >= ' ');
		if (*in == '\\') {
			assert_non_null(memchr("\\\"n", *++in, 3));
			*out++ = *in == 'n' ? '\n' : *in;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return in + 1;
}

TEST(any_name_stays_inside_its_label)
{
	static const char *const pieces[] = { "\"", "\\", "\n", "n", "}", ",", " ", "\u00e9", "#" };

	for (int round = 0; round < 500; round++) {
		__cleanup(prom__exit) struct prom prom = {};
		struct report report = interval(1);
		char name[64] = "", read_back[512], *end = name;
		bool raw_bytes = round % 2;
		__free char *text = NULL;

		for (u64 left = random_below(12); left--;) {
			if (raw_bytes)
				*end++ = (char)(1 + random_below(255));
			end = stpcpy(end, random_pick(pieces));
		}
		add_prog(&report, 1, name, 7);
		add(&prom, &report);
		text = print(&prom);
		assert_non_null(text__after(unquote(strchr(text, '"') + 1, read_back),
					    ",type=\"xdp\"} 7\n"));
		if (!raw_bytes)
			assert_string_equal(read_back, name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_are_in_base_units),
		cmocka_unit_test(what_was_not_measured_is_no_zero_and_an_estimate_says_so),
		cmocka_unit_test(idle_copies_do_not_hide_an_estimate),
		cmocka_unit_test(what_is_hidden_while_idle_keeps_its_totals),
		cmocka_unit_test(each_name_has_one_series_with_the_sum_of_its_runs),
		cmocka_unit_test(names_that_are_gone_are_dropped_the_oldest_first),
		cmocka_unit_test(all_programs_can_be_reloaded_at_once),
		cmocka_unit_test(any_name_stays_inside_its_label),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
