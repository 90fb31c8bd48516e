// SPDX-License-Identifier: GPL-2.0-only
#include "bench/verifier/statics.h"

#include "bench/verifier/stack.h"
#include "bench/verifier/work.h"

#define STATS_LOG_SIZE (128 * 1024UL)

static struct static_result *find(const struct statics *statics, const char *name)
{
	vec__for_each(&statics->all, result) {
		if (streq(result->name, name))
			return result;
	}
	return NULL;
}

static void want(struct statics *statics, const name_list_t *names, bool demanded)
{
	vec__for_each(names, name) {
		struct static_result *result = find(statics, *name) ?: vec__push(&statics->all);

		result->name = *name;
		result->demanded |= demanded;
	}
}

static int load(const struct statics *statics, struct loaded *loaded,
		const struct load_request *request)
{
	struct watcher *watcher = statics->bench->watcher;

	return watcher->progress(watcher, "(loading)", 0) ?: loaded__init(loaded, request);
}

/* The log counts the verifier's work also before Linux 5.16, and for a program that is refused. */
static void read_values(struct static_result *result, const struct objects *objects,
			const char *text)
{
	int fd = bpf_program__fd(objects__find_prog(objects, result->name, NULL));
	__cleanup(verifier_log__exit) struct verifier_log log = {};

	verifier_log__read(&log, text, strlen(text));
	result->values = static_events__read(fd);
	if (log.complete)
		result->values.of[STATIC_VERIFIED_INSNS] = (s64)log.processed;
	if (fd >= 0)
		result->values.of[STATIC_STACK_BYTES] = prog__deepest_stack(fd, &log);
}

/* It takes the usual log to tell why. */
static int explain_failure(const struct statics *statics, struct load_request request,
			   struct static_result *result)
{
	__cleanup(loaded__exit) struct loaded loaded = {};
	int err;

	request.log = (struct log_request){};
	request.quiet = !result->demanded;
	err = load(statics, &loaded, &request);
	if (err && (err != -ENOEXEC || result->demanded))
		return err;
	if (streq(loaded.objects.rejected, result->name))
		result->failure = verifier__explain(&loaded, &request, statics->bench->watcher);
	else
		result->failure = xstrdup(loaded.objects.cause);
	return 0;
}

static void load_request__free(struct load_request *request)
{
	vec__free(&request->progs);
	free(request->log.buffers);
}

static int read_some(const struct statics *statics, struct static_result *results, size_t nr)
{
	__cleanup(load_request__free) struct load_request request = {
		statics->bench->suite, statics->first, .unfilled = true, .quiet = true,
		.log = { VERIFIER_LOG_STATS, xcalloc(nr, STATS_LOG_SIZE), STATS_LOG_SIZE }
	};
	__cleanup(loaded__exit) struct loaded loaded = {};
	int err;

	for (size_t i = 0; i < nr; i++)
		*vec__push(&request.progs) = results[i].name;
	err = load(statics, &loaded, &request);
	if (err && err != -ENOEXEC)
		return err;
	if (err && nr > 1) {
		/* One program that lacks its target must not take the others with it. */
		loaded__exit(&loaded);
		return first_of(read_some(statics, results, nr / 2),
				read_some(statics, results + nr / 2, nr - nr / 2));
	}
	if (err && !(statics->profile && streq(loaded.objects.rejected, results->name))) {
		loaded__exit(&loaded);
		return explain_failure(statics, request, results);
	}
	for (size_t i = 0; i < nr; i++) {
		const char *log = request.log.buffers + i * STATS_LOG_SIZE;

		read_values(&results[i], &loaded.objects, log);
		if (!*log)
			results[i].failure = xstrdup("this kernel does not have its type");
	}
	results->refused = err;
	return 0;
}

static int profile_work(const struct statics *statics, struct static_result *result)
{
	__cleanup(verification__exit) struct verification verification = {};
	struct load_request like = { statics->bench->suite, .scenario = statics->first };
	int err = verification__run(&verification, &like, result->name, statics->bench->watcher);

	if (err)
		return err;
	verification__profile(&verification, &result->work, result->name);
	if (result->refused)
		result->failure = verification__reason(&verification);
	return 0;
}

int statics__read(struct statics *statics, struct bench *bench, const struct scenario *first,
		  const struct scenario *end)
{
	int err = 0;

	*statics = (struct statics){ bench, .first = first };
	for (const struct scenario *scenario = first; scenario < end; scenario++) {
		if (!scenario->static_events)
			continue;
		want(statics, &scenario->progs, true);
		want(statics, &scenario->unrun, scenario->demanded);
		if (scenario->static_events & 1U << STATIC_VERIFIED_INSNS)
			statics->profile = bench->suite->profile;
	}
	if (statics->all.nr)
		err = read_some(statics, statics->all.items, statics->all.nr);
	vec__for_each(&statics->all, result) {
		if (!err && statics->profile && !result->failure)
			err = profile_work(statics, result);
	}
	return err;
}

static int add_prog(const struct statics *statics, const struct scenario *scenario,
		    const char *name, struct doubts *doubts)
{
	const struct static_result *found = find(statics, name);
	struct results *results = statics->bench->results;
	u32 events = scenario->static_events;
	struct result *result;

	if (found->failure && !found->refused) {
		__free char *reason = xasprintf("it does not load (%s)", found->failure);

		return prog__leave_out(name, scenario->demanded, reason, doubts);
	}
	result = results__find_in(results, scenario->name, name) ?:
			 results__add_in(results, scenario->name, name);
	if (found->refused) {
		events &= 1U << STATIC_VERIFIED_INSNS;
		doubts__add(&result->doubts, DOUBT_OTHER, "the verifier rejects %s: %s", name,
			    found->failure);
	}
	static_events__add(result, events, found->values, statics->bench->source);
	if (events & 1U << STATIC_VERIFIED_INSNS)
		profiles__add_work(&results->profiles, &found->work, scenario->name);
	return 0;
}

int statics__add(const struct statics *statics, const struct scenario *scenario,
		 struct doubts *doubts)
{
	int err = 0;

	if (!scenario->static_events)
		return 0;
	vec__for_each(&scenario->progs, name)
		err = err ?: add_prog(statics, scenario, *name, doubts);
	vec__for_each(&scenario->unrun, name)
		err = err ?: add_prog(statics, scenario, *name, doubts);
	return err;
}

void statics__exit(struct statics *statics)
{
	vec__for_each(&statics->all, result) {
		free(result->failure);
		profiles__exit(&result->work);
	}
	vec__free(&statics->all);
}
