// SPDX-License-Identifier: GPL-2.0-only
#include "profile/rows.h"

#include <math.h>

#include "base/log.h"
#include "base/text.h"

#define KIND(name) (1U << FRAME_##name)
#define FUNCTIONS  (KIND(FUNC) | KIND(INLINED) | KIND(HELPER) | KIND(KERNEL))

const char *const profile_keys[NR_PROFILE_KEYS] = { "line", "function", "helper",
						    "map",  "prog",	"cgroup" };

static const struct key_rule {
	u32 kinds;	/* the frames that are rows */
	bool innermost; /* only the innermost of them is charged, so that the rows add up */
	u32 not_self;	/* with one of these further in, the cost is not the row's own */
} key_rules[NR_PROFILE_KEYS] = {
	/* Code without a line is charged to its function, or else to its program. */
	[BY_LINE] = { KIND(LINE) | KIND(FUNC) | KIND(INLINED) | KIND(PROG), true, FUNCTIONS },
	[BY_FUNCTION] = { FUNCTIONS, false, FUNCTIONS },
	[BY_HELPER] = { KIND(HELPER), false, KIND(FUNC) },
	[BY_MAP] = { KIND(MAP), false, KIND(FUNC) },
	[BY_PROG] = { KIND(PROG), true, KIND(HELPER) | KIND(KERNEL) },
	[BY_CGROUP] = { KIND(CGROUP), true, 0 },
};

int profile_key__parse(const char *name, enum profile_key *key)
{
	for (*key = 0; *key < NR_PROFILE_KEYS; ++*key) {
		if (streq(name, profile_keys[*key]))
			return 0;
	}
	return pr_err(-EINVAL, "--by does not know '%s'" HINT "it takes " PROFILE_KEYS, name);
}

/*
 * The sampler draws its period at random, so any two samples fall independently even in a regular
 * loop, and the variance of a sum is at most that of a Poisson count.
 */
double variance__error(double variance)
{
	return 1.96 * sqrt(variance);
}

/*
 * Few samples understate their own variance, and none would claim to be exact. So every figure gets
 * that of two more samples, as in the interval of Agresti and Coull.
 */
static double least_variance(const struct profile *profile)
{
	double sample = profile__total(profile) / (double)MAX(profile->samples, 1);

	return 2 * sample * sample;
}

double profile__variance(const struct profile *profile)
{
	double scale = profile__scale(profile), sum = 0;

	vec__for_each(&profile->stacks.nodes, node)
		sum += node->variance;
	return sum * scale * scale + least_variance(profile);
}

struct summer {
	const struct profiles *profiles;
	const struct key_rule *rule;
	profile_rows_t *rows;
	struct frames identities; /* one for each row */
	struct hashmap by_frame;
};

/* A line is one row in whichever function it is, and a function whether it is inlined or not. */
static struct frame identity_of(struct frame frame)
{
	frame.func = NULL;
	if (frame.kind == FRAME_LINE)
		return frame;
	if (frame.kind == FRAME_INLINED)
		frame.kind = FRAME_FUNC;
	if (frame.kind == FRAME_HELPER)
		frame.kind = FRAME_KERNEL;
	return (struct frame){ .kind = frame.kind, .name = frame.name };
}

static u32 row_of(struct summer *summer, u32 id)
{
	const struct frame *frame = profiles__frame(summer->profiles, id);
	u32 at = hashmap__find(&summer->by_frame, id);

	if (at != HASHMAP_NONE)
		return at;
	at = frames__intern(&summer->identities, identity_of(*frame));
	if (at == summer->rows->nr)
		vec__push(summer->rows)->frame = frame;
	return hashmap__add(&summer->by_frame, id, at);
}

static struct row_cost *cost_of(struct summer *summer, u32 row, bool old)
{
	return old ? &summer->rows->items[row].old : &summer->rows->items[row].cost;
}

static bool is_among(u32 row, const u32 *rows, size_t nr)
{
	while (nr && rows[nr - 1] != row)
		nr--;
	return nr;
}

static void charge(struct summer *summer, const struct stacks *stacks,
		   const struct stack_node *leaf, double scale, bool old)
{
	double value = (double)leaf->self * scale;
	u32 charged[PROFILE_MAX_DEPTH], inner_kinds = 0;
	size_t nr = 0;

	for (const struct stack_node *node = leaf; nr < ARRAY_SIZE(charged);
	     node = &stacks->nodes.items[node->parent]) {
		u32 kind = 1U << profiles__frame(summer->profiles, node->frame)->kind;
		u32 row = kind & summer->rule->kinds ? row_of(summer, node->frame) : HASHMAP_NONE;

		if (row != HASHMAP_NONE && !is_among(row, charged, nr)) {
			struct row_cost *cost = cost_of(summer, row, old);

			charged[nr++] = row;
			cost->total += value;
			cost->self += inner_kinds & summer->rule->not_self ? 0 : value;
			if (!summer->profiles->exact)
				cost->variance += leaf->variance * scale * scale;
		}
		inner_kinds |= kind;
		if (node->parent == STACK_NONE || (nr && summer->rule->innermost))
			break;
	}
}

static void sum_up(struct summer *summer, const struct profile *profile, enum profile_key key,
		   bool old)
{
	const struct stacks *stacks = key == BY_CGROUP ? &profile->cgroups : &profile->stacks;
	double scale = profile__scale(profile);

	vec__for_each(&stacks->nodes, node) {
		u32 kind = 1U << profiles__frame(summer->profiles, node->frame)->kind;

		if (node->self)
			charge(summer, stacks, node, scale, old);
		if (summer->profiles->exact && key != BY_LINE && kind & summer->rule->kinds)
			cost_of(summer, row_of(summer, node->frame), old)->calls +=
				(double)node->calls * scale;
	}
}

static void add_least_variance(profile_rows_t *rows, const struct profile *profile,
			       const struct profile *old)
{
	double of_new = least_variance(profile), of_old = old ? least_variance(old) : 0;

	vec__for_each(rows, row) {
		row->cost.variance += of_new;
		row->old.variance += of_old;
	}
}

/* Rounded, so that the order of additions makes no change and breaks no tie. */
static double weight(const struct profile_row *row)
{
	return round(fabs(row->cost.total - row->old.total) * 1e6);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return first_of(compare(weight(b), weight(a)), strcmp(a->frame->file, b->frame->file),
			compare(a->frame->line, b->frame->line),
			strcmp(a->frame->name, b->frame->name));
}

void profile_rows__init(profile_rows_t *rows, const struct profiles *profiles,
			const struct profile *profile, const struct profile *old,
			enum profile_key key)
{
	struct summer summer = { profiles, &key_rules[key], .rows = rows };

	*rows = (profile_rows_t){};
	sum_up(&summer, profile, key, false);
	if (old)
		sum_up(&summer, old, key, true);
	if (!profiles->exact)
		add_least_variance(rows, profile, old);
	vec__sort(rows, heaviest_first);
	while (rows->nr && !weight(&rows->items[rows->nr - 1]))
		rows->nr--;
	frames__exit(&summer.identities);
	hashmap__exit(&summer.by_frame);
}

char *profile_row__describe(const struct profile_row *row, enum profile_key key)
{
	const struct frame *frame = row->frame;
	__free char *label = frame__label(frame);

	if (frame->kind == FRAME_LINE)
		return xasprintf("%s%s  %s", label, frame->gone ? " (removed)" : "", frame->name);
	if (key == BY_LINE && frame->kind != FRAME_PROG)
		return xasprintf("%s (no line)", label);
	if (key == BY_FUNCTION && (frame->kind == FRAME_HELPER || frame->kind == FRAME_KERNEL))
		return xasprintf("%s [kernel]", label);
	return take_ptr(label);
}
