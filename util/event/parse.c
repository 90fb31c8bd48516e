// SPDX-License-Identifier: GPL-2.0-only
/*
 * From a list of events in perf's syntax to what the kernel is asked for.
 *
 *	list  := item ("," item)*
 *	item  := event | "{" event ("," event)* "}" [":" modifiers]
 */
#include "event/evlist.h"

#include "base/log.h"
#include "base/text.h"
#include "event/generic.h"
#include "event/pmu.h"
#include "event/tracepoint.h"
#include "event/vendor.h"

struct request {
	struct evlist *evlist;
	const char *own; /* the modifiers written after the event */
	const char *inherited;
	const char *terms; /* those that no PMU has taken */
};

static int add(const struct request *request, struct evsel *evsel)
{
	__free char *modifiers = xasprintf("%s%s", request->own, request->inherited);

	return first_of(evlist__add(request->evlist, evsel), terms__apply(request->terms, evsel),
			modifiers__apply(modifiers, evsel));
}

static void offer(const struct event_name *event, void *nearest)
{
	nearest__offer(nearest, event->in_pmu ? event->in_pmu : event->name);
	if (event->alias)
		nearest__offer(nearest, event->alias);
}

static int unknown_event(const char *name)
{
	struct nearest nearest = { .word = name };

	generic_event__for_each(offer, &nearest);
	pmu__for_each_event(offer, &nearest);
	if (!nearest.best[0])
		vendor_event__for_each(offer, &nearest);

	if (nearest.best[0])
		return pr_err(-EINVAL,
			      "no event is named '%s'" HINT
			      "did you mean '%s'? 'perf-bpf list' shows them all",
			      name, nearest.best);
	return pr_err(-EINVAL, "no event is named '%.200s'" HINT "'perf-bpf list' shows them all",
		      name);
}

static int unknown_pmu(const char *name)
{
	__free char *names = NULL;

	vec__for_each(pmu__all(), pmu)
		text__append(&names, ", ", "%s", pmu->name);
	return pr_err(-EINVAL,
		      "this machine has no PMU named '%.200s', nor such an event" HINT
		      "its PMUs are %s",
		      name, names ?: "none");
}

/* Returns -ENOENT, without a message, if @name is no PMU. */
static int configure_pmu(struct evsel *evsel, const char *name, const char *terms)
{
	const struct pmu *pmu = pmu__find(name);
	int err = 0;

	if (pmu)
		return pmu__configure(pmu, terms, evsel);
	if (!streq(name, "cpu") || !pmu__nr_cores())
		return -ENOENT;
	/* On arm64 and hybrid CPUs the core PMUs have other names. */
	for (int i = 0; i < pmu__nr_cores() && !err; i++)
		err = pmu__configure(pmu__core(i), terms, evsel);
	return err;
}

/* Looks for @name in all PMUs. Returns -ENOENT, without a message, if there is none. */
static int configure_sysfs(struct evsel *evsel, const char *name, const char *terms)
{
	__free char *all = xasprintf("%s,%s", name, terms);
	const struct pmu *only = NULL;

	for (int i = 0; i < pmu__nr_cores(); i++) {
		int err = 0;

		if (pmu__has_event(pmu__core(i), name))
			err = pmu__configure(pmu__core(i), all, evsel);
		if (err)
			return err;
	}
	if (evsel->nr_parts)
		return 0;

	vec__for_each(pmu__all(), pmu) {
		if (!pmu__has_event(pmu, name))
			continue;
		if (only)
			return pr_err(-EINVAL,
				      "several PMUs have an event '%s'" HINT
				      "name one, as in %s/%s/",
				      name, only->name, name);
		only = pmu;
	}
	return only ? pmu__configure(only, all, evsel) : -ENOENT;
}

/* Returns -ENOENT, without a message, if @name is no event. */
static int configure_named(struct request *request, struct evsel *evsel, const char *name)
{
	struct generic_event event = { .type = PERF_TYPE_RAW };
	int err;

	if (generic_event__find(name, &event) ||
	    (name[0] == 'r' &&
	     !text__to_u64(text__after(name, "r0x") ?: name + 1, 16, &event.config))) {
		generic_event__configure(&event, evsel);
		return 0;
	}
	err = configure_sysfs(evsel, name, request->terms);
	if (!err)
		request->terms = "";
	return err == -ENOENT && vendor_event__configure(name, evsel) ? 0 : err;
}

static int add_tracepoint(const char *system, const char *name, void *ctx)
{
	const struct request *request = ctx;
	int id = tracepoint__id(system, name);
	struct evsel *evsel;

	if (id < 0)
		return id;
	evsel = evsel__new();
	evsel->info.name = xasprintf("%s:%s%s%s", system, name, *request->own ? ":" : "",
				     request->own);
	evsel__add_part(evsel, PERF_TYPE_TRACEPOINT, id, NULL);
	return add(request, evsel);
}

/* @name is no single event; with a colon in it, it may be tracepoints. */
static int resolve_tracepoints(struct request *request, char *name)
{
	struct generic_event event;
	char *system = strsep(&name, ":");
	int nr;

	if (!name)
		return unknown_event(system);
	if (streq(system, "mem"))
		return pr_err(-EINVAL, "perf's breakpoint events (mem:ADDRESS) are not offered");
	if (generic_event__find(system, &event)) {
		__cleanup(evsel__free_p) struct evsel *scratch = evsel__new();

		return first_of(
			modifiers__apply(name, scratch),
			pr_err(-EINVAL, "the colon after '%s' needs modifiers, such as k", system));
	}
	nr = tracepoint__for_each(system, name, add_tracepoint, request);
	return nr ? MIN(nr, 0) : tracepoint__not_found(system, name);
}

/* Appends the event @text, or all tracepoints that it matches. @inherited is its group's modifiers. */
static int resolve_event(struct evlist *evlist, const char *text, const char *inherited)
{
	struct request request = {
		.evlist = evlist, .own = "", .inherited = inherited, .terms = ""
	};
	__cleanup(evsel__free_p) struct evsel *evsel = evsel__new();
	__free char *name = xstrdup(text);
	char *open = strchr(name, '/'), *close = strrchr(name, '/'), *colon = strrchr(name, ':');
	int err;

	evsel__set_name(evsel, text);
	if (open && !text__after(name, "mem:")) {
		if (open == close)
			return pr_err(-EINVAL, "the event '%.200s' lacks its closing '/'", text);
		*open = *close = '\0';
		request.own = close + 1 + (close[1] == ':');
		err = configure_pmu(evsel, name, open + 1);
		if (err == -ENOENT) {
			request.terms = open + 1;
			err = configure_named(&request, evsel, name);
		}
		if (err == -ENOENT)
			return strchr(name, ':') ? resolve_tracepoints(&request, name) :
						   unknown_pmu(name);
	} else {
		if (colon && modifiers__match(colon + 1)) {
			*colon = '\0';
			request.own = colon + 1;
		}
		err = configure_named(&request, evsel, name);
		if (err == -ENOENT)
			return resolve_tracepoints(&request, name);
	}
	return err ?: add(&request, take_ptr(evsel));
}

/* The first of @stops in @text, or its end. What is between slashes or quotes is passed over. */
static char *find_outside_terms(char *text, const char *stops)
{
	bool in_terms = false, quoted = false;

	for (; *text; text++) {
		quoted ^= *text == '\'';
		in_terms ^= *text == '/' && !quoted;
		if (!in_terms && !quoted && strchr(stops, *text))
			break;
	}
	return text;
}

/* Ends the text at @at, and returns what follows. */
static char *cut(char *at)
{
	if (*at)
		*at++ = '\0';
	return at;
}

static int parse_event(struct evlist *evlist, char **text, const char *inherited)
{
	char *event = *text;

	*text = cut(find_outside_terms(event, ","));
	event = text__trim(event);
	if (*find_outside_terms(event, "{}"))
		return pr_err(-EINVAL,
			      "misplaced brace in '%.200s'" HINT
			      "a group is written {cycles,instructions}, and groups do not nest",
			      event);
	return *event ? resolve_event(evlist, event, inherited) : 0;
}

/* Our own events have no place in the kernel's groups, and need none. */
static void make_group(struct evlist *evlist, size_t first)
{
	struct evsel *leader = NULL;

	for (size_t i = first; i < evlist->evsels.nr; i++) {
		struct evsel *evsel = evlist__at(evlist, i);

		if (evsel->class == EVSEL_TOOL)
			continue;
		leader = leader ?: evsel;
		evsel->leader = leader;
	}
}

static int parse_group(struct evlist *evlist, char **text)
{
	char *members = *text + 1, *close = find_outside_terms(members, "}"), *modifiers;
	size_t first = evlist->evsels.nr;

	if (!*close)
		return pr_err(-EINVAL, "the group '%.200s' lacks its closing '}'", *text);
	modifiers = cut(close);
	*text = cut(strchrnul(modifiers, ','));
	modifiers = text__trim(modifiers);
	if (*modifiers && *modifiers != ':')
		return pr_err(-EINVAL, "expected ',' or ':' after a group, not '%.200s'",
			      modifiers);
	modifiers += !!*modifiers;

	while (*members) {
		int err = parse_event(evlist, &members, modifiers);

		if (err)
			return err;
	}
	if (evlist->evsels.nr == first)
		return pr_err(-EINVAL, "a group needs at least one event");
	make_group(evlist, first);
	return 0;
}

int evlist__parse(struct evlist *evlist, const char *text)
{
	size_t before = evlist->evsels.nr;
	__free char *copy = NULL;
	int err = 0;

	if (strlen(text) > EVLIST_MAX_TEXT)
		return pr_err(-E2BIG,
			      "the list of events is longer than %d bytes" HINT
			      "split it over several -e",
			      EVLIST_MAX_TEXT);

	copy = xstrdup(text);
	for (char *rest = copy; *rest && !err;) {
		rest += strspn(rest, " \t\n");
		err = *rest == '{' ? parse_group(evlist, &rest) : parse_event(evlist, &rest, "");
	}
	if (!err && evlist->evsels.nr == before)
		return pr_err(-EINVAL,
			      "the list of events is empty" HINT "try -e cycles,instructions");
	return err;
}

int evlist__add_defaults(struct evlist *evlist, const char *text)
{
	size_t first = evlist->evsels.nr;
	int err = evlist__parse(evlist, text);

	for (size_t i = first; i < evlist->evsels.nr; i++)
		evlist__at(evlist, i)->optional = true;
	return err;
}

static int add_implicit(struct evlist *evlist, u64 id, const char *name)
{
	int err;

	if (evlist__find(evlist, id))
		return 0;
	err = evlist__parse(evlist, name);
	if (!err)
		evlist__find(evlist, id)->info.implicit = true;
	return err;
}

int evlist__add_run_stats(struct evlist *evlist, bool with_time)
{
	int err = add_implicit(evlist, TOOL_EVENT(RUN_CNT), "run_cnt");

	if (err || !with_time)
		return err;
	return add_implicit(evlist, TOOL_EVENT(RUN_TIME), "run_time");
}
