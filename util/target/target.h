/* SPDX-License-Identifier: GPL-2.0-only */
/* What is measured: BPF programs, tasks, cgroups or whole CPUs. */
#ifndef TARGET_TARGET_H
#define TARGET_TARGET_H

#include "kernel/links.h"
#include "target/cgroups.h"
#include "target/cpus.h"
#include "target/details.h"
#include "target/tasks.h"

struct target_config {
	struct selectors progs;
	const char *func; /* a subprogram, to be measured instead of the whole program */
	bool system_wide;
	const char *cpus;
	const char *pids;
	const char *tids;
	const char *cgroups; /* -G */
	const char *each_cgroup;
	bool no_inherit;
	bool per_subject; /* --per-prog or --per-thread */
	bool per_owner;
	bool emulated; /* the emulator has to hear of each load, and sees callbacks too */
	enum details_need details; /* of the programs */
	enum cpu_grouping grouping;
};

enum target_kind {
	TARGET_COMMAND, /* ->tasks holds the command, which has yet to exec */
	TARGET_TASKS,
	TARGET_CPUS,
	TARGET_CGROUPS,
	TARGET_PROGS,
};

struct target {
	const struct target_config *config;
	enum target_kind kind;
	struct subject *whole;
	char *title;	 /* untrusted */
	int command_pid; /* 0 if no command runs */
	struct cpus cpus;
	struct tasks tasks;
	struct cgroups cgroups;
	struct progs progs;
	struct details_cache details;
	struct link last_link;
	int traced_group; /* under --emulate: the host's number for the command's tasks */
};

/* The command that runs during a measurement. It is the target only if there is no other. */
struct target_command {
	char *const *argv;
	int pid;
};

/* @command may be NULL. Call target__exit() also after a failure. */
int target__init(struct target *target, struct target_config *config,
		 const struct target_command *command, size_t nr_events);
void target__exit(struct target *target);

/* Catches up with CPUs, cgroups and programs that have come, or with the programs alone. */
int target__refresh(struct target *target);
int target__refresh_progs(struct target *target);

/* Warns of what disturbs the programs; @thorough takes longer, and is for the start and end. */
void target__check(struct target *target, bool thorough);

/* Whether all that was measured has gone, and nothing new can match. */
bool target__ended(const struct target *target);

/* Whether counts have to be kept by CPU. */
static inline bool target__needs_cpus(const struct target *target)
{
	return target->config->grouping != CPUS_TOGETHER || cpus__restricted(&target->cpus);
}

#endif
