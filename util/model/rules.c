// SPDX-License-Identifier: GPL-2.0-only
#include "model/rules.h"

#include <fnmatch.h>

#include "base/log.h"
#include "base/text.h"

static bool add_limit(struct rules *rules, const char *text, bool budget)
{
	const char *equals = strrchr(text, '=');
	__free char *number = xstrdup(equals ? equals + 1 : "");
	char *end = strchrnul(number, '%');
	struct limit limit = { .percent = !budget && streq(end, "%"), .budget = budget };

	if (limit.percent)
		*end = '\0';
	if (!equals || equals == text || text__to_double(number, &limit.amount))
		return false;
	limit.event = xstrndup(text, equals - text);
	*vec__push(&rules->limits) = limit;
	return true;
}

int rules__add_limit(struct rules *rules, const char *text)
{
	if (add_limit(rules, text, false))
		return 0;
	return pr_err(-EINVAL,
		      "--max-increase takes EVENT=N%% or EVENT=N, not '%.64s'" HINT
		      "as in instructions=1%% or run_time=20",
		      text);
}

int rules__add_budget(struct rules *rules, const char *text)
{
	if (add_limit(rules, text, true))
		return 0;
	return pr_err(-EINVAL, "--max takes EVENT=N, not '%.64s'" HINT "as in instructions=2500",
		      text);
}

static int allow(struct rules *rules, const char *name)
{
	struct nearest nearest = { .word = name };
	__free char *all = NULL;

	for (int kind = 0; kind < DOUBT_EXPECT; kind++) {
		if (streq(name, doubt_kind_names[kind])) {
			rules->allowed |= 1U << kind;
			return 0;
		}
		nearest__offer(&nearest, doubt_kind_names[kind]);
		text__append(&all, ", ", "%s", doubt_kind_names[kind]);
	}
	if (*nearest.best)
		return pr_err(-EINVAL,
			      "no kind of doubt is named '%.64s'" HINT "did you mean '%s'?", name,
			      nearest.best);
	return pr_err(-EINVAL, "no kind of doubt is named '%.64s'" HINT "the kinds are %s", name,
		      all);
}

int rules__allow(struct rules *rules, const char *text)
{
	for_each_word(name, text, ",") {
		if (allow(rules, text__trim(name)))
			return -EINVAL;
	}
	return 0;
}

static bool have_like(const struct limit *limits, size_t nr, const struct limit *limit)
{
	for (size_t i = 0; i < nr; i++) {
		if (limits[i].budget == limit->budget && streq(limits[i].event, limit->event))
			return true;
	}
	return false;
}

bool rules__have_like(const struct rules *rules, const struct limit *limit)
{
	return have_like(rules->limits.items, rules->limits.nr, limit);
}

void rules__inherit(struct rules *rules, const struct rules *other)
{
	size_t own = rules->limits.nr;

	vec__for_each(&other->limits, limit) {
		if (!have_like(rules->limits.items, own, limit))
			*vec__push(&rules->limits) = (struct limit){ xstrdup(limit->event),
								     limit->amount, limit->percent,
								     limit->budget };
	}
	rules->strict |= other->strict;
	rules->allowed |= other->allowed;
}

bool scenario_glob__matches(const char *glob, const char *name)
{
	return name && (streq(glob, name) || !fnmatch(glob, name, 0));
}

bool rules__want_scenario(const struct rules *rules, const char *name)
{
	return !rules->scenarios.nr ||
	       vec__any(&rules->scenarios, glob, scenario_glob__matches(*glob, name));
}

void rules__exit(struct rules *rules)
{
	vec__for_each(&rules->limits, limit)
		free(limit->event);
	vec__free(&rules->limits);
	vec__free(&rules->progs);
	vec__free(&rules->scenarios);
}

char *limit__describe(const struct limit *limit)
{
	return xasprintf("%.15g%s", limit->amount, limit->percent ? "%" : "");
}
