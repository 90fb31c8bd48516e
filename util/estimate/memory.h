/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's way to memory: its store buffer, TLB and own caches. All times are in units of CYCLE. */
#ifndef ESTIMATE_MEMORY_H
#define ESTIMATE_MEMORY_H

#include "estimate/chip.h"

#define TLB1_PAGES  64
#define TLB2_PAGES  2048
#define TLB2_CYCLES 7

#define STORE_BUFFER 64
#define OPEN_MISSES  16

/* The last store to four aligned bytes. */
struct store {
	u64 address;
	u32 size;
	u64 ready;   /* from then on, loads can take its data */
	u64 written; /* then it has left the store buffer */
};

struct memory {
	struct chip *chip;
	u32 cpu;	       /* its place on the chip */
	struct cache l1, tlb1; /* an entry's value is the time at which it arrives */
	struct cache l1_code, l2, tlb2;
	u64 misses;	 /* loads and stores that have reached memory */
	u64 cold_misses; /* those of them that have found room in the last level of cache */
	u64 transfers, false_transfers;

	struct store *stores;
	u64 written[STORE_BUFFER]; /* of the last stores, in a ring */
	u64 nr_stores;

	struct line_fill {
		u64 line, arrival;
	} fills[OPEN_MISSES]; /* the last misses of the first level, in a ring */
	u64 nr_fills;
	u64 code_line; /* the last one that was fetched */
};

void memory__init(struct memory *memory, struct chip *chip);
void memory__exit(struct memory *memory);

/* Returns when a load has its data, if its address is known at @start. */
u64 memory__load(struct memory *memory, const struct access *access, u64 start);

/* The address is known at @start and loads get the data from @ready on. The store may be written from @retired on. */
void memory__store(struct memory *memory, const struct access *access, u64 start, u64 ready,
		   u64 retired);

/* When the store buffer has room for one more. */
static inline u64 memory__has_room(const struct memory *memory)
{
	return memory->written[memory->nr_stores % STORE_BUFFER];
}

/* When it is empty. */
static inline u64 memory__is_written(const struct memory *memory)
{
	return memory->written[(memory->nr_stores - 1) % STORE_BUFFER];
}

/* Returns for how long the CPU waits for the code from @start to before @end. */
u64 memory__fetch(struct memory *memory, u64 start, u64 end);

#endif
