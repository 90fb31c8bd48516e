/* SPDX-License-Identifier: GPL-2.0-only */
/* From the times of calibrate's programs to the numbers with which the model gives the same. */
#ifndef ESTIMATE_FIT_H
#define ESTIMATE_FIT_H

#include "estimate/hardware.h"

/* Tables go from the least size to 256 MiB, in steps of two. */
#define LEAST_TABLE_KIB 8
#define NR_TABLES	16

/* TIME_PAGES reads the lines of this table, but each from a page of its own. */
#define PAGES_TABLE 6

/* Each is of one step of its program. */
enum probe_time {
	TIME_ADD,	/* that needs the one before it, as do the next four */
	TIME_LOAD,	/* with two such additions */
	TIME_FORWARD,	/* a store and its load, with one */
	TIME_SPILL,	/* the same on the stack */
	TIME_DIVIDE,	/* with one */
	TIME_MIX,	/* an instruction that waits for nothing */
	TIME_ATOMIC,	/* on one word */
	TIME_JUMP,	/* a move, a comparison and a taken branch */
	TIME_CALL,	/* of a short function */
	TIME_CLOCK,	/* bpf_ktime_get_ns() */
	TIME_DIRECT,	/* a tail call */
	TIME_INDIRECT,	/* the same with a variable key */
	TIME_PREDICTED, /* a branch */
	TIME_RANDOM,	/* the same, but it goes either way */
	TIME_EMPTY,	/* a run of an empty program, in the kernel's loop */
	TIME_PAGES,
	TIME_TABLE, /* a look-up at random that needs the one before it, for each size */
	NR_TIMES = TIME_TABLE + NR_TABLES
};

static inline double table_kib(int table)
{
	return LEAST_TABLE_KIB << table;
}

/* @hardware comes with the sizes of the first two levels of cache, and gets all other numbers. */
void hardware__fit(struct hardware *hardware, const double ns[NR_TIMES]);

#endif
