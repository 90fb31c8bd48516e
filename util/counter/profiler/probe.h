/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Loading and attaching fentry/fexit pairs. A pair is bound to its target when it is loaded, so
 * the session's settings are patched into a template, and each target gets a copy with its own maps.
 * Nothing here logs an error.
 */
#ifndef COUNTER_PROFILER_PROBE_H
#define COUNTER_PROFILER_PROBE_H

#include "bpf_skel/profiler.h"
#include "kernel/synthetic_prog.h"

enum {
	PROBE_ENTRY,
	PROBE_EXIT,
	PROBE_PAIR
};

/* Flags of probe__load(). */
#define PROBE_WITH_HISTS      1 /* if the template has them */
#define PROBE_FOR_CALIBRATION 2 /* named so that nobody takes them for probes on a real program */

struct probe_config {
	int nr_events;
	bool timed;
	bool sampled;
	bool hist;
	bool nests; /* there can be several probed programs, one running inside another */
};

/* A zeroed one is not loaded. */
struct probe_template {
	struct probe_config config;
	int nr_cpus;
	int nr_indices; /* in the map of events, and in one of histograms */

	bool loaded;
	const int *task_offsets; /* by enum task_field */
	struct empty_prog empty;
	int events_fd;
	int exits_fd;
	struct bpf_insn *insns[PROBE_PAIR];
	size_t nr_insns[PROBE_PAIR];
};

struct probe {
	const struct probe_template *template;
	int prog_fds[PROBE_PAIR];
	int link_fds[PROBE_PAIR];
	struct probe_state *states; /* by CPU number */
	struct hist *hists;	    /* may be NULL */
};

/* The caller first fills in ->nr_cpus, ->nr_indices and ->config. */
int probe_template__load(struct probe_template *template);
void probe_template__unload(struct probe_template *template);

/* Puts the event @fd at @index, or with a negative @fd nothing. */
int probe_template__set_event(const struct probe_template *template, u32 index, int fd);

/* Whether anyone has the kernel's run statistics on, which makes trampolines cost more. */
bool probe_template__stats_on(const struct probe_template *template);

/* Loads a pair for function @func_id of the program @target_fd. Close it also on failure. */
int probe__load(struct probe *probe, const struct probe_template *template, int target_fd,
		u32 func_id, unsigned int flags);
int probe__attach(struct probe *probe);

/* Takes the pair off its target. The states stay readable. */
void probe__detach(struct probe *probe);
void probe__close(struct probe *probe);

/* The totals of a CPU, on which the probes may be running. */
struct probe_totals probe__totals(const struct probe *probe, int cpu);

static inline u64 probe_totals__measured(const struct probe_totals *totals)
{
	u64 nr = 0;

	for (int context = 0; context < PROBE_CONTEXTS; context++)
		nr += totals->measured[context];
	return nr;
}

static inline u64 probe_totals__runs(const struct probe_totals *totals)
{
	return probe_totals__measured(totals) + totals->unmeasured;
}

void probe_totals__subtract(struct probe_totals *totals, const struct probe_totals *earlier);

/* Whether the kernel would load a probe for @func. */
int probe__try(int target_fd, const struct prog_func *func);

/* How many arguments a trampoline on @func passes on, which is part of what it costs. */
int probe__nr_trampoline_args(int target_fd, const struct prog_func *func);

#endif
