// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the new place of each old line. Lines with the same text are paired in several passes that
 * ask for less and less in common, so that one "return 0;" is not taken for another.
 */
#include <ctype.h>

#include "base/hash.h"
#include "base/text.h"
#include "profile/diff.h"

#define NONE HASHMAP_NONE

enum {
	FUNC = 1,
	ABOVE = 2,
	BELOW = 4
};

struct entry {
	const struct frame *frame;
	u64 text, func; /* hashes */
	u32 partner;	/* a position on the other side */
	u32 next;	/* the next one that has the same key in this pass */
};

typedef VEC(struct entry) side_t;

/* Indenting a line does not change it. */
static u64 hash_code(const char *raw)
{
	__free char *as_saved = text__utf8(raw);
	u64 hash = HASH_START;

	for (const char *text = as_saved; *text; text++)
		hash = isspace((u8)*text) ? hash : hash__add(hash, text, 1);
	return hash;
}

static int by_function(const void *left, const void *right)
{
	const struct frame *a = ((const struct entry *)left)->frame;
	const struct frame *b = ((const struct entry *)right)->frame;

	return first_of(strcmp(a->func, b->func), strcmp(basename(a->file), basename(b->file)),
			compare(a->line, b->line), compare(a, b));
}

static void side__init(side_t *side, const struct frames *frames)
{
	vec__for_each(&frames->all, frame) {
		if (frame->kind == FRAME_LINE)
			*vec__push(side) = (struct entry){ frame, hash_code(frame->name),
							   hash__text(frame->func), NONE, NONE };
	}
	vec__sort(side, by_function);
}

/* The entry at @at, if it is in the function @func. */
static struct entry *entry_at(const side_t *side, size_t at, u64 func)
{
	return at < side->nr && side->items[at].func == func ? &side->items[at] : NULL;
}

static u64 key_of(const side_t *side, size_t at, int parts)
{
	const struct entry *entry = &side->items[at];
	const struct entry *above = parts & ABOVE ? entry_at(side, at - 1, entry->func) : NULL;
	const struct entry *below = parts & BELOW ? entry_at(side, at + 1, entry->func) : NULL;
	u64 key[] = { entry->text,
		      parts & FUNC ? entry->func : hash__text(basename(entry->frame->file)),
		      above ? above->text : 0, below ? below->text : 0 };

	return hash__add(HASH_START, key, sizeof(key));
}

static void pair(side_t *old, u32 old_at, side_t *new, u32 new_at)
{
	old->items[old_at].partner = new_at;
	new->items[new_at].partner = old_at;
}

/* Lines with the same key are paired in their order. */
static void pair_by_key(side_t *old, side_t *new, int parts)
{
	__cleanup(hashmap__exit) struct hashmap queues = {};
	__free u32 *heads = xcalloc(old->nr + 1, sizeof(*heads));

	for (u32 i = old->nr; i--;) {
		u64 key = key_of(old, i, parts);
		u32 queue = hashmap__find(&queues, key);

		if (old->items[i].partner != NONE)
			continue;
		old->items[i].next = queue == NONE ? NONE : heads[queue];
		heads[queue == NONE ? hashmap__add(&queues, key, i) : queue] = i;
	}
	for (u32 i = 0; i < new->nr; i++) {
		u32 queue = hashmap__find(&queues, key_of(new, i, parts));

		if (new->items[i].partner != NONE || queue == NONE || heads[queue] == NONE)
			continue;
		pair(old, heads[queue], new, i);
		heads[queue] = old->items[heads[queue]].next;
	}
}

/* How many lines without a partner follow the one at @at, in the direction @step. */
static u32 gap_after(const side_t *side, size_t at, int step)
{
	const struct entry *entry;
	u32 len = 0;

	while ((entry = entry_at(side, at + (long)step * (len + 1), side->items[at].func)) &&
	       entry->partner == NONE)
		len++;
	return len;
}

/* Where as many lines have gone as have come, beside the same line, they have been edited. */
static void pair_edited(side_t *old, side_t *new, int step)
{
	for (u32 i = 0; i < new->nr; i++) {
		u32 anchor = new->items[i].partner;
		u32 len = anchor == NONE ? 0 : gap_after(new, i, step);

		if (!len || len != gap_after(old, anchor, step))
			continue;
		for (; len; len--)
			pair(old, anchor + step * len, new, i + step * len);
	}
}

/* A function may have no line that is unchanged. */
static void pair_rewritten(side_t *old, side_t *new)
{
	for (u32 i = 0; i < new->nr; i++) {
		const struct entry *first = &new->items[i];
		size_t at = vec__bisect(old, it, strcmp(it->frame->func, first->frame->func) < 0);

		if (first->partner == NONE && !entry_at(new, i - 1UL, first->func) &&
		    entry_at(old, at, first->func) && old->items[at].partner == NONE &&
		    gap_after(new, i, 1) == gap_after(old, at, 1))
			pair(old, at, new, i);
	}
}

void line_match__init(struct line_match *match, const struct frames *old_frames,
		      const struct frames *new_frames, bool complete)
{
	static const int passes[] = { FUNC | ABOVE | BELOW, FUNC | ABOVE, FUNC | BELOW, FUNC };
	side_t old = {}, new = {};

	side__init(&old, old_frames);
	side__init(&new, new_frames);
	for (size_t i = 0; i < ARRAY_SIZE(passes); i++)
		pair_by_key(&old, &new, passes[i]);
	if (complete) {
		pair_edited(&old, &new, 1);
		pair_edited(&old, &new, -1);
		pair_rewritten(&old, &new);
		pair_edited(&old, &new, 1);
	}
	/* The function may have been renamed, or the line moved to another. */
	pair_by_key(&old, &new, 0);

	match->partner = xcalloc(old_frames->all.nr + 1, sizeof(*match->partner));
	match->known = xcalloc(new_frames->all.nr + 1, sizeof(*match->known));
	memset(match->partner, 0xff, old_frames->all.nr * sizeof(*match->partner));
	vec__for_each(&new, entry) {
		u32 frame = entry->frame - new_frames->all.items;
		const struct entry *was;

		if (entry->partner == NONE)
			continue;
		was = &old.items[entry->partner];
		match->partner[was->frame - old_frames->all.items] = frame;
		match->known[frame] = was->text == entry->text;
	}
	vec__free(&old);
	vec__free(&new);
}

void line_match__exit(struct line_match *match)
{
	free(take_ptr(match->partner));
	free(take_ptr(match->known));
}
