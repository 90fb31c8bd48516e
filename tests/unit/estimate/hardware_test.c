// SPDX-License-Identifier: GPL-2.0-only
/* The description of a machine: its file, and how calibrate arrives at its numbers. */
#include "../test.h"

#include "base/text.h"
#include "estimate/fit.h"
#include "estimate/memory.h"

static int parse(struct hardware *hardware, const json_t *json)
{
	__cleanup(blob__exit) struct blob text = { .data = json_dumps(json, JSON_INDENT(2)) };

	text.len = strlen(text.data);
	capture_messages();
	return hardware__parse(hardware, &text, "machine");
}

static void pick_hardware(struct hardware *hardware)
{
	hardware__read(hardware, NULL);
	for (int i = 0; i < NR_PARAMETERS; i++) {
		u64 least = llround(parameters[i].least * 100);
		u64 most = llround(parameters[i].most * 100);

		hardware->of[i] = (double)(least + random_below(most - least + 1)) / 100;
	}
}

TEST(any_description_comes_back_from_its_file)
{
	for (int round = 0; round < 200; round++) {
		struct hardware hardware, read;
		json_auto_t *json = NULL;

		pick_hardware(&hardware);
		json = hardware__to_json(&hardware);
		assert_int_equal(parse(&read, json), 0);
		assert_memory_equal(read.of, hardware.of, sizeof(read.of));
		assert_string_equal(read.name, hardware.name);
	}
}

TEST(each_number_is_part_of_what_results_name)
{
	for (int i = 0; i < NR_PARAMETERS; i++) {
		struct hardware hardware;
		__free char *before = NULL;
		__free char *after = NULL;

		pick_hardware(&hardware);
		before = hardware__describe(&hardware);
		hardware.of[i] += 0.01;
		after = hardware__describe(&hardware);
		assert_string_not_equal(before, after);
	}
}

/* Without @value, the key is taken away. */
static void refuses(const char *key, json_t *value, const char *message)
{
	struct hardware hardware;
	json_auto_t *json = NULL;

	hardware__read(&hardware, NULL);
	json = hardware__to_json(&hardware);
	if (value)
		json_object_set_new(json, key, value);
	else
		json_object_del(json, key);
	assert_int_equal(parse(&hardware, json), -EINVAL);
	assert_contains(messages, message);
}

TEST(a_wrong_or_missing_member_is_named)
{
	for (int i = 0; i < NR_PARAMETERS; i++) {
		const char *key = parameters[i].key;

		refuses(key, NULL, key);
		refuses(key, json_string("3"), key);
		refuses(key, json_real(parameters[i].least - 0.01), key);
		refuses(key, json_real(parameters[i].most + 0.01), key);
	}
	refuses("version", json_integer(2), "not of version 1");
	refuses("format", NULL, "not the description of a machine");
	refuses("name", json_integer(1), "needs a \"name\"");
	refuses("l4_kib", json_integer(1), "unknown key 'l4_kib'");
}

/* The cycles of a step of calibrate's chase, from the model's own caches once they are full. */
static double chase(const struct hardware *hardware, u64 lines, u64 spread)
{
	const u64 warm_up = MIN(12 * lines, 100000), steps = 10000;
	struct memory memory;
	struct chip chip;
	u64 now = 0, start = 0;

	chip__init(&chip, hardware, ARCH_ARM64);
	memory__init(&memory, &chip);
	for (u64 i = 0; i < warm_up + steps; i++) {
		struct access load = { (1 + random_below(lines) * spread) << LINE_SHIFT,
				       .size = 8 };

		start = i == warm_up ? now : start;
		now = memory__load(&memory, &load, now);
	}
	memory__exit(&memory);
	chip__exit(&chip);
	return (double)(now - start) / CYCLE / (double)steps;
}

TEST(the_fit_finds_the_caches_that_have_given_the_times)
{
	static const enum parameter found[] = { HW_L3_KIB, HW_L2, HW_L3, HW_MEMORY, HW_PAGE_WALK };
	struct hardware truth, fitted;
	double ns[NR_TIMES];

	hardware__read(&truth, NULL);
	truth.of[HW_L2_KIB] = 256;
	truth.of[HW_L3_KIB] = 1500;
	for (int time = 0; time < TIME_TABLE; time++)
		ns[time] = 1;
	ns[TIME_LOAD] = truth.of[HW_L1] + 2;
	ns[TIME_PAGES] = chase(&truth, (u64)table_kib(PAGES_TABLE) * LINES_PER_KIB, 65);
	for (int table = 0; table < NR_TABLES; table++)
		ns[TIME_TABLE + table] = chase(&truth, (u64)table_kib(table) * LINES_PER_KIB, 1);

	fitted = (struct hardware){ .of = { [HW_L1_KIB] = 32, [HW_L2_KIB] = 256 } };
	hardware__fit(&fitted, ns);
	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		assert_float_equal(fitted.of[found[i]], truth.of[found[i]],
				   0.1 * truth.of[found[i]]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_description_comes_back_from_its_file),
		cmocka_unit_test(each_number_is_part_of_what_results_name),
		cmocka_unit_test(a_wrong_or_missing_member_is_named),
		cmocka_unit_test(the_fit_finds_the_caches_that_have_given_the_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
