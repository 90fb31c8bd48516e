/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A few BPF instructions after some calls of helpers, put in while an object is loaded. They note
 * the calls that have failed for want of state. For the emulator they also replace the results of
 * bpf_get_prandom_u32() and the clocks, which the kernel offers no way to set. The helpers still
 * run, and the hooks count themselves so that their cost can be taken off.
 *
 * libbpf's handlers for sections are global, and so is all of this.
 */
#ifndef BENCH_LOAD_CALL_HOOKS_H
#define BENCH_LOAD_CALL_HOOKS_H

#include "suite/object.h"

/* The random numbers of so many runs in a row are spread evenly. */
#define RANDOM_BLOCK 8000

enum hook_level {
	HOOKS_NONE,
	HOOKS_FAILURES,
	HOOKS_ALL,
	HOOKS_FIXED, /* each call in a run gives the same, so one call more changes no other */
};

/* All hooks of one shape cost the same. */
enum hook_shape {
	HOOK_SOURCE,  /* of random numbers or time */
	HOOK_FAILURE, /* after a call that has failed if it returns */
	HOOK_RESULT,  /* after one that has failed if its result is not 0 */
	NR_HOOK_SHAPES
};

/* Opens the objects so that they can get hooks. As objects__open(). */
int call_hooks__open(struct objects *objects, const object_files_t *files);

/* Chooses the hooks for the loads of @object that follow. They fail if that is not possible. */
void call_hooks__prepare(enum hook_level level, const struct object *object);

/* Forgets the calls in programs that were loaded before. */
void call_hooks__forget(void);

/* Whether any program that was loaded since then can read a clock. */
bool call_hooks__saw_clock(void);

/* Sets what the sources give in the next run: the @time, and the random numbers of run @number. */
void call_hooks__start_run(u64 number, u64 time);

/* Returns by shape how many hooks have run since call_hooks__start_run(). */
const u64 *call_hooks__counts(void);

/* Whether the last run has drawn a random number. */
bool call_hooks__drew_random(void);

/* Adds a doubt for each call that has failed since the last time. */
void call_hooks__take_failures(const char *prog, struct doubts *doubts);

/* The same after set-ups, of whose failures only a tail call's can have kept them from their work. */
void call_hooks__take_setup_failures(struct doubts *doubts);

/* Returns the fd of a socket filter with one hook, or with none for NR_HOOK_SHAPES. It logs no error. */
int call_hooks__load_sample(enum hook_shape shape);

#endif
