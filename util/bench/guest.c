// SPDX-License-Identifier: GPL-2.0-only
#include "bench/guest.h"

#include "base/log.h"
#include "bench/emulated.h"
#include "bench/guest_memory.h"
#include "bench/profiler.h"
#include "bench/scenarios.h"
#include "results/saved.h"
#include "scenario/bundle.h"
#include "scenario/devices.h"
#include "vm/init.h"

#define SUITE_PATH     "/suite"
#define MAX_SUITE_SIZE (512 * MIB)

/* Each scenario's results are sent as [the programs' ids, saved results]. */
static int send_results(struct bench *bench)
{
	json_t *ids = json_array();

	vec__for_each(&bench->results->progs, result)
		json_array_append_new(ids, json_integer(result->id));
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

/* Little is freed: the guest ends here, and nobody should have to wait for that. */
int guest__measure(void)
{
	static struct suite suite;
	static struct emulated emulated;
	static struct results results;
	struct bench bench = { &suite,	      &emulated.method, SOURCE_EMULATED,
			       &init_watcher, &results,		send_results };
	int err = read_suite(&suite);

	if (!err)
		devices__create(&suite);
	err = first_of(err, emulated__init(&emulated), scenarios__measure(&bench));
	results__describe_machine(&results);
	return err ?: send_results(&bench);
}

struct receiver {
	struct vm_client client;
	struct results *results;
	struct exact_profiler *profiler; /* NULL without --profile */
};

static int take_result(struct vm_client *client, json_t *data)
{
	struct results *results = container_of(client, struct receiver, client)->results;
	size_t first = results->progs.nr;
	int err = results__from_json(results, json_array_get(data, 1), "the guest's answer");

	for (size_t i = first; i < results->progs.nr; i++)
		results->progs.items[i].id =
			(u32)json_integer_value(json_array_get(json_array_get(data, 0), i - first));
	return err;
}

static int take_data(struct vm_client *client, json_t *data)
{
	struct exact_profiler *profiler = container_of(client, struct receiver, client)->profiler;

	return profiler && json_is_object(data) ? exact_profiler__receive(profiler, data) :
						  take_result(client, data);
}

static int start_profiler(struct receiver *receiver, const struct suite *suite)
{
	int err = exact_profiler__new(&receiver->profiler, &receiver->results->profiles);

	receiver->client.trace = &receiver->profiler->trace;
	vec__for_each(&suite->objects, file)
		object_code__add(&receiver->profiler->code.objects, &file->contents);
	return err;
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

int guest__run(const struct vm_config *config, const struct suite *suite, struct watcher *watcher,
	       struct results *results)
{
	struct receiver receiver = { { .watcher = watcher, .receive = take_data },
				     .results = results };
	struct vm_config sized = *config;
	__cleanup(vm__exit) struct vm vm = {};
	int err = first_of(config->memory ? 0 : guest_memory__estimate(suite, &sized.memory),
			   vm__init(&vm, &sized),
			   suite->profile ? start_profiler(&receiver, suite) : 0,
			   add_suite(&vm, suite),
			   vm__run(&vm, (const char *[]){ "perf-bpf", GUEST_COMMAND, NULL },
				   &receiver.client));

	if (receiver.profiler) {
		exact_profiler__finish(receiver.profiler);
		exact_profiler__free(receiver.profiler);
	}
	results__describe(results, ENV_CPU, "QEMU");
	return err ?: receiver.client.status ? -EIO : 0;
}
