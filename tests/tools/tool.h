/* SPDX-License-Identifier: GPL-2.0-only */
/* What the test tools share. They use nothing of perf-bpf, so that they can judge it. */
#ifndef TESTS_TOOL_H
#define TESTS_TOOL_H

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Exits if a call returns less than 0, and otherwise gives its result. */
#define must(call)                           \
	({                                   \
		typeof(call) ret = (call);   \
		if (ret < 0)                 \
			err(1, "%s", #call); \
		ret;                         \
	})

static inline int number(const char *text)
{
	char *end;
	long value = strtol(text, &end, 0);

	if (end == text || *end)
		errx(2, "'%s' is not a number", text);
	return (int)value;
}

struct subcommand {
	const char *name;
	const char *usage;
	int least_args;
	void (*run)(int argc, char **argv); /* argv starts after the name */
};

static inline int run_subcommand(const struct subcommand *table, size_t nr, int argc, char **argv)
{
	for (size_t i = 0; i < nr; i++) {
		if (argc >= 2 + table[i].least_args && !strcmp(argv[1], table[i].name)) {
			table[i].run(argc - 2, argv + 2);
			return 0;
		}
	}
	for (size_t i = 0; i < nr; i++)
		fprintf(stderr, "usage: %s %s %s\n", argv[0], table[i].name, table[i].usage);
	return 2;
}

#endif
