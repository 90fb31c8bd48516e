/* SPDX-License-Identifier: GPL-2.0-only */
/* Most inputs are wrong, and printing why would take most of the time. */
#ifndef TESTS_FUZZ_QUIET_H
#define TESTS_FUZZ_QUIET_H

#include "base/log.h"

static inline void drop_message(enum log_level level __maybe_unused,
				const char *text __maybe_unused, const char *hint __maybe_unused,
				void *ctx __maybe_unused)
{
}

static inline void be_quiet(void)
{
	log__redirect(drop_message, NULL);
}

#endif
