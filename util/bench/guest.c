// SPDX-License-Identifier: GPL-2.0-only
#include "bench/guest.h"

#include "base/fs.h"
#include "base/log.h"
#include "bench/emulated.h"
#include "bench/load/devices.h"
#include "bench/scenarios.h"
#include "os/affinity.h"
#include "os/on_cpu.h"
#include "profile/copy.h"
#include "results/saved.h"
#include "trace/attribute.h"
#include "trace/observer.h"
#include "vm/hotplug.h"
#include "vm/init.h"

#define SUITE_PATH     "/suite"
#define MAX_SUITE_SIZE (512 * MIB)

/* Each scenario's results are sent as [the programs' ids, saved results], and at last [null, outputs]. */
static int send_results(struct bench *bench)
{
	json_t *ids = json__array_of(&bench->results->progs, result, json_integer(result->id));

	init__send(json_pack("[o o]", ids, results__to_json(bench->results)));
	results__exit(bench->results);
	return 0;
}

static int read_suite(struct suite *suite)
{
	__fclose FILE *file = fopen(SUITE_PATH, "re");

	if (!file || unlink(SUITE_PATH) || suite__unpack(suite, file))
		return pr_err(-ENOMEM, "the benchmark does not fit into the guest" HINT
				       "give it more with --memory");
	return 0;
}

static int start_cpus(const struct placement *placement)
{
	static struct affinity affinity;

	if (placement__nr_cpus(placement) == 1)
		return 0;
	if (hotplug__start_cpus(placement->cpus))
		return -EIO;
	on_cpu__enable(placement->home, true);
	if (affinity__pin(&affinity, (int)placement->home))
		return pr_errno("the guest cannot move to CPU %u", placement->home);
	return 0;
}

/* Little is freed: the guest ends here, and nobody should have to wait for that. */
int guest__measure(void)
{
	static struct suite suite;
	static struct emulated emulated;
	static struct results results;
	struct bench bench = { &suite,	      &emulated.method, SOURCE_EMULATED,
			       &init_watcher, &results,		.scenario_done = send_results };
	int err = read_suite(&suite) ?: start_cpus(&suite.placement);

	if (!err)
		devices__create(&suite);
	err = err ?: emulated__init(&emulated);
	if (suite.contention) {
		emulated.method.sample = trial__count_contention;
		emulated.method.trace = NULL;
	}
	err = err ?: scenarios__measure(&bench);
	results__describe_machine(&results);
	err = first_of(err, send_results(&bench), scenarios__record_outputs(&bench, &results));
	if (!err && results.progs.nr)
		init__send(json_pack("[n o]", results__to_json(&results)));
	return err;
}

int guest__load_and_measure(char **argv)
{
	bool has_suite = fs__exists(SUITE_PATH);
	int err = loader__run(argv, has_suite);

	return err || !has_suite ? err : guest__measure();
}

struct receiver {
	struct vm_client client;
	struct results *results;
};

static int take_result(struct vm_client *client, json_t *data)
{
	struct results *results = container_of(client, struct receiver, client)->results;
	__cleanup(results__exit) struct results outputs = {};
	bool are_outputs = json_is_null(json_array_get(data, 0));
	struct profiles ours = take(results->profiles, (struct profiles){});
	size_t first = results->progs.nr;
	int err = results__from_json(are_outputs ? &outputs : results, json_array_get(data, 1),
				     "the guest's answer");

	/* The guest profiles only the verifier's work. */
	profiles__add_work(&ours, &results->profiles, NULL);
	profiles__exit(&results->profiles);
	results->profiles = ours;
	results__take_outputs(results, &outputs);
	for (size_t i = first; i < results->progs.nr; i++)
		results->progs.items[i].id = json__u64_at(json_array_get(data, 0), i - first);
	return err;
}

static void start_observer(struct observer *observer, const struct suite *suite,
			   struct receiver *receiver)
{
	u32 events = 1U << EMULATED_INSTRUCTIONS | observer->estimates;

	if (observer->estimates & ESTIMATED_TIME)
		events = (events & ~ESTIMATED_TIME) | 1U << EMULATED_CYCLES;
	observer->profiles = &receiver->results->profiles;
	profiles__init_emulated(observer->profiles, events);
	receiver->client.tap = &observer->tap;
	vec__for_each(&suite->objects, file) {
		if (!suite->is_outline)
			object_code__add(&observer->code.objects, &file->contents);
	}
}

static void finish_observer(const struct observer *observer, struct results *results)
{
	__free char *model = observer__describe_model(observer);

	if (observer->estimates)
		results__describe(results, ENV_MODEL, model);
	if (results->profiles.all.nr)
		guest_code__add_coverage(&observer->code, &results->profiles);
	else
		profiles__exit(&results->profiles);
	if (!observer->tap.accepted)
		pr_warn("this QEMU does not load perf-bpf's plugin, so there are no estimates, no profiles and no coverage" HINT
			"the instructions are counted by the guest's clock all the same; the rest takes " QEMU_VERSIONS);
}

static int add_suite(struct vm *vm, const struct suite *suite)
{
	__cleanup(blob__exit) struct blob packed = suite__pack(suite);

	if (packed.len > MAX_SUITE_SIZE)
		return pr_err(
			-EFBIG,
			"the benchmark is too large for --emulate: the limit is %lu MiB of packets and entries" HINT
			"take the start of a capture, with 'tcpdump -r FILE -c COUNT -w PART'",
			MAX_SUITE_SIZE / MIB);
	initramfs__add_file(&vm->files, SUITE_PATH, packed.data, packed.len);
	return 0;
}

static int boot(const struct vm_config *config, struct loader_config *loader,
		const struct suite *suite, struct vm_client *client)
{
	const char *const argv[] = { "perf-bpf", GUEST_COMMAND, NULL };
	__cleanup(vm__exit) struct vm vm = {};

	if (loader->command)
		return first_of(loader__rehearse(loader, config),
				add_suite(&loader->guest.vm, suite),
				vm_command__perform(&loader->guest, client));
	return first_of(vm__init(&vm, config), add_suite(&vm, suite), vm__run(&vm, argv, client));
}

int guest__run(const struct vm_config *config, struct loader_config *loader,
	       const struct suite *suite, u32 estimates, struct watcher *watcher,
	       struct results *results)
{
	struct receiver receiver = { { .watcher = watcher, .receive = take_result },
				     .results = results };
	struct vm_config sized = *config;
	__cleanup(observer__exit) struct observer observer;
	int err = observer__init(&observer, false, config->description);

	if (err)
		return err;
	sized.cpus = placement__nr_cpus(&suite->placement);
	observer.estimates = estimates;
	observer.tracker.only_instructions = !estimates && sized.cpus == 1;
	if (vec__any(&suite->scenarios, scenario, scenario->progs.nr))
		start_observer(&observer, suite, &receiver);
	err = boot(&sized, loader, suite, &receiver.client);
	if (!err && receiver.client.tap)
		finish_observer(&observer, results);
	results__describe(results, ENV_CPU, "QEMU");
	return err ?: receiver.client.status ? -EIO : 0;
}
