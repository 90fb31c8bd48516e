/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands, each from its builtin-NAME.c. */
#ifndef BUILTIN_H
#define BUILTIN_H

#include "cli/command.h"

extern const struct command stat_command;
extern const struct command top_command;
extern const struct command prog_profile_command;
extern const struct command prog_list_command;
extern const struct command bench_command;
extern const struct command diff_command;
extern const struct command ftrace_profile_command;
extern const struct command ftrace_latency_command;
extern const struct command list_command;
extern const struct command doctor_command;
extern const struct command complete_command;

/* All of them, and then NULL. */
extern const struct command *const all_commands[];

#endif
