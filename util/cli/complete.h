/* SPDX-License-Identifier: GPL-2.0-only */
/* What may stand at the cursor of a half-typed command line, going by the option tables. */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli/command.h"

enum cursor_kind {
	AT_NAME,    /* a word of a command's name */
	AT_OPTION,  /* the name of an option */
	AT_VALUE,   /* the value of ->opt */
	AT_OPERAND, /* which ->nr_operands others come before */
};

struct cursor {
	enum cursor_kind kind;
	const struct command *command; /* NULL at its name */
	const char *group;	       /* the first word of a name that has two, or NULL */
	const struct opt *opt;
	int nr_operands;
	const char *last_operand; /* "" if there is none */
	const char *word;	  /* what has been typed of it */
	size_t start;		  /* where in ->word a value begins, as after "--event=" */
};

/* @words are those after "perf-bpf". The last one, which may be empty, is at the cursor. */
struct cursor cursor__find(const struct command *const *commands, int nr, char *const *words);

#endif
