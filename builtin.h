/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands, each from its builtin-NAME.c. */
#ifndef BUILTIN_H
#define BUILTIN_H

#include "cli/command.h"

extern const struct command stat_command;

#endif
