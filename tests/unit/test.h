/* SPDX-License-Identifier: GPL-2.0-only */
/* cmocka with the headers that it needs first, seeded random numbers, and captured messages. */
#ifndef TESTS_UNIT_TEST_H
#define TESTS_UNIT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/log.h"

#define TEST(name) static void name(void **state __maybe_unused)

#define assert_contains(text, part)                                       \
	do {                                                              \
		if (!strstr(text, part))                                  \
			fail_msg("'%s' is missing from: %s", part, text); \
	} while (0)

/* SplitMix64, from a fixed seed: a failure always comes back. */
static inline u64 random_below(u64 limit)
{
	static u64 seed = 1;
	u64 z = seed += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return (z ^ z >> 31) % limit;
}

#define random_pick(array) (array)[random_below(ARRAY_SIZE(array))]

/* What was logged since capture_messages(), hints included. */
static char messages[8192] __maybe_unused;

static inline void keep_message(enum log_level level __maybe_unused, const char *text,
				const char *hint, void *ctx __maybe_unused)
{
	size_t len = strlen(messages);

	snprintf(messages + len, sizeof(messages) - len, "%s\n%s\n", text, hint ?: "");
}

static inline void capture_messages(void)
{
	messages[0] = '\0';
	log__forget();
	log__redirect(keep_message, NULL);
}

#endif
