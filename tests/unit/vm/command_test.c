// SPDX-License-Identifier: GPL-2.0-only
/* What passes between the host and a command in the guest. */
#include "tests/unit/test.h"
#include "vm/files/host_files.h"
#include "vm/files/piece.h"
#include "vm/supervisor.h"

TEST(any_bytes_survive_the_console)
{
	for (int round = 0; round < 2000; round++) {
		__cleanup(blob__exit) struct blob decoded = {};
		size_t len = random_below(40);
		__free char *text = NULL;
		char bytes[40];

		for (size_t i = 0; i < len; i++)
			bytes[i] = (char)(random_below(2) ? (int)random_below(256) :
							    "%4a1"[random_below(4)]);
		text = piece__encode(bytes, len);
		for (const char *at = text; *at; at++)
			assert_in_range(*at, ' ', '~');
		decoded = piece__decode(text);
		assert_int_equal(decoded.len, len);
		assert_memory_equal(decoded.data, bytes, len);
	}
}

TEST(names_become_plain_paths)
{
	static const char *const cases[][2] = {
		{ "a", GUEST_WORKDIR "/a" },  { "./a//b/", GUEST_WORKDIR "/a/b" },
		{ ".", GUEST_WORKDIR },	      { "../../../../a", "/parent/a" },
		{ "../../../../../..", "/" }, { "/", "/" },
		{ "/a/./b/../c", "/a/c" },    { "/a/../b", "/b" },
		{ "/.../..a", "/.../..a" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		__free char *path = guest_path(cases[i][0]);

		assert_string_equal(path, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_bytes_survive_the_console),
		cmocka_unit_test(names_become_plain_paths),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
