/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands, each from its builtin-NAME.c. */
#ifndef BUILTIN_H
#define BUILTIN_H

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

/* The options for a struct printer_config, a struct gate_config and a struct emulate_config. */
/* clang-format off */
#define PRINTER_OPTS(st, field)                                                                    \
	OPT_CUSTOM('x', "field-separator", st, field.separator, "SEP", csv__parse_separator,       \
		   "CSV with this separator"),                                                     \
	OPT_FLAG('j', "json-output", st, field.json, "one JSON object a line"),                    \
	OPT_FLAG(0, "json", st, field.json, "the same"),                                           \
	OPT_STRING('o', "output", st, field.output.path, "FILE",                                   \
		   "write to FILE (-: stdout) and not to stderr"),                                 \
	OPT_FLAG(0, "append", st, field.output.append, "keep what the file holds")

#define RULE_OPTS(st, field)                                                                       \
	OPT_LIST(0, "max-increase", st, field.limits, "EVENT=N[%]",                                \
		 "fail if a run costs more than this beyond the baseline"),                        \
	OPT_LIST(0, "max", st, field.budgets, "EVENT=N", "fail if a run costs more than this"),    \
	OPT_FLAG(0, "strict", st, field.strict, "any doubt fails, also about a program without a limit"),   \
	OPT_LIST(0, "allow", st, field.allowed, "DOUBT", "let this kind of doubt pass")

#define GATE_OPTS(st, field)                                                                       \
	OPT_STRING(0, "save", st, field.save, "FILE", "save the results, for 'perf-bpf diff'"),    \
	OPT_STRING(0, "baseline", st, field.baseline, "FILE", "compare with saved results"),       \
	RULE_OPTS(st, field)

#define EMULATE_OPTS(st, field)                                                                    \
	OPT_HEADING("Emulation"),                                                                  \
	OPT_FLAG(0, "emulate", st, field.enabled,                                                  \
		 "run it all in QEMU: exact instructions, without root"),                          \
	OPT_ONCE(0, "kernel", st, field.vm.kernel, "PATH",                                         \
		 "an image, a .deb or a directory (default: from /boot)"),                         \
	OPT_NUMBER(0, "memory", st, field.vm.memory, "MIB", 256, 1048576,                          \
		   "the guest's (default: 512)"),                                                  \
	OPT_LIST(0, "copy", st, field.copies, "PATH",                                              \
		 "bring a file, directory or program; SRC:DST puts it elsewhere"),                 \
	OPT_LIST(0, "module", st, field.modules, "NAME", "load this module of the guest's kernel"),\
	OPT_NUMBER(0, "guest-timeout", st, field.vm.timeout, "SECONDS", 1, 86400,                  \
		   "give up on a guest that is silent for so long (default: 60)")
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
