/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All programs of the machine, as the sampler follows them. A tail call leaves no trace of its
 * caller on the stack. So samples are kept with the program that their chain begins in, and the
 * program arrays tell in the end whose runs they were part of.
 */
#ifndef SAMPLE_PROGRAMS_H
#define SAMPLE_PROGRAMS_H

#include "profile/profile.h"
#include "target/progs.h"

/* The samples in a program's runs, or in one callback that the kernel calls outside them. */
struct sampled_part {
	const char *callback; /* the name in a frame; NULL for the runs */
	u64 samples;
	struct stacks stacks, cgroups;
};

struct sampled_prog {
	u32 id;
	char *name;
	enum bpf_prog_type type;
	bool tracing;
	bool chosen;
	bool passed_over; /* it was not chosen when it was found */
	bool jited;
	bool loaded;
	int fd; /* held so that its last runs can be read, or -1 */
	struct prog_stats first, latest;
	int idle_readings;
	bool all_read;	 /* we were the last to hold it */
	bool unread;	 /* it has got a sample since its runs could last be read */
	VEC(u32) arrays; /* the positions of its program arrays */

	struct sampled_part runs;
	VEC(struct sampled_part) callbacks;
	u64 check_samples; /* in its runs, of the event that is counted against the run statistics */
	bool lacks_lines, has_hidden_lookups; /* of the code that its samples were in */
};

struct prog_array {
	u32 id;
	u32 size;
	VEC(u32) targets; /* the ids of all programs that have been seen in it */
};

/* A zeroed one is empty. */
struct sampled_progs {
	struct progs selected;
	bool run_stats, open_ended;
	bool hidden;			/* the kernel hides the addresses of programs */
	u64 calling_types;		/* a bit for each type of a chosen program with an array */
	VEC(struct sampled_prog *) all; /* by id */
	VEC(struct prog_array) arrays;
	struct hashmap maps; /* from a map's id to its position in ->arrays plus 1, or 0 */
	struct jit_progs jit;
	struct frames frames; /* of all their stacks */
};

/* Finds the programs that are loaded. @command is a pid or 0. Both log their errors. */
int sampled_progs__init(struct sampled_progs *progs, struct selectors *selectors, int command,
			bool run_stats);
int sampled_progs__select(struct sampled_progs *progs);

void sampled_progs__exit(struct sampled_progs *progs);

void sampled_progs__loaded(struct sampled_progs *progs, u32 id);
void sampled_progs__unloaded(struct sampled_progs *progs, u32 id);
struct sampled_prog *sampled_progs__find(const struct sampled_progs *progs, u32 id);

/* Where the program is in ->all, or would be. */
size_t sampled_progs__position(const struct sampled_progs *progs, u32 id);

/* Whether a program array has been seen to hold it. */
bool sampled_progs__is_target(const struct sampled_progs *progs, u32 id);

/* Whether samples in @prog may turn out to be part of a chosen program's runs. */
static inline bool sampled_progs__wants(const struct sampled_progs *progs,
					const struct sampled_prog *prog)
{
	return prog->chosen || progs->calling_types & 1ULL << prog->type % 64;
}

/* Reads the run statistics. With @start, earlier runs do not count. */
void sampled_progs__read_stats(struct sampled_progs *progs, bool start);

/* Counts a sample in code that the kernel has entered at @func. Returns where it belongs. */
struct sampled_part *sampled_progs__sampled(struct sampled_progs *progs, struct sampled_prog *prog,
					    const struct jit_func *func);

/* Looks at what the program arrays hold now. */
void sampled_progs__scan_arrays(struct sampled_progs *progs);

#endif
