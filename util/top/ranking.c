// SPDX-License-Identifier: GPL-2.0-only
#include "top/ranking.h"

#include <fnmatch.h>

const char *const sort_key_names[NR_SORT_KEYS] = {
	[SORT_ID] = "id",     [SORT_TYPE] = "type", [SORT_NAME] = "name",     [SORT_RUNS] = "runs",
	[SORT_TIME] = "time", [SORT_CPU] = "cpu",   [SORT_MEMORY] = "memory",
};

static void rank__exit(struct rank *rank)
{
	subject__put(rank->subject);
}

static void rank__update(struct rank *rank, const struct report *report,
			 const struct row_group *group)
{
	const struct row *runs = row_group__find(report, group, TOOL_EVENT(RUN_CNT));
	const struct row *time = row_group__find(report, group, TOOL_EVENT(RUN_TIME));

	rank->counted = runs && time && report->elapsed;
	rank->runs = rank->counted ? runs->value * 1e9 / report->elapsed : 0;
	rank->cpu = rank->counted ? time->value / report->elapsed : 0;
	rank->memory = subject__memory(rank->subject);
	rank->skipped = runs ? (u64)runs->skipped : 0;
	if (rank->probed)
		rank->cpu = rank->runs * rank->probed_ns / 1e9;
	rank->probed = false;
	memmove(rank->trend, rank->trend + 1, sizeof(rank->trend) - sizeof(rank->trend[0]));
	rank->trend[TREND_LEN - 1] = (float)rank->cpu;
}

void ranking__update(struct ranking *ranking, const struct report *report)
{
	typeof(ranking->all) old = take(ranking->all, (typeof(ranking->all)){});
	size_t at = 0;

	vec__for_each(&report->groups, group) {
		struct subject *subject = (*group)->subject;
		struct rank *rank = vec__push(&ranking->all);

		while (at < old.nr && old.items[at].subject->id < subject->id)
			rank__exit(&old.items[at++]);
		if (at < old.nr && old.items[at].subject->id == subject->id)
			*rank = old.items[at++];
		else
			rank->subject = subject__get(subject);
		rank__update(rank, report, *group);
	}
	while (at < old.nr)
		rank__exit(&old.items[at++]);
	vec__free(&old);
	ranking->shown.nr = 0;
	ranking->time = report->time;
}

void ranking__correct(struct ranking *ranking, u32 id, double ns)
{
	vec__for_each(&ranking->all, rank) {
		if (rank->subject->id == id) {
			rank->probed = true;
			rank->probed_ns = ns;
		}
	}
}

const char *rank__where(const struct rank *rank)
{
	return (rank->subject ? rank->subject->details.attached : NULL) ?: "";
}

const char *rank__owner(const struct rank *rank, char buf[NUMBER_MAX])
{
	return rank->subject ? prog_details__owner(&rank->subject->details, buf) : "";
}

static bool text_matches(const char *text, const char *filter)
{
	return text && (strcasestr(text, filter) || !fnmatch(filter, text, FNM_CASEFOLD));
}

static bool is_shown(const struct ranking_config *config, const struct rank *rank)
{
	const struct subject *subject = rank->subject;
	const char *filter = config->filter;
	char owner[NUMBER_MAX];
	u64 id;

	if (config->hide_idle && rank->counted && !rank->runs)
		return false;
	return !*filter || text_matches(subject->name, filter) ||
	       text_matches(subject->type, filter) || text_matches(rank__where(rank), filter) ||
	       text_matches(rank__owner(rank, owner), filter) ||
	       (!text__to_u64(filter, 10, &id) && id == subject->id);
}

static int compare_by(enum sort_key key, const struct rank *a, const struct rank *b)
{
	switch (key) {
	case SORT_TYPE:
		return strcmp(a->subject->type, b->subject->type);
	case SORT_NAME:
		return strcmp(a->subject->name, b->subject->name);
	case SORT_RUNS:
		return compare(b->runs, a->runs);
	case SORT_TIME:
		return compare(rank__ns_per_run(b), rank__ns_per_run(a));
	case SORT_CPU:
		return compare(b->cpu, a->cpu) ?: compare(b->runs, a->runs);
	case SORT_MEMORY:
		return compare(b->memory, a->memory);
	default:
		return compare(a->subject->id, b->subject->id);
	}
}

static int compare_ranks(const void *a, const void *b, void *ctx)
{
	const struct rank *x = *(struct rank *const *)a, *y = *(struct rank *const *)b;
	const struct ranking_config *config = ctx;
	int order = compare_by(config->sort, x, y);

	return (config->reversed ? -order : order) ?: compare_by(SORT_ID, x, y);
}

static void add_to_total(struct rank *total, const struct rank *rank)
{
	total->runs += rank->runs;
	total->cpu += rank->cpu;
	total->skipped += rank->skipped;
	for (int i = 0; i < TREND_LEN; i++)
		total->trend[i] += rank->trend[i];
}

void ranking__arrange(struct ranking *ranking)
{
	__cleanup(memory_sum__exit) struct memory_sum memory = {};

	ranking->shown.nr = ranking->nr_running = 0;
	ranking->shows_tracing = false;
	ranking->total = (struct rank){ .counted = true };
	vec__for_each(&ranking->all, rank) {
		if (!is_shown(&ranking->config, rank))
			continue;
		*vec__push(&ranking->shown) = rank;
		add_to_total(&ranking->total, rank);
		memory_sum__add(&memory, rank->subject);
		ranking->shows_tracing |= rank->subject->tracing;
		ranking->nr_running += rank->runs > 0;
	}
	ranking->total.memory = memory.progs + memory.maps;
	if (ranking->shown.nr > 1)
		qsort_r(ranking->shown.items, ranking->shown.nr, sizeof(struct rank *),
			compare_ranks, &ranking->config);
}

void ranking__exit(struct ranking *ranking)
{
	vec__exit_all(&ranking->all, rank__exit);
	vec__free(&ranking->shown);
}
