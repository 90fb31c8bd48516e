/* SPDX-License-Identifier: GPL-2.0-only */
/* Commands and their options: one typed table drives parsing, --help and completion. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/vec.h"

enum opt_type {
	OPT_END,
	OPT_HEADING, /* starts a section of --help */
	OPT_FLAG,    /* bool: sets it */
	OPT_CLEAR,   /* bool: clears it */
	OPT_COUNT,   /* int: how often it was given */
	OPT_NUMBER,  /* long, from .min to .max */
	OPT_STRING,  /* const char * */
	OPT_LIST,    /* str_list_t */
	OPT_CUSTOM,  /* whatever .parse() takes */
	OPT_REFUSED, /* perf's, and not ours; .help names what to use, or is NULL to use perf */
};

struct opt {
	enum opt_type type;
	char letter;
	const char *name;
	const char *alias; /* a second long name, or NULL */
	size_t offset;	   /* of the value in the command's options */
	const char *arg;   /* what --help calls the argument; NULL if there is none */
	const char *help;
	const char *implied; /* the argument if none is attached; NULL if one is required */
	bool once;	     /* a second string is a mistake, and does not replace the first */
	long min, max;
	int (*parse)(const char *arg, void *value);
};

/* Does not compile unless @field has the type that the option stores. */
#define OPT_OFFSET(st, field, ctype) _Generic(((st *)0)->field, ctype : offsetof(st, field))

#define OPT_ENTRY(kind, l, n, at, a, h, ...)                                            \
	{                                                                               \
		.type = (kind), .letter = (l), .name = (n), .offset = (at), .arg = (a), \
		.help = (h), __VA_ARGS__                                                \
	}
#define OPT_HEADING(h) OPT_ENTRY(OPT_HEADING, 0, NULL, 0, NULL, h)
/* What follows the help text sets further members, such as .alias. */
#define OPT_FLAG(l, n, st, f, h, ...) \
	OPT_ENTRY(OPT_FLAG, l, n, OPT_OFFSET(st, f, bool), NULL, h, __VA_ARGS__)
#define OPT_CLEAR(l, n, st, f, h) OPT_ENTRY(OPT_CLEAR, l, n, OPT_OFFSET(st, f, bool), NULL, h)
#define OPT_COUNT(l, n, st, f, h) OPT_ENTRY(OPT_COUNT, l, n, OPT_OFFSET(st, f, int), NULL, h)
#define OPT_NUMBER(l, n, st, f, a, least, most, h, ...)                                           \
	OPT_ENTRY(OPT_NUMBER, l, n, OPT_OFFSET(st, f, long), a, h, .min = (least), .max = (most), \
		  __VA_ARGS__)
#define OPT_STRING(l, n, st, f, a, h, ...) \
	OPT_ENTRY(OPT_STRING, l, n, OPT_OFFSET(st, f, const char *), a, h, __VA_ARGS__)
#define OPT_ONCE(l, n, st, f, a, h) \
	OPT_ENTRY(OPT_STRING, l, n, OPT_OFFSET(st, f, const char *), a, h, .once = true)
#define OPT_LIST(l, n, st, f, a, h) OPT_ENTRY(OPT_LIST, l, n, OPT_OFFSET(st, f, str_list_t), a, h)
#define OPT_CUSTOM(l, n, st, f, a, fn, h) \
	OPT_ENTRY(OPT_CUSTOM, l, n, offsetof(st, f), a, h, .parse = (fn))
#define OPT_OPTIONAL(l, n, st, f, a, otherwise, h) \
	OPT_ENTRY(OPT_STRING, l, n, OPT_OFFSET(st, f, const char *), a, h, .implied = (otherwise))
#define OPT_REFUSED(l, n, h) OPT_ENTRY(OPT_REFUSED, l, n, 0, NULL, h)
#define OPT_END()	     OPT_ENTRY(OPT_END, 0, NULL, 0, NULL, NULL)

struct command {
	const char *name;		   /* all the words after "perf-bpf": "prog list" */
	const char *summary;		   /* NULL hides the command */
	const char *usage;		   /* what follows the name, one form a line */
	const char *details;		   /* ends --help */
	const struct opt *opts;		   /* every command also takes --help and --verbose */
	bool runs_command;		   /* options end at the first operand */
	const char *const *perf_words;	   /* perf's subcommands that we lack, and then NULL */
	int (*run)(int argc, char **argv); /* argv starts after the name; returns an exit status */
};

/* Runs the one of the NULL-terminated @commands that @argv names, and returns its exit status. */
int command__dispatch(const struct command *const *commands, int argc, char **argv);

/*
 * Stores the options of @argv in @values and moves the operands to the start of @argv, with NULL
 * after them. Returns their number. It answers --help itself, and exits.
 */
int command__parse(const struct command *command, int argc, char **argv, void *values);

/*
 * The option that --@name stands for, in full or as a start that no other option has. Otherwise
 * NULL, and the names that it could stand for are appended to *@candidates, if that is given.
 */
const struct opt *command__find_long(const struct command *command, const char *name,
				     char **candidates);

/* Logs that @what is perf's job, and gives the command line @argv for perf. */
int command__leave_to_perf(const struct command *command, const char *what, char *const *argv);

/* Frees the lists that command__parse() made. */
void command__free_values(const struct command *command, void *values);

void command__help(const struct command *command, FILE *out);

/* The options that every command takes. */
extern const struct opt common_opts[];

#define for_each_opt(table, opt) for (const struct opt *opt = (table); opt && opt->type; opt++)

#endif
