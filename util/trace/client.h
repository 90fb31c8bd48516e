/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The guest's side of counting in the emulator. The host sees every instruction, but only the guest
 * knows what code is at an address. There is one guest, so the state of all this is global. If QEMU
 * runs without the plugin, nothing here does anything, and all counts are 0.
 */
#ifndef TRACE_CLIENT_H
#define TRACE_CLIENT_H

#include "trace/requests.h"
#include "vm/plugin/protocol.h"

/* Returns whether the plugin is there. The first call tells the host the kernel's landmarks. */
bool trace__connect(void);

/* What the host has said at the connection. */
struct trace_setup {
	u32 estimates; /* the set of those that bench is to make */
	double ghz;
};

const struct trace_setup *trace__setup(void);

/* Traces all that runs from now on. The runs that perf-bpf itself sets off do not count. */
void trace__watch_commands(enum trace_level level);

/* Switches the trace on or off, for runs that perf-bpf makes itself. Off ends the measuring too. */
void trace__watch_own_runs(bool on);

/* Until this is called, a command's guest counts only instructions, which is quicker. */
void trace__start_model(void);

/* Whether the runs that begin from now on go into profiles. */
void trace__measure(bool on);

/* Sums are corrected afterwards, but a histogram has the overhead taken off as it is filled. */
void trace__set_hist_bias(const struct costs *bias);

enum code_detail {
	DETAIL_ADDRESSES,
	DETAIL_LINES,  /* and maps; the host has the objects, and finds the source there */
	DETAIL_SOURCE, /* the names of files, and the text of lines */
};

struct prog_tracing {
	enum code_detail detail;
	const char *func; /* a run is a call of this function, in programs that have it; or NULL */
	bool hists;
	bool joins_extensions; /* a program that replaces a function is part of its caller's run */
};

/* Tells the host which programs have come and gone. Only runs after that are counted. */
void trace__update_progs(const struct prog_tracing *tracing);

bool trace__is_loaded(u32 prog_id);

/* The histograms of each result are the caller's to free. */
void trace__read_progs(const u32 *ids, size_t nr, struct traced_runs *result);

/* What a run of an empty program costs. Call it after trace__update_progs(). */
struct costs trace__empty_cost(void);

/* The next command that we start founds the group. Returns its number. */
int trace__new_group(bool inherited, bool by_function);

struct group_costs trace__read_group(int group);

/* Returns {name: COSTS}: by how much @after has spent more than @before in each kernel function. */
json_t *trace__compare_functions(int before, int after);

/* Tells the host the names of the kernel functions that the measured runs have called. */
void trace__name_functions(void);

#endif
