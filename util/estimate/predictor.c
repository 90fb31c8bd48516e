// SPDX-License-Identifier: GPL-2.0-only
#include "estimate/predictor.h"

#define BRANCHES	 8192
#define HISTORY_COUNTERS 2048
#define TARGETS		 2048
#define TARGET_HISTORY	 0xffULL

/* A counter runs from 0 to COUNTER_MAX, and its upper half says "taken". */
#define COUNTER_MAX  7
#define WEAKLY_TAKEN 4

static const u64 history_masks[NR_HISTORIES] = { 0, (1ULL << 8) - 1, (1ULL << 24) - 1, ~0ULL };

void predictor__init(struct predictor *predictor)
{
	predictor->history = 0;
	for (int i = 0; i < NR_HISTORIES; i++)
		cache__init(&predictor->counters[i], i ? HISTORY_COUNTERS : BRANCHES);
	cache__init(&predictor->targets, TARGETS);
}

void predictor__exit(struct predictor *predictor)
{
	for (int i = 0; i < NR_HISTORIES; i++)
		cache__exit(&predictor->counters[i]);
	cache__exit(&predictor->targets);
}

static u64 key_of(u64 branch, u64 history)
{
	history *= 0xbf58476d1ce4e5b9ULL;
	return branch ^ history ^ history >> 29;
}

static bool says_taken(const struct cache_entry *counter)
{
	return counter && counter->value >= WEAKLY_TAKEN;
}

static bool is_weak(const struct cache_entry *counter)
{
	return counter->value == WEAKLY_TAKEN || counter->value == WEAKLY_TAKEN - 1;
}

static void train(struct cache_entry *counter, bool taken)
{
	if (taken && counter->value < COUNTER_MAX)
		counter->value++;
	if (!taken && counter->value > 0)
		counter->value--;
}

bool predictor__direction(struct predictor *predictor, u64 branch, bool taken)
{
	struct cache_entry *found[NR_HISTORIES];
	u64 keys[NR_HISTORIES];
	bool predicted = false;
	int length = 0;

	/* A counter for a history is made only where that for the next shorter one exists. */
	for (; length < NR_HISTORIES; length++) {
		keys[length] = key_of(branch, predictor->history & history_masks[length]);
		found[length] = cache__find(&predictor->counters[length], keys[length]);
		if (!found[length])
			break;
		if (!length || !is_weak(found[length]))
			predicted = says_taken(found[length]);
		train(found[length], taken);
	}
	if (length < NR_HISTORIES && (predicted != taken || !length))
		cache__add(&predictor->counters[length], keys[length])->value =
			taken ? WEAKLY_TAKEN : WEAKLY_TAKEN - 1;
	predictor->history = predictor->history << 1 | taken;
	return predicted == taken;
}

bool predictor__target(struct predictor *predictor, u64 branch, u64 target)
{
	u64 key = key_of(branch, predictor->history & TARGET_HISTORY);
	struct cache_entry *entry = cache__find(&predictor->targets, key);

	if (!entry)
		entry = cache__add(&predictor->targets, key);
	return take(entry->value, target) == target;
}
