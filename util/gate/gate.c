// SPDX-License-Identifier: GPL-2.0-only
#include "gate/gate.h"

#include "base/log.h"

int gate__open(struct gate **gate __maybe_unused, const struct gate_config *config,
	       struct measure_config *measure __maybe_unused, struct sink **sinks __maybe_unused)
{
	if (config->save || config->baseline || config->limits.nr)
		return pr_err(STATUS_USAGE, "saved results are not in this build");
	return 0;
}

int gate__close(struct gate *gate __maybe_unused, int status)
{
	return status;
}
