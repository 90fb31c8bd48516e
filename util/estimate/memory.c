// SPDX-License-Identifier: GPL-2.0-only
#include "estimate/memory.h"

#define PAGE_BITS      12
#define HUGE_PAGE_BITS 21

/* x86 maps all memory here, with huge pages. Slabs are in it, and large maps are not. */
#define X86_DIRECT_MAP	   0xffff888000000000ULL
#define X86_DIRECT_MAP_END 0xffffc88000000000ULL

#define GRANULE_SHIFT	  2
#define GRANULES_PER_LINE (1U << (LINE_SHIFT - GRANULE_SHIFT))
#define STORE_LINES_BITS  12

#define STORE_TIME (CYCLE / 2)

/* A load that needs more than one store has given waits for the cache, and then so long. */
#define REPLAY_TIME (8 * CYCLE)

/* A prefetcher brings in the lines of a rising sequence at this distance. */
#define STREAM_TIME (8 * CYCLE)

void memory__init(struct memory *memory, struct chip *chip)
{
	*memory = (struct memory){
		.chip = chip,
		.cpu = chip->nr_cpus++,
		.stores = xcalloc(GRANULES_PER_LINE << STORE_LINES_BITS, sizeof(struct store)),
	};
	cache__init(&memory->l1, chip__lines(chip, HW_L1_KIB));
	cache__init(&memory->l1_code, chip__lines(chip, HW_L1_KIB));
	cache__init(&memory->l2, chip__lines(chip, HW_L2_KIB));
	cache__init(&memory->tlb1, TLB1_PAGES);
	cache__init(&memory->tlb2, TLB2_PAGES);
}

void memory__exit(struct memory *memory)
{
	cache__exit(&memory->l1);
	cache__exit(&memory->l1_code);
	cache__exit(&memory->l2);
	cache__exit(&memory->tlb1);
	cache__exit(&memory->tlb2);
	free(take_ptr(memory->stores));
}

static u64 translate(struct memory *memory, u64 address, u64 start)
{
	bool is_huge = memory->chip->arch == ARCH_X86_64 && address >= X86_DIRECT_MAP &&
		       address < X86_DIRECT_MAP_END;
	u64 page = address >> (is_huge ? HUGE_PAGE_BITS : PAGE_BITS);
	struct cache_entry *entry = cache__find(&memory->tlb1, page);

	if (entry)
		return MAX(start, entry->value);
	start += TLB2_CYCLES * CYCLE;
	if (!cache__touch(&memory->tlb2, page))
		start += memory->chip->time[HW_PAGE_WALK];
	cache__add(&memory->tlb1, page)->value = start;
	return start;
}

/* Returns the level that has a line which the first does not. All levels have it afterwards. */
static enum parameter find_level(struct memory *memory, u64 line)
{
	if (cache__touch(&memory->l2, line))
		return HW_L2;
	return cache__touch(&memory->chip->l3, line) ? HW_L3 : HW_MEMORY;
}

static const struct line_fill *find_fill(const struct memory *memory, u64 line)
{
	for (int i = 0; i < OPEN_MISSES; i++) {
		if (memory->fills[i].line == line)
			return &memory->fills[i];
	}
	return NULL;
}

static u64 fill(struct memory *memory, u64 line, u64 start)
{
	const u64 *time = memory->chip->time;
	const struct line_fill *before = find_fill(memory, line - 1);
	struct line_fill *slot = &memory->fills[memory->nr_fills++ % OPEN_MISSES];
	bool has_room = !cache__is_full(&memory->chip->l3);
	enum parameter level = find_level(memory, line);
	u64 arrival = MAX(start, slot->arrival) + time[level];

	if (before)
		arrival = MIN(arrival, MAX(before->arrival + STREAM_TIME, start + time[HW_L2]));
	memory->misses += level == HW_MEMORY;
	memory->cold_misses += level == HW_MEMORY && has_room;
	*slot = (struct line_fill){ line, arrival };
	cache__add(&memory->l1, line)->value = arrival;
	return arrival;
}

/* Takes the line from the CPU that has written it. */
static u64 transfer(struct memory *memory, u64 line, u64 start)
{
	struct cache_entry *entry = cache__find(&memory->l1, line) ?: cache__add(&memory->l1, line);

	memory->transfers++;
	cache__touch(&memory->l2, line);
	return entry->value = start + memory->chip->time[HW_TRANSFER];
}

/* Returns when the line is in the first level, which may be long ago. */
static u64 get_line(struct memory *memory, u64 line, const struct access *access, u64 start)
{
	struct chip *chip = memory->chip;
	enum transfer kind = NO_TRANSFER;
	const struct cache_entry *entry;

	if (chip->nr_cpus > 1)
		kind = directory__access(&chip->directory, line, access, memory->cpu);
	memory->false_transfers += kind == FALSE_SHARING;
	if (kind != NO_TRANSFER)
		return transfer(memory, line, start);
	entry = cache__find(&memory->l1, line);
	return entry ? entry->value : fill(memory, line, start);
}

static u64 get_lines(struct memory *memory, const struct access *access, u64 start)
{
	u64 first = access->address >> LINE_SHIFT;
	u64 last = (access->address + access->size - 1) >> LINE_SHIFT;
	u64 arrival = get_line(memory, first, access, start);

	if (last != first) {
		u64 second = get_line(memory, last, access, start);

		arrival = MAX(arrival, second);
	}
	return arrival;
}

static struct store *last_store(const struct memory *memory, u64 address)
{
	u64 line = (address >> LINE_SHIFT) * 0x9e3779b97f4a7c15ULL >> (64 - STORE_LINES_BITS);

	return &memory->stores[line * GRANULES_PER_LINE +
			       (address >> GRANULE_SHIFT) % GRANULES_PER_LINE];
}

/* The youngest store that has some of the bytes and is still in the buffer at @start, or NULL. */
static const struct store *find_store(const struct memory *memory, const struct access *load,
				      u64 start)
{
	u64 end = load->address + load->size;
	const struct store *found = NULL;

	for (u64 at = load->address; at < end; at += 1 << GRANULE_SHIFT) {
		const struct store *store = last_store(memory, at);

		if (store->written > (found ? found->written : start) && store->address < end &&
		    load->address < store->address + store->size)
			found = store;
	}
	return found;
}

u64 memory__load(struct memory *memory, const struct access *access, u64 start)
{
	const u64 *time = memory->chip->time;
	u64 translated = translate(memory, access->address, start);
	u64 arrival = get_lines(memory, access, translated);
	const struct store *store = find_store(memory, access, translated);

	if (!store)
		return MAX(arrival, translated + time[HW_L1]);
	if (store->address > access->address ||
	    store->address + store->size < access->address + access->size)
		return store->written + REPLAY_TIME + time[HW_L1];
	return MAX(store->ready, translated + MIN(time[HW_STACK_FORWARDING], time[HW_L1]));
}

void memory__store(struct memory *memory, const struct access *access, u64 start, u64 ready,
		   u64 retired)
{
	u64 arrival = get_lines(memory, access, translate(memory, access->address, start));
	u64 written = MAX(memory__is_written(memory) + STORE_TIME,
			  MAX(arrival, retired + memory->chip->time[HW_L1]));

	memory->written[memory->nr_stores++ % STORE_BUFFER] = written;
	for (u32 at = 0; at < access->size; at += 1 << GRANULE_SHIFT)
		*last_store(memory, access->address + at) =
			(struct store){ access->address, access->size, ready, written };
}

u64 memory__fetch(struct memory *memory, u64 start, u64 end)
{
	u64 wait = 0;

	for (u64 line = start >> LINE_SHIFT; line <= (end - 1) >> LINE_SHIFT; line++) {
		u64 previous = take(memory->code_line, line), time;

		if (line == previous || cache__touch(&memory->l1_code, line))
			continue;
		time = memory->chip->time[find_level(memory, line)];
		wait += line == previous + 1 ? MIN(time, STREAM_TIME) : time;
	}
	return wait;
}
