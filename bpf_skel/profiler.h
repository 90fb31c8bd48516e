/* SPDX-License-Identifier: GPL-2.0-only */
/* What the profiler's probes share with user space. */
#ifndef BPF_SKEL_PROFILER_H
#define BPF_SKEL_PROFILER_H

#include "hist.h"

/* A probe reads up to 16 events, each into a slot, and the clock into one more. */
#define PROBE_EVENTS 16
#define PROBE_CLOCK  PROBE_EVENTS
#define PROBE_SLOTS  (PROBE_EVENTS + 1)

/*
 * The trampoline disables migration and takes the RCU lock around each probe. Both are cheaper
 * when the program's caller has done so already, so the probes' overhead depends on the caller.
 */
enum probe_context {
	CONTEXT_MIGRATE_OFF, /* migration disabled and RCU held: test runs, cgroup hooks */
	CONTEXT_ATOMIC,	     /* only RCU held, preemption off: softirqs, tracepoints */
	CONTEXT_SLEEPABLE,   /* only migration disabled */
	PROBE_CONTEXTS
};

/*
 * What a pair of probes costs as a whole depends on its number of arguments, and on its context
 * unless sampling has passed the run over. Each combination is a kind.
 */
#define PROBE_MAX_ARGS		   5
#define PROBE_PASSED_OVER	   PROBE_CONTEXTS
#define PROBE_KIND(nr_args, where) ((nr_args) * (PROBE_PASSED_OVER + 1) + (where))
#define PROBE_KINDS		   PROBE_KIND(PROBE_MAX_ARGS + 1, 0)

/* The fields of task_struct that the probes read. */
enum task_field {
	TASK_CPU,
	TASK_STIME,
	TASK_NVCSW,
	TASK_NIVCSW,
	TASK_MIGRATION,
	TASK_RCU,
	TASK_FIELDS
};

/* What is patched into the probes before they are loaded. */
enum probe_setting {
	PROBE_USES_SLOT, /* and the like for each further event */
	PROBE_NR_EVENTS = PROBE_USES_SLOT + PROBE_EVENTS,
	PROBE_NR_CPUS,
	PROBE_TIMED,
	PROBE_SAMPLED,
	PROBE_HAS_HISTS,
	PROBE_NESTS,
	PROBE_COMPAT,
	PROBE_OFFSET, /* and the like for each further task_field; 0 if the kernel lacks it */

	/* Maps. Each probed program has the last two to itself. */
	PROBE_EVENT_MAP = PROBE_OFFSET + TASK_FIELDS,
	PROBE_EXITS,  /* its one value is the probe_exits of all CPUs */
	PROBE_STATES, /* its one value is the states of all CPUs */
	PROBE_HISTS,
	PROBE_SETTINGS
};

/* A pair that passes a run over costs a fraction of one that reads, so the two are counted apart. */
enum pair_work {
	PAIR_READING,
	PAIR_PASSING,
	PAIR_WORKS
};

/* One for each CPU, which the probes of all programs share. */
struct probe_exits {
	__u64 nr[PAIR_WORKS];
	__u64 last_kind[PAIR_WORKS];
} __attribute__((aligned(128)));

/* All of these only grow. A run is added once it is over. */
struct probe_totals {
	__u64 measured[PROBE_CONTEXTS];
	__u64 sum[PROBE_SLOTS];	    /* over the measured runs */
	__u64 squares[PROBE_SLOTS]; /* over those of them that no tick has interrupted */
	__u64 ticked;		    /* the others */
	__u64 ticked_sum[PROBE_SLOTS];
	__u64 nested[PROBE_KINDS]; /* pairs of probes that ran inside the measured runs */

	__u64 unmeasured;
	__u64 unread;	 /* those of them in which a counter was off the PMU */
	__u64 disturbed; /* those that were preempted, slept or overlapped another */
};

/* One for each program and CPU, in mmap-able memory. */
struct probe_state {
	/* Set by user space. */
	__u32 base; /* index of slot 0 in the maps of events and histograms */
	__u32 kind; /* in the first context */
	__u32 span; /* a sampled run is 1 to span runs after the last */

	/* The run that is in progress. */
	__s64 countdown;
	__u64 owner;
	__u64 switches;
	__u64 stime;
	__u64 exits[PAIR_WORKS];
	__u64 start[PROBE_SLOTS];
	__u64 in_probe; /* with PROBE_COMPAT */

	struct probe_totals totals;

	/* Set by user space: the probes' overhead, which histograms leave out. */
	__u32 bias[PROBE_CONTEXTS][PROBE_SLOTS];
} __attribute__((aligned(128)));

#endif
