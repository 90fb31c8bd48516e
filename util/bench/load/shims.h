/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A few BPF instructions after some calls of helpers, put in while an object is loaded. They note
 * the calls that have failed for want of state. For the emulator they also replace the results of
 * bpf_get_prandom_u32() and the clocks, which the kernel offers no way to set. The helpers still
 * run, and the shims count themselves so that their cost can be taken off.
 *
 * libbpf's handlers for sections are global, and so is all of this.
 */
#ifndef BENCH_LOAD_SHIMS_H
#define BENCH_LOAD_SHIMS_H

#include "suite/object.h"

/* The random numbers of so many runs in a row are spread evenly. */
#define RANDOM_BLOCK 8000

enum shim_level {
	SHIMS_NONE,
	SHIMS_FAILURES,
	SHIMS_ALL,
	SHIMS_FIXED, /* each call in a run gives the same, so one call more changes no other */
};

/* All shims of one shape cost the same. */
enum shim_shape {
	SHIM_SOURCE,  /* of random numbers or time */
	SHIM_FAILURE, /* after a call that has failed if it returns */
	SHIM_RESULT,  /* after one that has failed if its result is not 0 */
	NR_SHIM_SHAPES
};

/* Opens the objects so that they can get shims. As objects__open(). */
int shims__open(struct objects *objects, const object_files_t *files);

/* Chooses the shims for the loads of @object that follow. They fail if that is not possible. */
void shims__prepare(enum shim_level level, const struct object *object);

/* Forgets the calls in programs that were loaded before. */
void shims__forget(void);

/* Whether any program that was loaded since then can read a clock. */
bool shims__saw_clock(void);

/* Sets what the sources give in the next run: the @time, and the random numbers of run @number. */
void shims__start_run(u64 number, u64 time);

/* Returns by shape how many shims have run since shims__start_run(). */
const u64 *shims__counts(void);

/* Whether the last run has drawn a random number. */
bool shims__drew_random(void);

/* Adds a doubt for each call that has failed since the last time. */
void shims__take_failures(const char *prog, struct doubts *doubts);

/* The same after set-ups, of whose failures only a tail call's can have kept them from their work. */
void shims__take_setup_failures(struct doubts *doubts);

/* Returns the fd of a socket filter with one shim, or with none for NR_SHIM_SHAPES. It logs no error. */
int shims__load_sample(enum shim_shape shape);

#endif
