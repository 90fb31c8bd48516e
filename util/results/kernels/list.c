// SPDX-License-Identifier: GPL-2.0-only
#include "results/kernels/list.h"

#include "base/text.h"
#include "profile/copy.h"

void results__add_kernel(struct results *all, struct results *kernel)
{
	while (all->next)
		all = all->next;
	if (all->environment[ENV_KERNEL])
		all = all->next = xcalloc(1, sizeof(*all));
	*all = take(*kernel, (struct results){});
}

const struct results *results__find_kernel(const struct results *all, const char *release)
{
	results__for_each_kernel(all, kernel) {
		if (streq(results__release(kernel), release))
			return kernel;
	}
	return NULL;
}

/* Whether the releases start with the same two numbers, as 6.1.0-40 and 6.1.0-41 do. */
static bool are_of_one_series(const struct results *a, const struct results *b)
{
	const char *x = results__release(a), *y = results__release(b);
	size_t len = strcspn(x, ".");

	len += x[len] ? 1 + strspn(x + len + 1, "0123456789") : 0;
	return !strncmp(x, y, len) && !strspn(y + len, "0123456789");
}

const struct results *results__pair_kernel(const struct results *old, const struct results *new,
					   const struct results *kernel)
{
	const struct results *same = results__find_kernel(old, results__release(kernel));

	if (same || !old || (!old->next && !new->next))
		return same ?: old;
	results__for_each_kernel(old, other) {
		if (are_of_one_series(other, kernel) &&
		    !results__find_kernel(new, results__release(other)))
			return other;
	}
	return NULL;
}

struct profiles results__join_profiles(const struct results *all, const struct results *names)
{
	struct profiles joined = {};

	results__for_each_kernel(all, kernel) {
		const struct results *named = results__pair_kernel(names, all, kernel) ?: kernel;

		vec__for_each(&kernel->profiles.all, profile) {
			__free char *name = xstrdup(results__release(named));

			if (*profile->scenario)
				text__append(&name, ": ", "%s", profile->scenario);
			profiles__add_copy(&joined, &kernel->profiles, profile, name);
		}
	}
	return joined;
}
