// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "profile/diff.h"
#include "profile/print.h"
#include "profile/saved.h"
#include "tests/unit/test.h"

/* Line N has the Nth text, where NULL is a line without code. It costs its first digits. */
static void add_function(struct profiles *profiles, const char *const *texts, size_t nr)
{
	struct profile *profile;
	struct stack_builder builder;
	u32 root;

	profiles__init(profiles, "instructions", "", true);
	profile = profiles__add(profiles, NULL, "prog");
	profile->runs = 1;
	builder = (struct stack_builder){ &profiles->frames, &profile->stacks };
	root = stack_builder__named(&builder, STACK_NONE, FRAME_PROG, "prog");
	for (u32 i = 0; i < nr; i++) {
		const char *text = texts[i] ? strchr(texts[i], ' ') : NULL;
		struct source_line source = { "a.c", text, i + 1 };
		u32 node;

		if (!text)
			continue;
		node = stacks__add(
			&profile->stacks, root,
			frames__intern(&profiles->frames, frame__of_line(&source, NULL, "prog")));
		profile->stacks.nodes.items[node].self = strtoul(texts[i], NULL, 10);
	}
}

#define LINES(...) (const char *[]){ __VA_ARGS__ }, ARRAY_SIZE(((const char *[]){ __VA_ARGS__ }))

static void assert_changes(const char *const *old_texts, size_t nr_old,
			   const char *const *new_texts, size_t nr_new, const char *expected)
{
	__cleanup(profiles__exit) struct profiles old = {};
	__cleanup(profiles__exit) struct profiles new = {};
	__cleanup(profile_diff__exit) struct profile_diff diff = {};
	__cleanup(profile_rows__exit) profile_rows_t rows = {};
	__free char *found = NULL;

	add_function(&old, old_texts, nr_old);
	add_function(&new, new_texts, nr_new);
	assert_null(profile_diff__init(&diff, &old, &new));
	profile_rows__init(&rows, &diff.new, diff.new.all.items, diff.old.items, BY_LINE);
	vec__for_each(&rows, row)
		text__append(&found, " ", "%s%u:%+g", row->frame->gone ? "old" : "",
			     row->frame->line, row->cost.total - row->old.total);
	assert_string_equal(found ?: "", expected);
}

TEST(moving_or_indenting_a_line_changes_nothing)
{
	assert_changes(LINES("1 a();", "2 b(x);", "3 c();"),
		       LINES(NULL, NULL, "3 c();", "1 a();", NULL, "2   b( x );"), "");
}

TEST(a_line_is_not_taken_for_another_with_its_text)
{
	assert_changes(
		LINES("1 if (a)", "2 return;", "3 if (b)", "4 return;"),
		LINES("7 if (new)", "8 return;", "1 if (a)", "2 return;", "3 if (b)", "4 return;"),
		"2:+8 1:+7");
}

TEST(an_edited_line_is_one_row)
{
	assert_changes(LINES("1 a", "10 b", "3 c"), LINES(NULL, "1 a", "27 B", "3 c"), "3:+17");
	assert_changes(LINES("10 a", "2 b"), LINES("27 A", "2 b"), "1:+17");
	assert_changes(LINES("10 a"), LINES(NULL, "27 A"), "2:+17");
}

TEST(a_line_that_has_gone_is_a_row_of_its_own)
{
	assert_changes(LINES("1 a", "10 b", "3 c"), LINES("1 a", "3 c"), "old2:-10");
}

/* Each sample costs 1. */
static void add_sampled_function(struct profiles *profiles, const char *const *texts, size_t nr)
{
	add_function(profiles, texts, nr);
	profiles->exact = false;
	vec__for_each(&profiles->all.items[0].stacks.nodes, node) {
		node->variance = (double)node->self;
		profiles->all.items[0].samples += node->self;
	}
}

TEST(a_line_without_a_sample_has_not_gone_and_every_change_has_an_error)
{
	__cleanup(profiles__exit) struct profiles old = {};
	__cleanup(profiles__exit) struct profiles new = {};
	__cleanup(profile_diff__exit) struct profile_diff diff = {};
	__free char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	add_sampled_function(&old, LINES("45 a", "5 b"));
	add_sampled_function(&new, LINES("46 a"));
	assert_null(profile_diff__init(&diff, &old, &new));
	profile_diff__print(out, &diff, diff.new.all.items, BY_LINE, 10, DIFF_TABLE);
	fclose(out);
	/* 1.96 times the root of the samples on both sides, and of two more on each */
	assert_contains(text, "from 50.0 to 46.0 a run (-4.0 +- 19.6)\n");
	assert_contains(text, "-5.0 +- 5.9  a.c:2  b\n");
}

TEST(an_event_is_explained_by_its_own_values_wherever_each_side_keeps_them)
{
	__cleanup(profiles__exit) struct profiles old = {};
	__cleanup(profiles__exit) struct profiles new = {};
	__cleanup(profile_diff__exit) struct profile_diff diff = {};
	__free char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	/* Line 1 grows in instructions, and line 2 in cycles. Node 0 is the program. */
	add_function(&old, LINES("10 a", "20 b"));
	profiles__add_event(&old, "cycles", "");
	old.all.items[0].stacks.nodes.items[2].values[1] = 100;
	profiles__show_event(&old, 1);
	add_function(&new, LINES("17 a", "20 b"));
	profiles__add_event(&new, "branches", "");
	profiles__add_event(&new, "cycles", "");
	new.all.items[0].stacks.nodes.items[2].values[2] = 350;

	assert_null(profile_diff__init(&diff, &old, &new));
	assert_int_equal(profiles__find_event(&diff.new, "branches"), -1);
	profile_diff__explain(out, &diff, diff.new.all.items,
			      profiles__find_event(&diff.new, "cycles"), 10, DIFF_TABLE);
	fflush(out);
	assert_contains(text, "cycles went from 100.0 to 350.0 a run (+250.0, estimated)\n");
	assert_contains(text, "+250.0  a.c:2  b\n");
	assert_null(strstr(text, "a.c:1"));

	profile_diff__print(out, &diff, diff.new.all.items, BY_LINE, 10, DIFF_TABLE);
	fclose(out);
	assert_contains(text, "instructions went from 30.0 to 37.0 a run (+7.0)\n");
	assert_contains(text, "+7.0  a.c:1  a\n");
}

static void make_random(struct profiles *profiles, bool exact)
{
	static const char *const names[] = { "a", "b;c d", "(1) <&>", "\xc3\xa9\x1b[2J\n", "" };
	struct profile *profile;

	profiles__init(profiles, "cpu-clock", "ns", exact);
	profile = profiles__add(profiles, random_pick(names), "prog");
	profile->runs = random_below(7);
	for (u64 nr = 1 + random_below(60); nr--;) {
		struct frame frame = { random_below(FRAME_CGROUP), random_pick(names),
				       random_pick(names), "no/such.c", .line = random_below(9) };
		u32 parent = profile->stacks.nodes.nr ? random_below(profile->stacks.nodes.nr) :
							STACK_NONE;
		u32 node;

		frame.kind = parent == STACK_NONE ? FRAME_PROG : frame.kind;
		node = stacks__find_or_add(&profile->stacks, parent,
					   frames__intern(&profiles->frames, frame));
		profile->stacks.nodes.items[node].self += random_below(1000);
	}
}

static double sum_of_rows(const struct profiles *profiles, const struct profile *old,
			  enum profile_key key)
{
	__cleanup(profile_rows__exit) profile_rows_t rows = {};
	double sum = 0;

	profile_rows__init(&rows, profiles, profiles->all.items, old, key);
	vec__for_each(&rows, row)
		sum += row->cost.total - row->old.total;
	return sum;
}

TEST(rows_by_line_and_by_program_add_up_to_the_run_and_to_its_change)
{
	for (int i = 0; i < 300; i++) {
		__cleanup(profiles__exit) struct profiles old = {};
		__cleanup(profiles__exit) struct profiles new = {};
		__cleanup(profile_diff__exit) struct profile_diff diff = {};
		double total;

		make_random(&old, i % 2);
		make_random(&new, i % 2);
		total = profile__total(new.all.items);
		assert_true(fabs(sum_of_rows(&new, NULL, BY_LINE) - total) < 1e-3);
		assert_true(fabs(sum_of_rows(&new, NULL, BY_PROG) - total) < 1e-3);
		if (!profile_diff__init(&diff, &old, &new))
			assert_true(fabs(sum_of_rows(&diff.new, diff.old.items, BY_LINE) - total +
					 profile__total(old.all.items)) < 1e-3);
	}
}

TEST(folded_stacks_have_whole_numbers_that_add_up)
{
	for (int i = 0; i < 100; i++) {
		__cleanup(profiles__exit) struct profiles made = {};
		__free char *text = NULL;
		size_t len;
		FILE *out = open_memstream(&text, &len);
		double sum = 0, total;

		make_random(&made, i % 2);
		profiles__print_folded(out, &made);
		fclose(out);
		for (char *at = text; (at = strchr(at, ' '));) {
			sum += (double)strtoull(at, &at, 10);
			assert_int_equal(*at, '\n');
		}
		total = profile__total(made.all.items);
		if (!made.exact)
			total /= profile__scale(made.all.items);
		assert_true(fabs(sum - total) < 0.501);
	}
}

static char *print_all(const struct profiles *profiles)
{
	char *text;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	for (enum profile_key key = 0; key < NR_PROFILE_KEYS; key++) {
		profiles__print_table(out, profiles, key, 5);
		profiles__print_json(out, profiles, key);
	}
	profiles__print_annotated(out, profiles);
	profiles__print_folded(out, profiles);
	profiles__print_callgrind(out, profiles);
	profiles__print_svg(out, profiles, NULL);
	fclose(out);
	return text;
}

TEST(a_saved_profile_prints_as_it_did_and_never_drives_a_terminal)
{
	capture_messages();
	for (int i = 0; i < 100; i++) {
		__cleanup(profiles__exit) struct profiles made = {};
		__cleanup(profiles__exit) struct profiles loaded = {};
		json_auto_t *json = NULL;
		__free char *before = NULL;
		__free char *after = NULL;

		make_random(&made, i % 2);
		json = profiles__to_json(&made);
		assert_int_equal(profiles__from_json(&loaded, json, "file"), 0);
		before = print_all(&made);
		after = print_all(&loaded);
		assert_string_equal(before, after);
		assert_null(strchr(after, '\x1b'));
	}
}

TEST(a_damaged_profile_is_refused)
{
	static const char *const nodes[] = { "0 0 1 0", "-1 999 1 0", "-1 0 -1 0", "-1 0 nan 0",
					     "-1 0 1",	"-1 0 1 0 0", "" };

	for (size_t i = 0; i < ARRAY_SIZE(nodes); i++) {
		__cleanup(profiles__exit) struct profiles profiles = {};
		json_auto_t *json = NULL;

		make_random(&profiles, true);
		json = profiles__to_json(&profiles);
		json_array_set_new(
			json_object_get(json_array_get(json_object_get(json, "programs"), 0),
					"stacks"),
			0, json_string(nodes[i]));
		capture_messages();
		assert_int_equal(profiles__from_json(&profiles, json, "file"), -EINVAL);
		assert_contains(messages, "damaged");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(moving_or_indenting_a_line_changes_nothing),
		cmocka_unit_test(a_line_is_not_taken_for_another_with_its_text),
		cmocka_unit_test(an_edited_line_is_one_row),
		cmocka_unit_test(a_line_that_has_gone_is_a_row_of_its_own),
		cmocka_unit_test(
			a_line_without_a_sample_has_not_gone_and_every_change_has_an_error),
		cmocka_unit_test(
			an_event_is_explained_by_its_own_values_wherever_each_side_keeps_them),
		cmocka_unit_test(rows_by_line_and_by_program_add_up_to_the_run_and_to_its_change),
		cmocka_unit_test(folded_stacks_have_whole_numbers_that_add_up),
		cmocka_unit_test(a_saved_profile_prints_as_it_did_and_never_drives_a_terminal),
		cmocka_unit_test(a_damaged_profile_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
