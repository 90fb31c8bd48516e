// SPDX-License-Identifier: GPL-2.0-only
/*
 * One CPU cannot show whose a line is. So where runs have written to a map that is not per-CPU, a gate
 * has a second guest make a few runs on two CPUs, each with flows of its own.
 */
#include "bench/guest.h"

#include "base/log.h"

static bool is_open(const struct result *result)
{
	return result && result->runs && !result->has_contention;
}

/* A program may depend on the state that those before it leave, so only those after the last one go. */
static void end_with_last_open(struct scenario *scenario, const struct results *results)
{
	name_list_t *progs = &scenario->progs;

	while (progs->nr &&
	       !is_open(results__find_in(results, scenario->name, progs->items[progs->nr - 1])))
		free(progs->items[--progs->nr]);
}

/* Leaves only the runs that the programs in question need. */
static void cut_down(struct suite *suite, const struct results *results)
{
	suite->outputs = suite->profile = suite->hist = false;
	suite->contention = true;
	vec__for_each(&suite->scenarios, scenario) {
		scenario->static_events = 0;
		end_with_last_open(scenario, results);
	}
	vec__remove_if(&suite->scenarios, scenario, !scenario->progs.nr, scenario__exit(scenario));
}

static int run_guest(const struct vm_config *config, struct loader_config *loader,
		     const struct suite *suite, const struct results *results,
		     struct watcher *watcher, struct results *found)
{
	__cleanup(blob__exit) struct blob packed = suite__pack(suite);
	__fclose FILE *file = fmemopen(packed.data, packed.len, "r");
	__cleanup(suite__exit) struct suite copy = {};
	int err = file ? suite__unpack(&copy, file) : -ENOMEM;

	cut_down(&copy, results);
	return first_of(err, suite__place_apart(&copy),
			guest__run(config, loader, &copy, 0, watcher, found));
}

/* The first guest has given the warnings. */
static void keep_first_error(enum log_level level, const char *text,
			     const char *hint __maybe_unused, void *error)
{
	if (level == LOG_ERROR && !*(char **)error)
		*(char **)error = xstrdup(text);
}

int contention__measure(const struct vm_config *config, struct loader_config *loader,
			const struct suite *suite, struct watcher *watcher, struct results *results)
{
	__cleanup(results__exit) struct results found = {};
	__free char *error = NULL;
	int err;

	if (!results->profiles.all.nr || !vec__any(&results->progs, result, is_open(result)))
		return 0;
	log__redirect(keep_first_error, &error);
	loader->guest.quiet = true;
	err = run_guest(config, loader, suite, results, watcher, &found);
	log__redirect(NULL, NULL);
	if (err == -EINTR)
		return err;
	vec__for_each(&results->progs, result) {
		const struct result *other = results__find_in(&found, result__scenario_name(result),
							      result->name);

		if (!is_open(result))
			continue;
		result->has_contention = other && other->has_contention;
		if (result->has_contention)
			result->contention = other->contention;
		else
			doubts__add(
				&result->doubts, DOUBT_CONTENTION,
				"%s writes to a map that all CPUs have, and has not run on two of them: %s",
				result->name, error ?: "it was left out");
	}
	return 0;
}
