// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "builtin.h"

static int unfinished(int argc __maybe_unused, char **argv __maybe_unused)
{
	return pr_err(STATUS_USAGE, "this command is not in this build");
}

const struct command ftrace_profile_command = { .name = "ftrace profile", .run = unfinished };

const struct command ftrace_latency_command = { .name = "ftrace latency", .run = unfinished };
