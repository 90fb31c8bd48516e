/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the guest block by block, and charges each instruction to a program, to tasks or to nobody. */
#ifndef TRACE_TRACKER_TRACKER_H
#define TRACE_TRACKER_TRACKER_H

#include "trace/tracker/call_stack.h"
#include "trace/tracker/timing.h"
#include "vm/plugin/protocol.h"

struct task {
	struct task_group *group; /* NULL for a kernel thread, and for the idle task */
	struct call_stack stack;
};

struct tracked_cpu {
	struct task *task;
	struct departure last;
	const struct block *modelled; /* the last block, if the model has seen it */
	enum landmark last_landmark;
	bool switching;		/* the next load tells to which task */
	bool raised_irq_work;	/* so the next interrupt is the task's own doing */
	struct task *preempted; /* a command's task that a tick has told to give way */
	bool contested; /* another of its tasks has got the CPU instead, since the last tick */
};

/* To start, set ->arch and ->timing, and zero the rest. */
struct tracker {
	enum guest_arch arch;
	struct timing timing;
	landmarks_t landmarks;
	struct prog_accounts progs;
	bool measuring;		/* runs that begin now go into ->measured of their account */
	bool only_instructions; /* no event needs the model, which takes most of the time */
	bool tracks_own_runs;	/* those that perf-bpf sets off are the point, as in bench */
	struct costs hist_bias; /* what is taken off each run before a histogram gets it */

	struct task_group ours;	    /* perf-bpf's own tasks */
	struct task_group others;   /* commands that nobody counts, such as that of --pre */
	struct task_group *claim;   /* for the next command that perf-bpf starts; may be NULL */
	struct costs between_tasks; /* of runs in ticks and in kernel threads */

	VEC(struct block_info) blocks; /* by a block's index */
	u32 nr_sites;
	struct touched_lines lines;
	VEC(struct task *) tasks;
	struct hashmap tasks_by_key;
	VEC(struct tracked_cpu) cpus;
	struct tracked_cpu *cpu; /* of the running block */
	u64 period;		 /* the number of interrupts that were left out */
	struct run_listener listener;
	struct costs
		unkept_costs[BLOCK_INSNS_MAX]; /* for the instructions that are in no profile */
};

void tracker__step(struct tracker *tracker, const struct step *step);

/* Call it when the trace starts, also after a gap: no task is then in a run. */
void tracker__restart(struct tracker *tracker);

void tracker__exit(struct tracker *tracker);

#endif
