// SPDX-License-Identifier: GPL-2.0-only
/* The event syntax, on a made-up hybrid CPU. Expected encodings are from perf_event_open(2). */
#include <sys/wait.h>

#include "base/text.h"
#include "event/evlist.h"
#include "event/pmu.h"
#include "tests/unit/test.h"

#define CORE_TYPE 4ULL
#define ATOM_TYPE 10ULL

static struct evlist evlist;

static int use_sysfs(const char *root)
{
	capture_messages();
	return setenv("PERF_BPF_SYSFS", root, 1);
}

static int on_hybrid(void **state __maybe_unused)
{
	return use_sysfs("tests/unit/event/sysfs/hybrid");
}

static int without_pmus(void **state __maybe_unused)
{
	return use_sysfs("tests/unit/event/sysfs/none");
}

static int clean_up(void **state __maybe_unused)
{
	evlist__exit(&evlist);
	return 0;
}

static struct evsel *parse(const char *text)
{
	evlist__exit(&evlist);
	if (evlist__parse(&evlist, text))
		fail_msg("'%s' is refused: %s", text, messages);
	return evlist__at(&evlist, 0);
}

static void assert_encodes(const char *text, u32 type, u64 config)
{
	const struct perf_event_attr *attr = &parse(text)->parts[0].attr;

	if (attr->type != type || attr->config != config)
		fail_msg("'%s' is type %u, config %#llx", text, attr->type, attr->config);
}

static void assert_refused(const char *text, const char *message)
{
	capture_messages();
	evlist__exit(&evlist);
	assert_true(evlist__parse(&evlist, text) < 0);
	assert_contains(messages, message);
}

TEST(names_have_the_kernel_s_codes)
{
	assert_encodes("cycles", 0, 0);
	assert_encodes("cpu-cycles", 0, 0);
	assert_encodes("branch-misses", 0, 5);
	assert_encodes("cs", 1, 3);
	assert_encodes("L1-dcache-loads", 3, 0);
	assert_encodes("L1-icache-load-misses", 3, 0x10001);
	assert_encodes("LLC-store-misses", 3, 0x10102);
	assert_encodes("dtlb-prefetches", 3, 0x203);
	assert_encodes("branch-load-misses", 3, 0x10005);
	assert_encodes("r1a8", 4, 0x1a8);
	assert_string_equal(parse("task-clock")->info.unit, "msec");
}

TEST(modifiers_exclude_what_they_do_not_name)
{
	const struct evsel *evsel = parse("cycles:k");

	assert_string_equal(evsel->info.name, "cycles:k");
	assert_true(evsel->parts[0].attr.exclude_user && evsel->parts[0].attr.exclude_hv);
	assert_false(evsel->parts[0].attr.exclude_kernel);

	evsel = parse("cycles:HDb");
	assert_true(evsel->shared && evsel->parts[0].attr.pinned &&
		    evsel->parts[0].attr.exclude_guest);
	assert_false(evsel->parts[0].attr.exclude_user || evsel->parts[0].attr.exclude_kernel);
}

TEST(a_group_has_one_leader_and_passes_its_modifiers_on)
{
	parse(" cs, {run_cnt, cycles, instructions:k}:u ,faults,");
	assert_int_equal(evlist.evsels.nr, 5);
	assert_ptr_equal(evlist__at(&evlist, 3)->leader, evlist__at(&evlist, 2));
	assert_ptr_equal(evlist__at(&evlist, 4)->leader, evlist__at(&evlist, 4));
	assert_true(evlist__at(&evlist, 2)->parts[0].attr.exclude_kernel);
	assert_false(evlist__at(&evlist, 3)->parts[0].attr.exclude_kernel);
	assert_false(evlist__at(&evlist, 3)->parts[0].attr.exclude_user);
}

TEST(a_generic_event_has_a_part_for_each_kind_of_core)
{
	const struct evsel *evsel = parse("instructions");

	assert_int_equal(evsel->nr_parts, 2);
	assert_int_equal(evsel->parts[evsel__part_on(evsel, 3)].attr.config, CORE_TYPE << 32 | 1);
	assert_int_equal(evsel->parts[evsel__part_on(evsel, 4)].attr.config, ATOM_TYPE << 32 | 1);
	assert_int_not_equal(pmu__core_kind(3), pmu__core_kind(4));

	evsel = parse("r3c");
	assert_int_equal(evsel->parts[evsel__part_on(evsel, 7)].attr.type, ATOM_TYPE);
	assert_int_equal(parse("cpu-clock")->nr_parts, 1);
}

TEST(a_named_pmu_keeps_to_its_cpus)
{
	assert_encodes("cpu_atom/instructions/", 0, ATOM_TYPE << 32 | 1);
	assert_int_equal(evsel__part_on(evlist__at(&evlist, 0), 0), -1);
	assert_encodes("slots", CORE_TYPE, 0x400);
	assert_int_equal(evsel__part_on(evlist__at(&evlist, 0), 4), -1);
}

TEST(terms_go_where_the_format_says)
{
	const struct evsel *evsel;

	assert_encodes("cpu_core/event=0x3c,umask=1,edge/", CORE_TYPE, 0x4013c);
	assert_encodes("cpu_core/event=0xabc/", CORE_TYPE, 0xa000000bcULL);
	assert_encodes("cpu_core/slots,umask=9/k", CORE_TYPE, 0x900);
	assert_encodes("cpu_core/r1a8/", CORE_TYPE, 0x1a8);

	evsel = parse("cpu_core/config=7,offcore=0xffffffffffffffff,name='a,b/c'/u,cs");
	assert_int_equal(evsel->parts[0].attr.config1, ~0ULL);
	assert_string_equal(evsel->info.name, "a,b/c");
	assert_int_equal(evlist.evsels.nr, 2);

	evsel = parse("power/energy-pkg/");
	assert_int_equal(evsel->class, EVSEL_UNCORE);
	assert_string_equal(evsel->info.unit, "Joules");
	assert_true(evsel->info.scale * (1ULL << 32) == 1);
}

TEST(mistakes_are_named)
{
	assert_refused("cycels", "did you mean 'cycles'");
	assert_refused("cpu_core/umsk=1/", "did you mean 'umask'");
	assert_refused("cpu_core/umask=256/", "has 8 bits");
	assert_refused("cpu_core/umask=x/", "takes a number");
	assert_refused("cpu_core/../type/", "has no term");
	assert_refused("cpu_core/event=1", "closing '/'");
	assert_refused("gpu/event=1/", "cpu_atom, cpu_core, power");
	assert_refused("{cycles", "closing '}'");
	assert_refused("{cycles,{cs}}", "after a group");
	assert_refused("cycles}", "misplaced brace");
	assert_refused("{}", "at least one");
	assert_refused("cycles:x", "'x' is unknown");
	assert_refused("cycles:", "needs modifiers");
	assert_refused(" , ", "empty");
}

TEST(any_valid_list_keeps_its_events_in_order)
{
	static const char *const events[] = {
		"cycles",	    "cs:k",  "LLC-loads",
		"r12:uk",	    "slots", "cpu_atom/event=1,umask=2/",
		"power/energy-pkg/"
	};
	static const char *const commas[] = { ",", ", ", " ,", ",," };

	for (int round = 0; round < 300; round++) {
		int nr = 1 + (int)random_below(8), leaders[8], leader = -1;
		__free char *text = NULL;
		const char *chosen[8];

		for (int i = 0; i < nr; i++) {
			bool opens = leader < 0 && !random_below(3), closes;

			leader = opens ? i : leader;
			leaders[i] = leader < 0 ? i : leader;
			closes = leader >= 0 && (i == nr - 1 || !random_below(2));
			chosen[i] = random_pick(events);
			text__append(&text, random_pick(commas), "%s%s%s", opens ? "{" : "",
				     chosen[i], closes ? "}" : "");
			leader = closes ? -1 : leader;
		}
		parse(text);
		assert_int_equal(evlist.evsels.nr, nr);
		for (int i = 0; i < nr; i++) {
			assert_string_equal(evlist__at(&evlist, i)->info.name, chosen[i]);
			assert_int_equal(evlist__at(&evlist, i)->leader->info.index, leaders[i]);
		}
	}
}

TEST(any_text_is_taken_or_refused_with_a_message)
{
	static const char *const pieces[] = { "{",    "}",   ",",      "/",   ":",	  "=",
					      "'",    " ",   "cycles", "k",   "cpu_core", "event",
					      "name", "0x1", "r",      "\xff" };

	for (int round = 0; round < 1000; round++) {
		__free char *text = xstrdup("");

		for (u64 left = random_below(10); left--;)
			text__append(&text, "", "%s", random_pick(pieces));
		capture_messages();
		evlist__exit(&evlist);
		if (evlist__parse(&evlist, text))
			assert_true(*messages);
		else
			assert_true(evlist.evsels.nr && !*messages);
	}
}

#define PLAIN(test)  cmocka_unit_test_setup_teardown(test, without_pmus, clean_up)
#define HYBRID(test) cmocka_unit_test_setup_teardown(test, on_hybrid, clean_up)

int main(void)
{
	const struct CMUnitTest plain[] = {
		PLAIN(names_have_the_kernel_s_codes),
		PLAIN(modifiers_exclude_what_they_do_not_name),
		PLAIN(a_group_has_one_leader_and_passes_its_modifiers_on),
	};
	const struct CMUnitTest hybrid[] = {
		HYBRID(a_generic_event_has_a_part_for_each_kind_of_core),
		HYBRID(a_named_pmu_keeps_to_its_cpus),
		HYBRID(terms_go_where_the_format_says),
		HYBRID(mistakes_are_named),
		HYBRID(any_valid_list_keeps_its_events_in_order),
		HYBRID(any_text_is_taken_or_refused_with_a_message),
	};
	int status = 1;

	/* A process reads the PMUs once, so each made-up machine needs one of its own. */
	if (!fork())
		return cmocka_run_group_tests(plain, NULL, NULL);
	wait(&status);
	return cmocka_run_group_tests(hybrid, NULL, NULL) || status;
}
