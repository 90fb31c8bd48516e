// SPDX-License-Identifier: GPL-2.0-only
#include "results/likeness.h"

#include "base/text.h"

#define NO_STATE   "as compiled"
#define DIFFERENCE "the %s was '%.400s' and is now '%.400s'"

static bool texts_differ(const char *old, const char *new)
{
	return old && new && !streq(old, new);
}

bool results__differ_in(const struct results *old, const struct results *new,
			enum environment_key key)
{
	return old && texts_differ(old->environment[key], new->environment[key]);
}

char *results__describe_difference(const struct results *old, const struct results *new,
				   enum environment_key key)
{
	return xasprintf(DIFFERENCE, environment_keys[key], old->environment[key],
			 new->environment[key]);
}

/* An older perf-bpf took the checksum of a state's bytes, and this one takes that of its values. */
static bool is_older_form(const char *state)
{
	return strstr(state, "checksum") || strstr(state, "set up");
}

static bool can_compare(const char *old_state, const char *new_state)
{
	return is_older_form(old_state) == is_older_form(new_state) || streq(old_state, NO_STATE) ||
	       streq(new_state, NO_STATE);
}

/* Returns the parts, such as "2 variables", if they differ in nothing but their checksums. */
static char *find_other_values(const char *old_state, const char *new_state)
{
	__free char *old = xstrdup(old_state);
	__free char *new = xstrdup(new_state);
	char *old_rest = old, *new_rest = new;
	__free char *parts = NULL;

	while (old_rest && new_rest) {
		char *before = strsep(&old_rest, ",");
		const char *after = strsep(&new_rest, ",");
		size_t len = strcspn(before, "(");

		if (strncmp(before, after, len + 1) != 0)
			return NULL;
		if (!streq(before, after))
			text__append(&parts, " and ", "%s", text__trim(strsep(&before, "(")));
	}
	return old_rest || new_rest ? NULL : take_ptr(parts);
}

/* A scenario has its own input and state. */
static const char *look_up(const struct results *results, const char *scenario,
			   enum environment_key key)
{
	const struct scenario_record *record = results__find_scenario(results, scenario);

	if (record && key == ENV_INPUT)
		return record->input;
	if (record && key == ENV_STATE)
		return record->state;
	return results->environment[key];
}

bool results__doubt_likeness(const struct results *old, const struct results *new,
			     const char *scenario, struct doubts *doubts)
{
	static const enum environment_key keys[] = { ENV_KERNEL, ENV_INPUT, ENV_STATE };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *before = look_up(old, scenario, keys[i]);
		const char *after = look_up(new, scenario, keys[i]);
		__free char *parts = NULL;

		if (!texts_differ(before, after))
			continue;
		if (keys[i] == ENV_STATE && !can_compare(before, after))
			return false;
		if (keys[i] == ENV_STATE)
			parts = find_other_values(before, after);
		if (parts)
			doubts__add(doubts, DOUBT_UNLIKE,
				    "the state was not the same, with other values in: %.400s",
				    parts);
		else
			doubts__add(doubts, DOUBT_UNLIKE, DIFFERENCE, environment_keys[keys[i]],
				    before, after);
	}
	return true;
}
