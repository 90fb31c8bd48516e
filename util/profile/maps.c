// SPDX-License-Identifier: GPL-2.0-only
#include "profile/maps.h"

#include "profile/print.h"

#define LEAST_TRANSFERS 0.05

static struct map_row *find_row(const map_rows_t *rows, const char *name)
{
	return vec__find(rows, row, streq(row->name, name));
}

/* The map that the cost of @node is in, or NULL. What a helper calls back is not in its map. */
static const char *map_of(const struct profiles *profiles, const struct stacks *stacks,
			  const struct stack_node *node)
{
	for (;; node = &stacks->nodes.items[node->parent]) {
		const struct frame *frame = profiles__frame(profiles, node->frame);

		if (frame->kind == FRAME_MAP)
			return frame->name;
		if (frame->kind == FRAME_FUNC || node->parent == STACK_NONE)
			return NULL;
	}
}

static bool is_in_lru(const struct profiles *profiles, const struct stacks *stacks,
		      const struct stack_node *node)
{
	for (; node->parent != STACK_NONE; node = &stacks->nodes.items[node->parent]) {
		const struct frame *frame = profiles__frame(profiles, node->frame);

		if (frame->kind == FRAME_KERNEL && strstr(frame->name, "bpf_lru_"))
			return true;
	}
	return false;
}

static int most_misses_first(const void *left, const void *right)
{
	const struct map_row *a = left, *b = right;

	return first_of(
		compare(b->costs.of[EMULATED_CACHE_TRANSFERS],
			a->costs.of[EMULATED_CACHE_TRANSFERS]),
		compare(b->costs.of[EMULATED_CACHE_MISSES], a->costs.of[EMULATED_CACHE_MISSES]),
		compare(b->costs.of[EMULATED_CACHE_LINES], a->costs.of[EMULATED_CACHE_LINES]),
		strcmp(a->name, b->name));
}

void map_rows__init(map_rows_t *rows, const struct profiles *profiles,
		    const struct profile *profile)
{
	int positions[NR_EMULATED_EVENTS];

	*rows = (map_rows_t){};
	for (int event = 0; event < NR_EMULATED_EVENTS; event++)
		positions[event] = profiles__find_event(profiles, emulated_events[event].name);
	if (positions[EMULATED_CACHE_LINES] < 0)
		return;

	vec__for_each(&profile->stacks.nodes, node) {
		const char *name = map_of(profiles, &profile->stacks, node);
		struct map_row *row = name ? find_row(rows, name) : NULL;

		if (name && !row) {
			row = vec__push(rows);
			row->name = name;
			row->size = map_usages__find(&profile->maps, name);
		}
		if (row && positions[EMULATED_CACHE_TRANSFERS] >= 0 &&
		    node->values[positions[EMULATED_CACHE_TRANSFERS]])
			row->in_lru |= is_in_lru(profiles, &profile->stacks, node);
		for (int event = 0; row && event < NR_EMULATED_EVENTS; event++) {
			if (positions[event] >= 0)
				row->costs.of[event] += node->values[positions[event]];
		}
	}
	vec__sort(rows, most_misses_first);
}

static double per_run(const struct map_row *row, const struct profile *profile,
		      enum emulated_event event)
{
	return (double)row->costs.of[event] * profile__scale(profile);
}

static char *describe_fill(const struct map_usage *size)
{
	char entries[NUMBER_MAX], most[NUMBER_MAX];

	if (!size || !size->counted)
		return xstrdup("");
	return xasprintf("%s of %s", text__number(entries, (double)size->entries, 0, true),
			 text__number(most, (double)size->max_entries, 0, true));
}

static void print_sharing(FILE *out, const struct map_row *row, const struct profile *profile)
{
	double all = per_run(row, profile, EMULATED_CACHE_TRANSFERS);
	double apart = per_run(row, profile, EMULATED_FALSE_SHARING);

	if (all - apart >= LEAST_TRANSFERS) {
		print_untrusted(out, "\n  True sharing in ", row->name, "");
		fprintf(out,
			": %.2f transfers a run are of lines in which CPUs write the same bytes.\n  %s\n",
			all - apart,
			row->in_lru ?
				"They include the lists of its LRU; BPF_F_NO_COMMON_LRU gives each CPU its own." :
				"A per-CPU map avoids them.");
	}
	if (apart >= LEAST_TRANSFERS) {
		print_untrusted(out, "\n  False sharing in ", row->name, "");
		fprintf(out,
			": %.2f transfers a run are of lines in which each CPU has its own bytes.\n"
			"  Padding to 64 bytes avoids them, as does a per-CPU map.\n",
			apart);
	}
	if (all < LEAST_TRANSFERS || !row->size || !row->size->shared.nr)
		return;
	fputs("  In those lines, the runs use", out);
	vec__for_each(&row->size->shared, member)
		print_untrusted(out, member == row->size->shared.items ? " " : ", ", *member, "");
	fputs(".\n", out);
}

void map_rows__print(FILE *out, const map_rows_t *rows, const struct profile *profile)
{
	char buf[NUMBER_MAX];

	if (rows->nr)
		fprintf(out, "\n%14s %11s %15s %24s  map\n", "misses (est.)", "cache lines",
			"bytes", "entries");
	vec__for_each(rows, row) {
		__free char *fill = describe_fill(row->size);

		fprintf(out, "%14s",
			profile__number(buf, per_run(row, profile, EMULATED_CACHE_MISSES)));
		fprintf(out, " %11s",
			profile__number(buf, per_run(row, profile, EMULATED_CACHE_LINES)));
		fprintf(out, " %15s %24s",
			row->size ? text__number(buf, (double)row->size->bytes, 0, true) : "",
			fill);
		print_untrusted(out, "  ", row->name, "\n");
	}
	vec__for_each(rows, row)
		print_sharing(out, row, profile);
}

void map_rows__add_to_json(const map_rows_t *rows, const struct profile *profile, const char *name,
			   json_t *json)
{
	const struct map_row *row = find_row(rows, name);

	if (!row)
		return;
	json__set_figure(json, "cache-misses", per_run(row, profile, EMULATED_CACHE_MISSES));
	json__set_figure(json, "cache-lines", per_run(row, profile, EMULATED_CACHE_LINES));
	if (row->costs.of[EMULATED_CACHE_TRANSFERS]) {
		json__set_figure(json, "cache-transfers",
				 per_run(row, profile, EMULATED_CACHE_TRANSFERS));
		json__set_figure(json, "false-sharing",
				 per_run(row, profile, EMULATED_FALSE_SHARING));
	}
	if (row->size)
		json_object_update_new(json, map_usage__to_json(row->size));
}
