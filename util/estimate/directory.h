/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which CPUs have each line that was written. A store takes the line from all others, and their next
 * access has to fetch it again: that is a transfer. Caches have no size here, so the count is exact.
 */
#ifndef ESTIMATE_DIRECTORY_H
#define ESTIMATE_DIRECTORY_H

#include "base/hashmap.h"
#include "base/vec.h"
#include "model/block.h"

#define LINE_SHIFT 6

enum transfer {
	NO_TRANSFER,
	TRUE_SHARING,
	FALSE_SHARING, /* no byte that is written has been used by two CPUs */
};

/* A zeroed directory is empty. */
struct directory {
	struct hashmap by_line;
	VEC(struct written_line) lines;
	u64 shared_accesses; /* of lines that had moved more than once before */
};

/* For the part of @access that is in @line. @cpu is below 64. */
enum transfer directory__access(struct directory *directory, u64 line, const struct access *access,
				u32 cpu);

/* Of the transfers in so many @runs, those of lines that any number of CPUs would write. */
u64 directory__contention(const struct directory *directory, u64 runs);

void directory__exit(struct directory *directory);

#endif
