// SPDX-License-Identifier: GPL-2.0-only
/* -e for report and diff: which of a profile's events is shown. */
#include "results/kernels/list.h"

#include "base/log.h"
#include "base/text.h"

static int refuse(const struct profiles *profiles, const char *event, const char *path)
{
	__free char *known = NULL;

	for (int i = 0; i < profiles->nr_events; i++)
		text__append(&known, ", ", "%s", profiles->events[i].name);
	return pr_err(-ENODATA,
		      "'%s' has no profile of %s" HINT
		      "it has %s; measure again with -e for others",
		      path, event, known);
}

int results__show_event(struct results *results, const char *event, const char *path)
{
	results__for_each_kernel(results, kernel) {
		int position = profiles__find_event(&kernel->profiles, event);

		if (position >= 0)
			profiles__show_event(&kernel->profiles, position);
		else if (kernel->profiles.nr_events)
			return refuse(&kernel->profiles, event, path);
	}
	return 0;
}

int results__check_models(const struct results *old, const struct results *now)
{
	const char *before = old->environment[ENV_MODEL] ?: "";
	const char *after = now->environment[ENV_MODEL] ?: "";

	if (!profiles__are_estimates(&now->profiles) || streq(before, after))
		return 0;
	return pr_err(-ENODATA,
		      "the estimates are of different models, '%s' and '%s'" HINT
		      "measure both with the same --machine and the same perf-bpf",
		      before, after);
}
