/* SPDX-License-Identifier: GPL-2.0-only */
/* The host's half of an exact profile; bench/traced.h describes what the guest sends. */
#ifndef BENCH_PROFILER_H
#define BENCH_PROFILER_H

#include "trace/attribute.h"
#include "trace/guest_code.h"
#include "vm/trace.h"

/* Picks the runs out of the trace. They wait in a file until their addresses have names. */
struct run_log {
	u64 mark, start, empty_start, empty_end;
	u64 caller; /* where a run returns to */
	enum {
		BETWEEN_RUNS,
		IN_EMPTY,
		IN_PROG
	} state;
	u64 empty; /* the instructions of the empty program */
	FILE *file;
	u64 written, kept, runs;
	VEC(struct site) sites;
	struct hashmap by_address;
};

struct exact_profiler {
	struct trace trace;
	struct profiles *profiles;
	struct guest_code code;
	struct run_log log;
	bool given_up; /* QEMU's log is of no use */
	json_t *end;   /* the guest's message of that name */
};

/* These report their errors. Free the profiler also after a failure. */
int exact_profiler__new(struct exact_profiler **profiler, struct profiles *profiles);

/* Takes a message of the guest's that has the member "trace". */
int exact_profiler__receive(struct exact_profiler *profiler, json_t *message);

/* Adds the coverage, once the guest has ended. */
void exact_profiler__finish(struct exact_profiler *profiler);

void exact_profiler__free(struct exact_profiler *profiler);
DEFINE_CLEANUP(struct exact_profiler, exact_profiler__free)

#endif
