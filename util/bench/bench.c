// SPDX-License-Identifier: GPL-2.0-only
#include "bench/bench.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/privilege.h"
#include "bench/live_progs.h"
#include "bench/native/native.h"
#include "bench/scenarios.h"

void bench_config__exit(struct bench_config *config)
{
	suite__exit(&config->suite);
	selectors__exit(&config->loaded);
	loader_config__exit(&config->loader);
	evlist__exit(&config->evlist);
}

static int find_cpus(struct suite *suite)
{
	u64 available = affinity__first_cpus();

	if (suite->placement.spread > 1 && suite->placement.cpus & ~available)
		return pr_err(-EINVAL,
			      "--cpus needs CPU %d, which this process may not use" HINT
			      "give a lower number, or add --emulate",
			      __builtin_ctzll(suite->placement.cpus & ~available));
	if (!available)
		suite->placement.cpus = 0;
	if (suite->placement.cpus)
		suite__move_from(suite, available,
				 "this process may not use their CPUs; --emulate has them");
	return 0;
}

static int measure_here(struct bench_config *config, struct watcher *watcher,
			struct results *results)
{
	__cleanup(native__exit) struct native native = {};
	struct bench bench = { &config->suite, config->evlist.evsels.nr ? &native.method : NULL,
			       SOURCE_TEST_RUN, watcher, .results = results };
	__cleanup(results__exit) struct results outputs = {};
	__free char *kind = NULL;
	int err;

	privilege__raise_fd_limit();
	err = first_of(find_cpus(&config->suite),
		       native__init(&native, &config->evlist, &config->suite.placement,
				    config->duration_ms * NSEC_PER_MSEC),
		       config->suite.objects.nr ?
			       scenarios__measure(&bench) :
			       live_progs__measure(&bench, &config->loaded, config->force));
	err = err ?: scenarios__record_outputs(&bench, &outputs);
	results__take_outputs(results, &outputs);
	results__describe_machine(results);
	kind = core_kind__describe(native.cpu);
	if (kind)
		text__append(&results->environment[ENV_CPU], ", ", "%s", kind);
	return err;
}

static char *describe_input(const struct input *input)
{
	char *text = input->packets ? packets__describe(input->packets) : xstrdup("from a set-up");

	if (input->has_context)
		text__append(&text, ", ", "context %08x",
			     (u32)hash__add(HASH_START, &input->context, sizeof(input->context)));
	return text;
}

static void describe(const struct suite *suite, struct results *results)
{
	vec__for_each(&suite->scenarios, scenario) {
		struct scenario_record *record = results__scenario(results, scenario->name);
		char *input = describe_input(&scenario->input);
		char *state = xstrdup(scenario->state_description);

		if (suite->placement.spread > 1)
			text__append(&input, ", ", "on %u CPUs", suite->placement.spread);
		if (scenario->cold)
			text__append(&state, ", ", "cold");
		*(record ? &record->input : &results->environment[ENV_INPUT]) = input;
		*(record ? &record->state : &results->environment[ENV_STATE]) = state;
		if (record)
			rules__inherit(&record->rules, &scenario->rules);
	}
}

int bench__measure(struct bench_config *config, struct results *results)
{
	__cleanup(progress__exit) struct progress progress = {};
	int err;

	progress__init(&progress);
	if (config->emulate)
		err = guest__run(&config->emulator, &config->loader, &config->suite,
				 config->estimates, &progress.watcher, results);
	else
		err = measure_here(config, &progress.watcher, results);
	if (!err && config->emulate && config->suite.outputs)
		err = contention__measure(&config->emulator, &config->loader, &config->suite,
					  &progress.watcher, results);
	results__describe(results, ENV_SOURCE,
			  source__name(config->emulate ? SOURCE_EMULATED : SOURCE_TEST_RUN));
	results__describe(results, ENV_COUNTS, "net");
	describe(&config->suite, results);

	if (err == -EINTR)
		return pr_err(err, "interrupted before all programs were measured");
	if (!err && !results->progs.nr && !(config->suite.keep_going && results->refusals.nr))
		return pr_err(-ENOENT,
			      "none of the programs can be test-run" HINT
			      "'perf-bpf stat -b' measures any program while it is in use");
	return err;
}
