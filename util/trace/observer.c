// SPDX-License-Identifier: GPL-2.0-only
/* Each function here answers one of the requests in requests.h. */
#include "trace/observer.h"

#include "base/log.h"
#include "trace/requests.h"
#include "trace/test_runs.h"

static bool flag_at(const json_t *request, size_t index)
{
	return json_is_true(json_array_get(request, index));
}

static json_t *hello(struct observer *observer, const json_t *request __maybe_unused)
{
	struct timing *timing = &observer->tracker.timing;

	if (timing__start(timing, observer->tap.arch))
		return json_pack("[i f]", observer->estimates, timing->hardware.of[HW_GHZ]);
	log__print(observer->tap.required ? LOG_ERROR : LOG_WARNING,
		   "the guest cannot be traced without the library Capstone, version %d" HINT
		   "install libcapstone%d, or capstone on Fedora",
		   decoder__version(), decoder__version());
	return observer->tap.required ? NULL : json_false();
}

static json_t *take_landmarks(struct observer *observer, const json_t *request)
{
	landmarks_t *landmarks = &observer->tracker.landmarks;

	observer->tracker.arch = observer->tap.arch;
	json__for_each(json_array_get(request, 1), symbol)
		landmarks__add(landmarks, json__text_at(symbol, 2), json__u64_at(symbol, 0),
			       json__u64_at(symbol, 0) + json__u64_at(symbol, 1));
	if (landmarks__suffice(landmarks))
		return json_true();
	log__print(
		observer->tap.required ? LOG_ERROR : LOG_WARNING,
		"the guest cannot be traced, since its kernel does not tell where its functions are" HINT
		"it needs CONFIG_KALLSYMS and CONFIG_PERF_EVENTS; try a distribution's, with --kernel");
	return observer->tap.required ? NULL : json_false();
}

static json_t *set_level(struct observer *observer, const json_t *request)
{
	if (observer->tap.level == TRACE_OFF)
		tracker__restart(&observer->tracker);
	observer->tap.level = MIN(json__u64_at(request, 1), TRACE_ALL);
	observer->tracker.tracks_own_runs = flag_at(request, 2);
	return json_true();
}

static json_t *start_model(struct observer *observer, const json_t *request __maybe_unused)
{
	observer->tracker.only_instructions = false;
	return json_true();
}

static json_t *set_measuring(struct observer *observer, const json_t *request)
{
	observer->tracker.measuring = flag_at(request, 1);
	return json_true();
}

static json_t *set_hist_bias(struct observer *observer, const json_t *request)
{
	observer->tracker.hist_bias = costs__from_json(json_array_get(request, 1));
	return json_true();
}

static json_t *add_prog(struct observer *observer, const json_t *request)
{
	struct jit_prog *jit = jit_prog__from_json(json_array_get(request, 4));
	u64 entry = json__u64_at(request, 2);
	struct prog_account *account;

	guest_code__find_source(&observer->code, jit);
	account = prog_accounts__add(&observer->tracker.progs, json__u64_at(request, 1), jit);
	account->entry = entry < jit->funcs.nr ? &jit->funcs.items[entry] : NULL;
	if (flag_at(request, 3))
		account->all.hists = xcalloc(HISTS_SIZE, 1);
	return json_true();
}

static json_t *unload_prog(struct observer *observer, const json_t *request)
{
	struct prog_accounts *progs = &observer->tracker.progs;

	prog_accounts__unload(progs, prog_accounts__find(progs, json__u64_at(request, 1)));
	return json_true();
}

static json_t *read_progs(struct observer *observer, const json_t *request)
{
	__cleanup(blob__exit) struct blob answer = {};

	json__for_each(json_array_get(request, 1), id) {
		const struct prog_account *account = prog_accounts__find(&observer->tracker.progs,
									 json_integer_value(id));
		struct traced_runs runs = account ? account->all : (struct traced_runs){};

		blob__append(&answer, &runs, sizeof(runs));
		if (runs.hists)
			blob__append(&answer, runs.hists, HISTS_SIZE);
	}
	return json_stringn_nocheck(answer.data ?: "", answer.len);
}

static json_t *new_group(struct observer *observer, const json_t *request)
{
	struct task_group *group = xcalloc(1, sizeof(*group));

	group->inherited = flag_at(request, 1);
	group->by_block = flag_at(request, 2);
	*vec__push(&observer->groups) = group;
	observer->tracker.claim = group;
	return json__u64(observer->groups.nr - 1);
}

static struct task_group *group_at(struct observer *observer, const json_t *request, size_t index)
{
	u64 number = json__u64_at(request, index);

	return number < observer->groups.nr ? observer->groups.items[number] :
					      &observer->tracker.others;
}

static json_t *read_group(struct observer *observer, const json_t *request)
{
	const struct task_group *group = group_at(observer, request, 1);
	struct group_costs costs = { group->user, group->kernel, group->programs,
				     observer->tracker.between_tasks };

	return json_stringn_nocheck((const char *)&costs, sizeof(costs));
}

/* What the request's second group has spent more in a block than its first. It wraps below 0. */
static bool find_gain(struct observer *observer, const json_t *request, const struct block *block,
		      struct costs *gain)
{
	static const struct costs none;
	const struct task_group *before = group_at(observer, request, 1);
	const struct task_group *after = group_at(observer, request, 2);

	*gain = block->index < after->kernel_by_block.nr ?
			after->kernel_by_block.items[block->index] :
			none;
	if (block->index < before->kernel_by_block.nr)
		costs__subtract(gain, &before->kernel_by_block.items[block->index]);
	return memcmp(gain, &none, sizeof(none)) != 0;
}

typedef VEC(u64) addresses_t;

static void add_unnamed(const struct observer *observer, addresses_t *addresses, u64 address)
{
	if (!guest_code__kernel_func(&observer->code, address))
		*vec__push(addresses) = address;
}

static void find_unnamed_in_runs(const struct observer *observer, addresses_t *addresses)
{
	vec__for_each(&observer->tracker.progs.all, account) {
		vec__for_each(&(*account)->measured.tree.leaves, leaf) {
			if (!leaf->site.func)
				add_unnamed(observer, addresses, leaf->site.block->address);
		}
	}
}

static int compare_addresses(const void *left, const void *right)
{
	return compare(*(const u64 *)left, *(const u64 *)right);
}

static json_t *list_unnamed(struct observer *observer, const json_t *request)
{
	bool of_groups = json_array_size(request) > 1;
	json_t *answer = json_array();
	addresses_t addresses = {};
	struct costs gain;

	vec__for_each(&observer->tap.blocks, block) {
		if (of_groups && find_gain(observer, request, *block, &gain))
			add_unnamed(observer, &addresses, (*block)->address);
	}
	if (!of_groups)
		find_unnamed_in_runs(observer, &addresses);

	vec__sort(&addresses, compare_addresses);
	vec__for_each(&addresses, address) {
		if (address == addresses.items || *address != address[-1])
			json_array_append_new(answer, json__u64(*address));
	}
	vec__free(&addresses);
	return answer;
}

static json_t *take_names(struct observer *observer, const json_t *request)
{
	json__for_each(json_array_get(request, 1), symbol)
		guest_code__add_kernel_func(&observer->code, json__text_at(symbol, 2),
					    json__u64_at(symbol, 0), json__u64_at(symbol, 1));
	return json_true();
}

static json_t *take_maps(struct observer *observer, const json_t *request)
{
	map_usages__add_json(&observer->code.maps, json_array_get(request, 1));
	return json_true();
}

static json_t *compare_functions(struct observer *observer, const json_t *request)
{
	json_t *answer = json_object();

	vec__for_each(&observer->tap.blocks, block) {
		struct costs gain, sum;
		const char *name;

		if (!find_gain(observer, request, *block, &gain))
			continue;
		name = guest_code__kernel_func_or_unknown(&observer->code, (*block)->address)->name;
		sum = costs__from_json(json_object_get(answer, name));
		costs__add(&sum, &gain);
		json_object_set_new(answer, name, costs__to_json(&sum));
	}
	vec__free(&group_at(observer, request, 1)->kernel_by_block);
	vec__free(&group_at(observer, request, 2)->kernel_by_block);
	return answer;
}

static json_t *add_profile(struct observer *observer, const json_t *request)
{
	if (!observer->profiles)
		return json_null();
	return test_runs__add_profile(observer->profiles, &observer->tracker.progs, &observer->code,
				      json_array_get(request, 1));
}

static json_t *count_contention(struct observer *observer, const json_t *request)
{
	return json__u64(directory__contention(&observer->tracker.timing.chip.directory,
					       json__u64_at(request, 1)));
}

static json_t *answer(struct tap *tap, const json_t *request)
{
	static json_t *(*const handlers[NR_REQUESTS])(struct observer *, const json_t *) = {
		[REQUEST_HELLO] = hello,
		[REQUEST_LANDMARKS] = take_landmarks,
		[REQUEST_TRACE] = set_level,
		[REQUEST_MODEL] = start_model,
		[REQUEST_MEASURE] = set_measuring,
		[REQUEST_LOADED] = add_prog,
		[REQUEST_UNLOADED] = unload_prog,
		[REQUEST_RUNS] = read_progs,
		[REQUEST_NEW_GROUP] = new_group,
		[REQUEST_GROUP] = read_group,
		[REQUEST_UNNAMED] = list_unnamed,
		[REQUEST_NAMES] = take_names,
		[REQUEST_MAPS] = take_maps,
		[REQUEST_FUNCTIONS] = compare_functions,
		[REQUEST_PROFILE] = add_profile,
		[REQUEST_CONTENTION] = count_contention,
		[REQUEST_HIST_BIAS] = set_hist_bias,
	};
	u64 kind = json__u64_at(request, 0);

	if (kind >= NR_REQUESTS)
		return json_null();
	return handlers[kind](container_of(tap, struct observer, tap), request);
}

static void take_step(struct tap *tap, const struct step *step)
{
	tracker__step(&container_of(tap, struct observer, tap)->tracker, step);
}

int observer__init(struct observer *observer, bool required, const char *machine)
{
	*observer = (struct observer){
		.tap = { .step = take_step, .answer = answer, .required = required },
	};
	tracker__restart(&observer->tracker);
	return hardware__read(&observer->tracker.timing.hardware, machine);
}

char *observer__describe_model(const struct observer *observer)
{
	return hardware__describe(&observer->tracker.timing.hardware);
}

void observer__exit(struct observer *observer)
{
	tracker__exit(&observer->tracker);
	vec__for_each(&observer->groups, group) {
		vec__free(&(*group)->kernel_by_block);
		free(*group);
	}
	vec__free(&observer->groups);
	guest_code__exit(&observer->code);
	tap__exit(&observer->tap);
}
