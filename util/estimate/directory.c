// SPDX-License-Identifier: GPL-2.0-only
#include "estimate/directory.h"

#define LINE_BYTES (1U << LINE_SHIFT)

/*
 * A few flows may meet in a bucket by chance, and more of them have their entries side by side. A line
 * is everybody's if it moves in at least these shares of the runs.
 */
#define COMMON_IF_TRUE	0.02
#define COMMON_IF_FALSE 0.5

struct written_line {
	u64 holders, writers; /* a bit for each CPU */
	u64 written, common;  /* a bit for each byte; a common one has had two users */
	u64 transfers;
	u8 users[LINE_BYTES]; /* the last CPU, plus 1 */
};

static void mark_bytes(struct written_line *state, u64 line, const struct access *access, u32 cpu)
{
	u64 start = line << LINE_SHIFT;
	u64 end = MIN(access->address + access->size - start, LINE_BYTES);

	for (u64 at = MAX(access->address, start) - start; at < end; at++) {
		u8 user = take(state->users[at], cpu + 1);

		state->common |= (u64)(user && user != cpu + 1) << at;
		state->written |= (u64)access->is_store << at;
	}
}

static bool is_truly_shared(const struct written_line *state)
{
	return state->written & state->common;
}

enum transfer directory__access(struct directory *directory, u64 line, const struct access *access,
				u32 cpu)
{
	struct written_line *state = hashmap__item(&directory->by_line, &directory->lines, line);
	u64 own = 1ULL << cpu;
	bool had_it = !state || state->holders & own;

	if (!state && !access->is_store)
		return NO_TRANSFER;
	if (!state)
		state = hashmap__push(&directory->by_line, &directory->lines, line);
	directory->shared_accesses += state->transfers > 1;
	mark_bytes(state, line, access, cpu);
	state->holders |= own;
	if (access->is_store) {
		state->holders = own;
		state->writers |= own;
	}
	if (had_it)
		return NO_TRANSFER;
	state->transfers++;
	return is_truly_shared(state) ? TRUE_SHARING : FALSE_SHARING;
}

u64 directory__contention(const struct directory *directory, u64 runs)
{
	u64 sum = 0;

	vec__for_each(&directory->lines, state) {
		double share = is_truly_shared(state) ? COMMON_IF_TRUE : COMMON_IF_FALSE;

		if (__builtin_popcountll(state->writers) > 1 &&
		    (double)state->transfers >= share * (double)runs)
			sum += state->transfers;
	}
	return sum;
}

void directory__exit(struct directory *directory)
{
	hashmap__exit(&directory->by_line);
	vec__free(&directory->lines);
}
