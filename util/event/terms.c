// SPDX-License-Identifier: GPL-2.0-only
/* The terms between the slashes of pmu/term=value/, as the PMU's format files lay them out. */
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "event/generic.h"
#include "event/pmu.h"

/* An event file may name another event, but sysfs is not trusted to end that chain. */
#define MAX_ALIAS_DEPTH 2

struct builder {
	const struct pmu *pmu; /* NULL for the terms that every event takes */
	struct evsel *evsel;
	struct perf_event_attr *attr;
	int depth;
};

static u64 *config_word(struct perf_event_attr *attr, const char *name)
{
	if (streq(name, "config"))
		return &attr->config;
	if (streq(name, "config1"))
		return &attr->config1;
	return streq(name, "config2") ? &attr->config2 : NULL;
}

/* "0-7,32-35" as a mask, or 0 if it is not such a list. */
static u64 parse_bits(char *ranges)
{
	u64 mask = 0;

	for (char *range; (range = strsep(&ranges, ","));) {
		char *from = strsep(&range, "-");
		u64 low, high;

		if (text__to_u64(from, 10, &low) || text__to_u64(range ?: from, 10, &high) ||
		    low > high || high > 63)
			return 0;
		mask |= ~0ULL >> (63 - high) & ~0ULL << low;
	}
	return mask;
}

static int set_field(struct builder *builder, const char *term, char *format, u64 value)
{
	u64 *word = config_word(builder->attr, strsep(&format, ":"));
	u64 mask = format ? parse_bits(format) : 0;
	int width = __builtin_popcountll(mask);

	if (!word || !mask)
		return pr_err(-EINVAL, "the term '%s' of PMU %s has a format that we cannot set",
			      term, builder->pmu->name);
	if (width < 64 && value >> width)
		return pr_err(-EINVAL, "%#llx is too large for '%s', which has %d bits", value,
			      term, width);

	*word &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		*word |= value & 1 ? mask & -mask : 0;
	return 0;
}

static int unknown_term(const struct pmu *pmu, const char *term)
{
	struct nearest nearest = { .word = term };
	__cleanup(globfree) glob_t paths = {};

	fs__glob(&paths, "%s/[ef]*/*", pmu->path); /* events and format */
	for (size_t i = 0; i < paths.gl_pathc; i++)
		nearest__offer(&nearest, strrchr(paths.gl_pathv[i], '/') + 1);

	if (nearest.best[0])
		return pr_err(-EINVAL, "PMU %s has no term or event '%s'" HINT "did you mean '%s'?",
			      pmu->name, term, nearest.best);
	return pr_err(-EINVAL, "PMU %s has no term or event '%s'" HINT "its terms are in %s/format",
		      pmu->name, term, pmu->path);
}

static int apply_terms(struct builder *builder, const char *terms);

static int apply_alias(struct builder *builder, const char *name)
{
	const char *path = builder->pmu->path;
	__free char *terms = fs__read("%s/events/%s", path, name);
	__free char *scale = fs__read("%s/events/%s.scale", path, name);
	__free char *unit = fs__read("%s/events/%s.unit", path, name);
	int err;

	if (!terms || builder->depth == MAX_ALIAS_DEPTH)
		return pr_err(-EINVAL, "cannot read the event %s/events/%s", path, name);
	evsel__set_unit(builder->evsel, unit ?: "", scale ? strtod(scale, NULL) : 1);
	builder->depth++;
	err = apply_terms(builder, terms);
	builder->depth--;
	return err;
}

/* cpu_core/cycles/ is the generic event on one kind of core. */
static bool apply_generic(struct builder *builder, const char *name)
{
	struct generic_event event;

	if (builder->pmu->class != EVSEL_CORE || !generic_event__find(name, &event) ||
	    (event.type != PERF_TYPE_HARDWARE && event.type != PERF_TYPE_HW_CACHE))
		return false;
	builder->evsel->info.id = EVENT_ID(event.type, event.config);
	/* The PMU's own definition can be refined by further terms, so it comes first. */
	if (pmu__has_event(builder->pmu, name))
		return false;
	builder->attr->type = event.type;
	builder->attr->config = event.config;
	if (pmu__nr_cores() > 1)
		builder->attr->config |= (u64)builder->pmu->type << PERF_PMU_TYPE_SHIFT;
	return true;
}

static int apply_name(struct builder *builder, const char *name)
{
	size_t len = strlen(name);
	bool quoted = len >= 2 && name[0] == '\'' && name[len - 1] == '\'';
	__free char *bare = xstrndup(name + quoted, quoted ? len - 2 : len);

	if (!*bare)
		return pr_err(-EINVAL, "name= needs a name");
	evsel__set_name(builder->evsel, bare);
	return 0;
}

/* They say how often to sample, which perf too ignores when it counts. */
static bool is_for_sampling(const char *term)
{
	return streq(term, "period") || streq(term, "freq");
}

static int apply_term(struct builder *builder, const char *term, const char *text)
{
	__free char *format = NULL;
	u64 *word = config_word(builder->attr, term);
	u64 value = 1;

	if (streq(term, "name"))
		return apply_name(builder, text ?: "");
	if (is_for_sampling(term)) {
		/* An event file may have a period of its own. */
		builder->evsel->tunes_sampling |= !builder->depth;
		return 0;
	}
	if (!builder->pmu && !(word && text))
		return pr_err(
			-EINVAL,
			"'%.200s' has the unknown term '%.200s'" HINT
			"any event takes name=, config=, config1= and config2=; others need a PMU, as in cpu/event=0x3c/",
			builder->evsel->info.name, term);
	if (!text && apply_generic(builder, term))
		return 0;
	if (!text && pmu__has_event(builder->pmu, term))
		return apply_alias(builder, term);
	if (!text && term[0] == 'r' &&
	    !text__to_u64(text__after(term, "r0x") ?: term + 1, 16, &builder->attr->config))
		return 0;

	if (!word && !strpbrk(term, "./"))
		format = fs__read("%s/format/%s", builder->pmu->path, term);
	if (!word && !format)
		return unknown_term(builder->pmu, term);
	/* An event file writes "?" for what the user has to add. */
	if (text && builder->depth && streq(text, "?"))
		return 0;
	if (text && text__to_u64(text, 0, &value))
		return pr_err(-EINVAL, "the term '%s' takes a number, not '%s'", term, text);
	if (!word)
		return set_field(builder, term, format, value);
	*word = value;
	return 0;
}

/* Like strsep() on commas, but not inside 'quotes'. */
static char *next_term(char **rest)
{
	char *term = *rest;
	bool quoted = false;

	*rest = NULL;
	for (char *at = term; at && *at && !*rest; at++) {
		quoted ^= *at == '\'';
		if (*at == ',' && !quoted) {
			*at = '\0';
			*rest = at + 1;
		}
	}
	return term;
}

static int apply_terms(struct builder *builder, const char *terms)
{
	__free char *copy = xstrdup(terms);
	char *rest = copy;

	for (char *value; (value = next_term(&rest));) {
		const char *term = text__trim(strsep(&value, "="));
		int err;

		if (!*term && !value)
			continue;
		err = apply_term(builder, term, value ? text__trim(value) : NULL);
		if (err)
			return err;
	}
	return 0;
}

int pmu__configure(const struct pmu *pmu, const char *terms, struct evsel *evsel)
{
	/* Sysfs lists a core PMU's online CPUs only, so that list is used just to tell kinds apart. */
	bool one_of_kinds = pmu->class == EVSEL_CORE && pmu__nr_cores() > 1;
	struct builder builder = { .pmu = pmu, .evsel = evsel };

	builder.attr = evsel__add_part(
		evsel, pmu->type, 0, one_of_kinds || pmu->class == EVSEL_UNCORE ? pmu->cpus : NULL);
	evsel->class = pmu->class;
	evsel->info.core_pmu = one_of_kinds && evsel->nr_parts == 1 ? pmu->type : 0;
	return apply_terms(&builder, terms);
}

int terms__apply(const char *terms, struct evsel *evsel)
{
	u64 config = evsel->parts[0].attr.config;
	int err = 0;

	/* An event that we count ourselves has no part, and can be named all the same. */
	for (int i = 0; i < MAX(evsel->nr_parts, 1) && !err; i++)
		err = apply_terms(
			&(struct builder){ .evsel = evsel, .attr = &evsel->parts[i].attr }, terms);
	/* It is no longer the generic event that it was named after. */
	if (evsel->nr_parts && evsel->parts[0].attr.config != config) {
		evsel->info.id = 0;
		evsel__set_unit(evsel, "", 1);
	}
	return err;
}
