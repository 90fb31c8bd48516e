// SPDX-License-Identifier: GPL-2.0-only
/* The letters after an event, as in cycles:k. */
#include "base/log.h"
#include "event/evsel.h"

/* p, P and S say how an event is sampled, and so change nothing in a count. */
#define OFFERED "ukhIGHDebWpPS"
#define REFUSED "R"

bool modifiers__match(const char *text)
{
	return *text && !text[strspn(text, OFFERED REFUSED)];
}

/* Naming any of @kind excludes those of it that are not named. */
static bool excludes(const char *text, const char *kind, char letter)
{
	return strpbrk(text, kind) && !strchr(text, letter);
}

int modifiers__apply(const char *text, struct evsel *evsel)
{
	char bad = text[strspn(text, OFFERED)];

	if (bad)
		return pr_err(-EINVAL,
			      "the event modifier '%c' is %s" HINT
			      "the modifiers are u, k, h, I, G, H, D, e, b, W, p, P and S",
			      bad, strchr(REFUSED, bad) ? "perf's, and not offered" : "unknown");

	evsel->shared |= !!strchr(text, 'b');
	evsel->weak |= !!strchr(text, 'W');
	evsel->tunes_sampling |= !!strpbrk(text, "pP");
	for (int i = 0; i < evsel->nr_parts; i++) {
		struct perf_event_attr *attr = &evsel->parts[i].attr;

		attr->exclude_user = excludes(text, "ukh", 'u');
		attr->exclude_kernel = excludes(text, "ukh", 'k');
		attr->exclude_hv = excludes(text, "ukh", 'h');
		attr->exclude_guest |= excludes(text, "GH", 'G');
		attr->exclude_host |= excludes(text, "GH", 'H');
		attr->exclude_idle |= !!strchr(text, 'I');
		attr->pinned |= !!strchr(text, 'D');
		attr->exclusive |= !!strchr(text, 'e');
		evsel->info.excluded = attr->exclude_user | attr->exclude_kernel << 1 |
				       attr->exclude_hv << 2 | attr->exclude_guest << 3 |
				       attr->exclude_host << 4 | attr->exclude_idle << 5;
	}
	return 0;
}
