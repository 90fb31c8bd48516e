// SPDX-License-Identifier: GPL-2.0-only
#include "trace/tracker/footprint.h"

#define LINE_BYTES 64

/* A run's frames and those of its helpers lie within so many bytes below its first. */
#define STACK_DEPTH 4096

/* A run that fills the table has some of its lines counted again. */
#define PROBES_MAX 32

static bool is_on_stack(const struct footprint *footprint, u64 address)
{
	return footprint->stack + LINE_BYTES - address < STACK_DEPTH;
}

/* Returns whether the run had not touched @line before. The slots of other runs are free. */
static bool touch(struct touched_lines *lines, u64 run, u64 line)
{
	u64 first = line * 0x9e3779b97f4a7c15ULL >> 40;

	for (u64 at = first; at < first + PROBES_MAX; at++) {
		struct touched_line *slot = &lines->slots[at % FOOTPRINT_SLOTS];

		if (slot->run != run) {
			*slot = (struct touched_line){ line, run };
			return true;
		}
		if (slot->line == line)
			return false;
	}
	return true;
}

u64 footprint__add(struct footprint *footprint, struct touched_lines *lines,
		   const struct step *step, struct costs *costs)
{
	u64 sum = 0;

	for (size_t i = 0; i < step->nr_accesses; i++) {
		const struct access *access = &step->accesses[i];

		if (!footprint->number)
			*footprint = (struct footprint){ ++lines->nr_runs, access->address };
		if (access->insn >= step->nr_insns || is_on_stack(footprint, access->address) ||
		    !touch(lines, footprint->number, access->address / LINE_BYTES))
			continue;
		costs[access->insn].of[EMULATED_CACHE_LINES]++;
		sum++;
	}
	return sum;
}
