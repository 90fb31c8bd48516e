// SPDX-License-Identifier: GPL-2.0-only
#include "session/guest.h"

#include <math.h>

#include "base/log.h"
#include "base/text.h"
#include "results/saved.h"
#include "trace/attribute.h"
#include "vm/supervisor.h"

#define DIVERTED "saved"

int guest_session__run(struct guest_session *guest)
{
	int err = observer__init(&guest->observer, true, guest->command.config->vm.description);

	guest->observer.tracker.only_instructions = true;
	guest->command.tap = &guest->observer.tap;
	return err ?: vm_command__run(&guest->command);
}

void guest_session__exit(struct guest_session *guest)
{
	if (guest->command.tap)
		observer__exit(&guest->observer);
	vm_command__exit(&guest->command);
}

void gate_config__divert(struct gate_config *config)
{
	if (supervisor__is_parent() && gate_config__is_set(config))
		*config = (struct gate_config){ .save = GUEST_RESULTS "/" DIVERTED };
}

void guest_session__name_kernel(const struct guest_session *guest, struct results *results)
{
	const struct blob *release = vm_command__file(&guest->command, RELEASE_FILE);

	if (release)
		results__describe(results, ENV_KERNEL, release->data);
}

bool guest_session__has_results(const struct guest_session *guest)
{
	return vm_command__file(&guest->command, DIVERTED);
}

/* A result is of all programs of one name. With --func, its name is "PROGRAM/FUNCTION". */
static bool is_part_of(const struct prog_account *account, const struct result *result)
{
	const char *rest = text__after(result->name, account->jit->name);

	if (!rest || !account->measured.tree.nodes.nr)
		return false;
	return *rest ? *rest == '/' && streq(rest + 1, account->entry->name) : true;
}

/* Returns a bit for each emulated event that was asked for. Instructions are always counted. */
static u32 events_of(const struct result *result)
{
	u32 events = 1U << EMULATED_INSTRUCTIONS;

	for (int event = 0; event < NR_EMULATED_EVENTS; event++) {
		if (result__find(result, emulated_events[event].name))
			events |= 1U << event;
	}
	return events;
}

/* That is what the guest has taken off each run. */
static struct costs empty_cost(const struct result *result)
{
	struct costs empty = {};

	for (int event = 0; event < NR_EMULATED_EVENTS; event++) {
		const struct event_result *cost = result__find(result, emulated_events[event].name);

		empty.of[event] = cost ? llround(cost->overhead) : 0;
	}
	return empty;
}

static void add_profile(struct observer *observer, struct profiles *profiles,
			const struct result *result)
{
	const struct costs empty = empty_cost(result);
	struct profile *profile = NULL;

	vec__for_each(&observer->tracker.progs.all, account) {
		if (!is_part_of(*account, result))
			continue;
		if (!profiles->nr_events)
			profiles__init_emulated(profiles, events_of(result));
		if (!profile) {
			profile = profiles__add(profiles, NULL, result->name);
			profiles__add_costs(profiles, profile->empty, &empty);
		}
		attribute_runs(profiles, profile, *account, &observer->code);
	}
}

static void raise_floor(struct result *result, const char *event, double amount)
{
	struct event_result *cost = result__find(result, event);

	if (!is_counted(cost) || !amount)
		return;
	cost->floor += amount;
	cost->exact = false;
}

/* A run more or less moves the mean by at most the spread of the runs, and the total by the greatest. */
static void add_unsure_runs(struct result *result, struct result *total,
			    const struct measured_runs *measured)
{
	const struct event_result *count = result__find(result, RESULTS_RUN_COUNT);
	double unsure = (double)measured_runs__unsure(measured);
	double per_repeat = count ? unsure / (double)MAX(count->samples.all.nr, 1) : 0;

	raise_floor(result, RESULTS_RUN_COUNT, per_repeat);
	raise_floor(total, RESULTS_RUN_COUNT, per_repeat);
	for (int event = 0; event < NR_EMULATED_EVENTS; event++) {
		const char *name = emulated_events[event].name;
		double most = (double)measured->most.of[event];
		double spread = most - (double)measured->least.of[event];

		raise_floor(result, name, unsure * spread / (double)result->runs);
		raise_floor(total, name, per_repeat * most);
	}
}

/* Each run is counted exactly, but which runs there are can depend on the order of the tasks. */
static void add_uncertainty(const struct observer *observer, struct result *result,
			    struct result *total)
{
	vec__for_each(&observer->tracker.progs.all, account) {
		if (result->runs && is_part_of(*account, result))
			add_unsure_runs(result, total, &(*account)->measured);
	}
}

int guest_session__results(struct guest_session *guest, struct results *results)
{
	struct blob *saved = vm_command__file(&guest->command, DIVERTED);
	__free char *model = observer__describe_model(&guest->observer);
	int err;

	if (!saved)
		return pr_err(-ENODATA, "the guest has sent no results");
	err = results__parse(results, saved, "the guest's answer");
	if (err)
		return err;
	results__describe(results, ENV_MODEL, model);
	vec__for_each(&results->progs, result) {
		add_profile(&guest->observer, &results->profiles, result);
		add_uncertainty(&guest->observer, result, &results->total);
	}
	return 0;
}
