// SPDX-License-Identifier: GPL-2.0-only
#include "bench/verifier/statics.h"

#include "bench/verifier/verification.h"
#include "profile/copy.h"

#define STATS_LOG_SIZE (128 * 1024UL)

static struct static_result *find(const struct statics *statics, const char *name)
{
	return vec__find(&statics->all, result, streq(result->name, name));
}

static void want(struct statics *statics, const name_list_t *names, bool demanded)
{
	vec__for_each(names, name) {
		struct static_result *result = find(statics, *name) ?: vec__push(&statics->all);

		result->name = *name;
		result->demanded |= demanded;
	}
}

/* The log counts the verifier's work also before Linux 5.16, and for a program that is refused. */
static void read_values(struct static_result *result, const struct objects *objects,
			const char *text)
{
	int fd = objects__prog_fd(objects, result->name);
	__cleanup(verifier_log__exit) struct verifier_log log = {};

	verifier_log__read(&log, text, strlen(text));
	result->values = static_events__read(fd);
	if (log.complete)
		result->values.of[STATIC_VERIFIED_INSNS] = (s64)log.processed;
	if (fd >= 0 && *text)
		result->values.of[STATIC_STACK_BYTES] = prog__deepest_stack(fd, &log);
}

/* A program that is too complex takes long to refuse, so that is not done a second time. */
static int profile_work(struct statics *statics, struct static_result *result)
{
	__cleanup(verification__exit) struct verification verification = {};
	struct load_request like = { statics->bench->suite, statics->first,
				     .watcher = statics->bench->watcher };
	int err = verification__run(&verification, &like, result->name);

	if (err || !verification.log.nr_visits)
		return err;
	verification__profile(&verification, &result->work, result->name);
	if (verification.rejected && verification.log.complete) {
		__free char *reason = verification__reason(&verification);

		refusals__add(&statics->refused, NULL, result->name, reason);
		result->values.of[STATIC_VERIFIED_INSNS] = (s64)verification.log.processed;
	}
	return 0;
}

static void load_request__free(struct load_request *request)
{
	vec__free(&request->progs);
	free(request->log.buffers);
}

static int read_some(struct statics *statics, struct static_result *results, size_t nr)
{
	const struct suite *suite = statics->bench->suite;
	__cleanup(load_request__free) struct load_request request = {
		suite,
		statics->first,
		.refused = statics->refused,
		.unfilled = true,
		.quiet = true,
		.log = { VERIFIER_LOG_STATS, xcalloc(nr, STATS_LOG_SIZE), STATS_LOG_SIZE },
		.watcher = statics->bench->watcher,
	};
	__cleanup(loaded__exit) struct loaded loaded = {};
	const struct objects *objects = &loaded.objects;
	int err;

	for (size_t i = 0; i < nr; i++)
		*vec__push(&request.progs) = results[i].name;
	if (!load_request__has_progs(&request))
		return 0;
	err = loaded__init(&loaded, &request);
	if (err && err != -ENOEXEC)
		return err;
	for (size_t i = 0; i < nr; i++) {
		const char *log = request.log.buffers + i * STATS_LOG_SIZE;

		if (suite->is_outline ||
		    (*log && (!err || streq(objects->rejected, results[i].name))))
			read_values(&results[i], objects, log);
		else if (!err)
			results[i].failure = xstrdup("this kernel does not have its type");
	}
	if (!err)
		return 0;
	if (*objects->rejected && !refusals__find(&statics->refused, NULL, objects->rejected)) {
		__free char *reason = verifier__explain(&loaded, &request);

		refusals__add(&statics->refused, NULL, objects->rejected, reason);
		loaded__exit(&loaded);
		return read_some(statics, results, nr);
	}
	if (nr == 1)
		results->failure = xasprintf("it does not load (%s)", objects->cause);
	loaded__exit(&loaded);
	/* One program that lacks its target must not take the others with it. */
	if (nr > 1)
		return first_of(read_some(statics, results, nr / 2),
				read_some(statics, results + nr / 2, nr - nr / 2));
	if (!results->demanded || suite->keep_going)
		return 0;
	/* This load reports the failure, with its way out. */
	request.quiet = false;
	return loaded__init(&loaded, &request);
}

int statics__read(struct statics *statics, struct bench *bench, const struct scenario *first,
		  const struct scenario *end)
{
	bool profile = false;
	int err = 0;

	*statics = (struct statics){ bench, .first = first };
	for (const struct scenario *scenario = first; scenario < end; scenario++) {
		if (!scenario->static_events)
			continue;
		want(statics, &scenario->progs, true);
		want(statics, &scenario->unrun, scenario->demanded);
		if (scenario->static_events & 1U << STATIC_VERIFIED_INSNS)
			profile = bench->suite->profile && !bench->suite->is_outline;
	}
	vec__for_each(&statics->all, result) {
		if (profile && !err)
			err = profile_work(statics, result);
	}
	if (err || !statics->all.nr)
		return err;
	return read_some(statics, statics->all.items, statics->all.nr);
}

bool statics__have_profiled(const struct statics *statics, const char *name)
{
	const struct static_result *result = find(statics, name);

	return result && result->work.nr_events;
}

const char *statics__add(const struct statics *statics, const struct scenario *scenario,
			 const char *name)
{
	const struct refusal *refusal = refusals__find(&statics->refused, NULL, name);
	const struct static_result *found = find(statics, name);
	const char *failure = refusal ? refusal->reason : found->failure;
	struct results *results = statics->bench->results;
	u32 events = scenario->static_events;
	struct result *result;

	if (failure && !found->work.nr_events)
		return failure;
	if (failure)
		events &= 1U << STATIC_VERIFIED_INSNS;
	result = results__find_in(results, scenario->name, name) ?:
			 results__add_in(results, scenario->name, name);
	static_events__add(result, events, found->values, statics->bench->source);
	if (events & 1U << STATIC_VERIFIED_INSNS)
		profiles__add_work(&results->profiles, &found->work, scenario->name);
	return failure;
}

void statics__exit(struct statics *statics)
{
	vec__for_each(&statics->all, result) {
		free(result->failure);
		profiles__exit(&result->work);
	}
	vec__free(&statics->all);
	refusals__exit(&statics->refused);
}
