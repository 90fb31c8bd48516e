// SPDX-License-Identifier: GPL-2.0-only
#include "trace/client.h"

#include <signal.h>

#include "base/clock.h"
#include "base/text.h"
#include "kernel/ksyms.h"
#include "kernel/lineinfo.h"
#include "kernel/synthetic_prog.h"
#include "trace/map_census.h"
#include "trace/tracker/landmarks.h"
#include "vm/mailbox.h"

/* Looking for programs that have gone takes a system call for each, so not every load does it. */
#define UNLOAD_CHECK_PERIOD (10 * NSEC_PER_MSEC)

/* The kernel aligns its entry points, and the bytes between two may have no name. */
#define ENTRY_GAP_MAX 64

static struct {
	bool greeted, connected;
	struct trace_setup setup;
	enum trace_level level; /* at which commands are watched */
	struct ksyms ksyms;
	VEC(u32) loaded; /* the ids that the host knows, in rising order */
	u32 last_id;
	struct map_census census;
	u64 checked_at;
} client;

static void tell(json_t *request)
{
	json_decref(mailbox__ask(request));
}

/* Returns the function's name, or NULL if there is none at @address. */
static char *add_symbol(json_t *symbols, u64 address, struct ksym *symbol)
{
	char *name = ksyms__find(&client.ksyms, address, symbol);

	/* The kernel gives a program's name for the address just past its end too. */
	if (!name || address >= symbol->end) {
		free(name);
		return NULL;
	}
	json_array_append_new(symbols,
			      json_pack("[o o o]", json__u64(symbol->start),
					json__u64(symbol->end - symbol->start), json__text(name)));
	return name;
}

static void add_x86_entries(json_t *symbols, u64 address)
{
	for (u64 end = address; address < end + ENTRY_GAP_MAX; address = MAX(address + 1, end)) {
		struct ksym symbol;
		__free char *name = add_symbol(symbols, address, &symbol);

		if (name && !is_x86_entry(name))
			return;
		if (name)
			end = symbol.end;
	}
}

/* An address can have several names, so each landmark is sent under the one that we know. */
static json_t *find_landmarks(void)
{
	json_t *symbols = json_array();

	for (const char *const *name = landmark_names; *name; name++) {
		u64 address = ksyms__address(&client.ksyms, *name);
		struct ksym symbol;
		__free char *alias = address ? ksyms__find(&client.ksyms, address, &symbol) : NULL;

		if (!alias)
			continue;
		json_array_append_new(symbols, json_pack("[o o s]", json__u64(address),
							 json__u64(symbol.end - address), *name));
		if (streq(*name, X86_FIRST_ENTRY))
			add_x86_entries(symbols, symbol.end);
	}
	return symbols;
}

bool trace__connect(void)
{
	json_auto_t *answer = NULL;

	if (client.greeted)
		return client.connected;
	client.greeted = true;
	answer = mailbox__ask(json_pack("[i]", REQUEST_HELLO));
	if (!json_is_array(answer))
		return false;
	client.setup = (struct trace_setup){ json__u64_at(answer, 0), json__number_at(answer, 1) };
	ksyms__open(&client.ksyms);
	json_decref(answer);
	answer = mailbox__ask(json_pack("[i o]", REQUEST_LANDMARKS, find_landmarks()));
	client.connected = json_is_true(answer);
	return client.connected;
}

const struct trace_setup *trace__setup(void)
{
	return &client.setup;
}

void trace__watch_commands(enum trace_level level)
{
	if (!trace__connect() || level <= client.level)
		return;
	client.level = level;
	tell(json_pack("[i i b]", REQUEST_TRACE, level, false));
	/* The host knows a task once it has seen it switched in, and return to user space. */
	kill(1, SIGCHLD);
	usleep(1);
}

void trace__start_model(void)
{
	tell(json_pack("[i]", REQUEST_MODEL));
}

void trace__measure(bool on)
{
	tell(json_pack("[i b]", REQUEST_MEASURE, on));
}

void trace__set_hist_bias(const struct costs *bias)
{
	tell(json_pack("[i o]", REQUEST_HIST_BIAS, costs__to_json(bias)));
}

void trace__watch_own_runs(bool on)
{
	tell(json_pack("[i i b]", REQUEST_TRACE, on ? TRACE_KERNEL : TRACE_OFF, true));
	trace__measure(false);
}

static int find_entry(const struct prog *prog, const struct jit_prog *jit,
		      const struct prog_tracing *tracing)
{
	const char *func_name = tracing->func;

	if (tracing->joins_extensions && prog->type == BPF_PROG_TYPE_EXT)
		return -1;
	vec__for_each(&jit->funcs, func) {
		if (func_name && streq(func->name, func_name))
			return (int)(func - jit->funcs.items);
	}
	return 0;
}

static void announce(u32 id, const struct prog_tracing *tracing)
{
	__cleanup(prog__free_p) struct prog *prog = NULL;
	struct jit_prog *jit;

	if (prog__new(id, &prog))
		return;
	jit = lineinfo__read(id, prog->subject->name);
	if (!jit)
		return;
	if (tracing->detail != DETAIL_ADDRESSES || tracing->func)
		lineinfo__describe(jit);
	tell(json_pack("[i i i b o]", REQUEST_LOADED, id, find_entry(prog, jit, tracing),
		       tracing->hists, jit_prog__to_json(jit, tracing->detail == DETAIL_SOURCE)));
	if (jit->maps.nr)
		tell(json_pack("[i o]", REQUEST_MAPS, map_census__add(&client.census, jit)));
	*vec__push(&client.loaded) = id;
	jit_prog__free(jit);
}

static bool is_gone(u32 id)
{
	u32 next = id - 1;

	return prog__next_id(&next) || next != id;
}

static void drop_unloaded(void)
{
	vec__remove_if(&client.loaded, id, is_gone(*id),
		       tell(json_pack("[i i]", REQUEST_UNLOADED, *id)));
	client.checked_at = clock__now();
}

void trace__update_progs(const struct prog_tracing *tracing)
{
	if (!client.connected)
		return;
	if (clock__now() - client.checked_at >= UNLOAD_CHECK_PERIOD)
		drop_unloaded();
	for (u32 id = client.last_id; !prog__next_id(&id); client.last_id = id)
		announce(id, tracing);
}

bool trace__is_loaded(u32 prog_id)
{
	size_t at = vec__bisect(&client.loaded, id, *id < prog_id);

	return at < client.loaded.nr && client.loaded.items[at] == prog_id;
}

void trace__read_progs(const u32 *ids, size_t nr, struct traced_runs *result)
{
	json_t *request = json_pack("[i o]", REQUEST_RUNS, json__array(i, nr, json__u64(ids[i])));
	__cleanup(blob__exit) struct blob answer = mailbox__ask_bytes(request);

	for (size_t i = 0, at = 0; i < nr; i++) {
		result[i] = answer.len ? *(struct traced_runs *)(answer.data + at) :
					 (struct traced_runs){};
		at += sizeof(*result);
		if (result[i].hists) {
			result[i].hists = xmemdup(answer.data + at, HISTS_SIZE);
			at += HISTS_SIZE;
		}
	}
}

static struct costs measure_empty(void)
{
	const struct prog_load_info filter = { .type = BPF_PROG_TYPE_SOCKET_FILTER };
	__cleanup(empty_prog__unload) struct empty_prog empty = {
		.fd = synthetic_prog__load_adds(&filter, 0),
		.type = filter.type,
	};
	u32 id = prog__id_of_fd(0, empty.fd);
	struct traced_runs cold, traced;

	trace__update_progs(&(struct prog_tracing){});
	tell(json_pack("[i i b]", REQUEST_TRACE, client.level, true));
	empty_prog__run(&empty, 1);
	trace__read_progs(&id, 1, &cold);
	empty_prog__run(&empty, 1);
	tell(json_pack("[i i b]", REQUEST_TRACE, client.level, false));
	trace__read_progs(&id, 1, &traced);
	costs__subtract(&traced.costs, &cold.costs);
	return traced.costs;
}

struct costs trace__empty_cost(void)
{
	static struct costs cost;

	if (client.connected && !cost.of[EMULATED_INSTRUCTIONS])
		cost = measure_empty();
	return cost;
}

int trace__new_group(bool inherited, bool by_function)
{
	json_auto_t *answer =
		mailbox__ask(json_pack("[i b b]", REQUEST_NEW_GROUP, inherited, by_function));

	return (int)json_integer_value(answer);
}

struct group_costs trace__read_group(int group)
{
	json_t *request = json_pack("[i i]", REQUEST_GROUP, group);
	__cleanup(blob__exit) struct blob answer = mailbox__ask_bytes(request);

	return answer.len ? *(struct group_costs *)answer.data : (struct group_costs){};
}

/* The host answers @request with rising addresses. */
static void name_addresses(json_t *request)
{
	json_auto_t *addresses = mailbox__ask(request);
	json_t *symbols = json_array();
	struct ksym symbol = {};

	for (size_t i = 0; i < json_array_size(addresses); i++) {
		if (json__u64_at(addresses, i) >= symbol.end)
			free(add_symbol(symbols, json__u64_at(addresses, i), &symbol));
	}
	tell(json_pack("[i o]", REQUEST_NAMES, symbols));
}

json_t *trace__compare_functions(int before, int after)
{
	name_addresses(json_pack("[i i i]", REQUEST_UNNAMED, before, after));
	return mailbox__ask(json_pack("[i i i]", REQUEST_FUNCTIONS, before, after));
}

void trace__name_functions(void)
{
	name_addresses(json_pack("[i]", REQUEST_UNNAMED));
	if (trace__setup()->estimates || client.level)
		tell(json_pack("[i o]", REQUEST_MAPS, map_census__count(&client.census)));
}
