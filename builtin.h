/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands, each from its builtin-NAME.c. */
#ifndef BUILTIN_H
#define BUILTIN_H

#include <limits.h>

#include "cli/command.h"
#include "format/csv.h"
#include "results/comparison.h"

extern const struct command stat_command;
extern const struct command top_command;
extern const struct command overhead_command;
extern const struct command prog_profile_command;
extern const struct command prog_list_command;
extern const struct command bench_command;
extern const struct command bench_guest_command;
extern const struct command calibrate_command;
extern const struct command capture_command;
extern const struct command diff_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command ftrace_command;
extern const struct command ftrace_profile_command;
extern const struct command ftrace_latency_command;
extern const struct command list_command;
extern const struct command doctor_command;
extern const struct command complete_command;

/* All of them, and then NULL. */
extern const struct command *const all_commands[];

/*
 * An option that several commands take is defined here, so that it has the same names, limits and
 * help in all of them. @st is the type of the command's options, and @field the member to set.
 */
/* clang-format off */
#define PROGS_OPT(st, field)                                                                       \
	OPT_LIST('b', "bpf-prog", st, field, "LIST",                                               \
		 "loaded programs: ID, NAME, dev:IFACE, comm:NAME, all and more")

#define ONLY_PROG_OPT(st, field)                                                                   \
	OPT_LIST(0, "prog", st, field, "NAME", "take only this program; may be repeated")

#define ONLY_SCENARIO_OPT(st, field)                                                               \
	OPT_LIST(0, "scenario", st, field, "GLOB", "take only the scenarios that match")

#define MIN_COVERAGE_OPT(st, field)                                                                \
	OPT_CUSTOM(0, "min-coverage", st, field, "N%", coverage__parse_minimum,                    \
		   "fail if the scenarios run less of a program's instructions")

#define INHERIT_OPTS(st, field)                                                                    \
	OPT_CLEAR(0, "inherit", st, field, "include child tasks (the default)"),                   \
	OPT_FLAG('i', "no-inherit", st, field, "leave child tasks out")

#define RAW_OPT(st, field)                                                                         \
	OPT_FLAG(0, "raw", st, field, "leave the probes' overhead in the counts of programs")

#define REGISTRY_OPT(st, field)                                                                    \
	OPT_STRING(0, "bpf-attr-map", st, field, "PATH",                                           \
		   "the map in which sessions that share counters find each other")

#define INTERVAL_OPT(st, field)                                                                    \
	OPT_NUMBER('I', "interval-print", st, field, "MS", 1, INT_MAX,                             \
		   "show the counts every MS milliseconds", .alias = "interval")

#define INTERVAL_COUNT_OPT(letter, st, field)                                                      \
	OPT_NUMBER(letter, "interval-count", st, field, "N", 1, LONG_MAX, "end after N intervals")

#define TIMEOUT_OPT(st, field, most)                                                               \
	OPT_NUMBER(0, "timeout", st, field, "MS", 1, most, "end after MS milliseconds")

#define JSON_OPT(st, field)                                                                        \
	OPT_FLAG('j', "json", st, field, "print JSON", .alias = "json-output")

#define PRETTY_OPT(st, field) OPT_FLAG('p', "pretty", st, field, "print indented JSON")

#define CSV_OPT(st, field)                                                                         \
	OPT_CUSTOM('x', "field-separator", st, field, "SEP", csv__parse_separator,                 \
		   "print CSV with this separator")

/* @field is a struct printer_config. */
#define PRINTER_OPTS(st, field)                                                                    \
	CSV_OPT(st, field.separator),                                                              \
	JSON_OPT(st, field.json),                                                                  \
	OPT_STRING('o', "output", st, field.output.path, "FILE",                                   \
		   "write to FILE (-: stdout) and not to stderr"),                                 \
	OPT_FLAG(0, "append", st, field.output.append, "with -o, keep what the file holds")

/* In these two, @field is a struct gate_config. */
#define RULE_OPTS(st, field)                                                                       \
	OPT_LIST(0, "max-increase", st, field.limits, "EVENT=N[%]",                                \
		 "fail if a run costs more than this beyond the baseline"),                        \
	OPT_LIST(0, "max", st, field.budgets, "EVENT=N", "fail if a run costs more than this"),    \
	OPT_FLAG(0, "strict", st, field.strict,                                                    \
		 "fail on any doubt, also about a program without a limit"),                       \
	OPT_LIST(0, "allow", st, field.allowed, "DOUBT", "let this kind of doubt pass")

#define GATE_OPTS(st, field)                                                                       \
	OPT_STRING(0, "save", st, field.save, "FILE", "save the results, for 'perf-bpf diff'"),    \
	OPT_STRING(0, "baseline", st, field.baseline, "FILE", "compare with saved results"),       \
	RULE_OPTS(st, field)

/* @vm is a struct vm_config. @timeout_alias is a second name for --guest-timeout, or NULL. */
#define GUEST_OPTS(st, enabled, vm, timeout_alias)                                                 \
	OPT_HEADING("Emulation"),                                                                  \
	OPT_FLAG(0, "emulate", st, enabled, "run in QEMU, which counts exactly and needs no root"), \
	OPT_LIST(0, "kernel", st, vm.kernels, "PATH",                                              \
		 "boot this image, .deb or directory (default: from /boot)"),                      \
	OPT_ONCE(0, "machine", st, vm.description, "FILE",                                         \
		 "estimate cycles for this machine, from 'perf-bpf calibrate'"),                   \
	OPT_NUMBER(0, "memory", st, vm.memory, "MIB", 256, 1048576,                                \
		   "give the guest this much memory (default: at least 512)"),                     \
	OPT_NUMBER(0, "guest-timeout", st, vm.timeout, "SECONDS", 1, 86400,                        \
		   "give up on a guest that is silent for so long (default: 60)",                  \
		   .alias = (timeout_alias))

/* For the commands that run a workload in the guest. @field is a struct emulate_config. */
#define EMULATE_OPTS(st, field)                                                                    \
	GUEST_OPTS(st, field.enabled, field.vm, NULL),                                             \
	OPT_NUMBER(0, "cpus", st, field.vm.cpus, "N", 1, GUEST_CPUS_MAX,                           \
		   "give the guest so many CPUs"),                                                 \
	COMMAND_OPTS(st, field)

#define COMMAND_OPTS(st, field)                                                                    \
	OPT_LIST(0, "copy", st, field.copies, "PATH",                                              \
		 "copy a file, directory or program to the guest; SRC:DST moves it"),              \
	OPT_LIST(0, "env", st, field.variables, "NAME[=VALUE]", "pass this variable to the command"), \
	OPT_LIST(0, "module", st, field.modules, "NAME", "load this module of the guest's kernel")
/* clang-format on */

/* The exit status for what a gate has decided, or else for the error @err. */
static inline int gate_status(enum outcome outcome, int err)
{
	if (outcome == OUTCOME_REGRESSED)
		return STATUS_REGRESSION;
	if (outcome == OUTCOME_UNJUDGED)
		return STATUS_CANNOT_JUDGE;
	if (err)
		return err == -EINVAL ? STATUS_USAGE : STATUS_FAILED;
	return STATUS_OK;
}

#endif
