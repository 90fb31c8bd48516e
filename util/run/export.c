// SPDX-License-Identifier: GPL-2.0-only
#include "run/export.h"

#include "base/log.h"

int export__open(struct export **export __maybe_unused, const char *path,
		 struct measure_config *measure __maybe_unused, struct sink **sinks __maybe_unused)
{
	return path ? pr_err(STATUS_USAGE, "--prom is not in this build") : 0;
}

void export__close(struct export *export __maybe_unused)
{
}
