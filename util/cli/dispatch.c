// SPDX-License-Identifier: GPL-2.0-only
/* From the words after "perf-bpf" to a command. */
#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"

/* Lists all commands, or those whose first word is @group. Returns how many there are. */
static int list_commands(const struct command *const *commands, const char *group, FILE *out)
{
	int nr = 0;

	for (; *commands; commands++) {
		const char *rest = group ? text__after((*commands)->name, group) : " ";

		if (!(*commands)->summary || !rest || *rest != ' ')
			continue;
		if (out)
			fprintf(out, "  %-16s%s\n", (*commands)->name, (*commands)->summary);
		nr++;
	}
	return nr;
}

static int usage(const struct command *const *commands, const char *group, bool asked)
{
	FILE *out = asked ? stdout : stderr;

	fputs("usage: perf-bpf [--version] [--help] COMMAND [ARGS]\n\n"
	      "Tells what BPF programs cost. The commands:\n\n",
	      out);
	list_commands(commands, group, out);
	fputs("\n'perf-bpf COMMAND --help' shows a command's options.\n", out);
	return asked ? STATUS_OK : STATUS_USAGE;
}

/* Puts the positions of the first two words that are not options into @at. */
static int find_words(int argc, char **argv, int at[2])
{
	int nr = 0;

	for (int i = 0; i < argc && nr < 2 && !streq(argv[i], "--"); i++) {
		if (argv[i][0] != '-')
			at[nr++] = i;
	}
	return nr;
}

/* Runs @command on what is left without its name. Flags may stand before that, as in bpftool. */
static int run(const struct command *command, int argc, char **argv, const int at[2])
{
	int status;

	for (int i = !!strchr(command->name, ' '); i >= 0; i--, argc--)
		memmove(&argv[at[i]], &argv[at[i] + 1], (argc - at[i]) * sizeof(*argv));

	status = command->run(argc, argv);
	if ((fflush(stdout) || ferror(stdout)) && !status && errno != EPIPE)
		return pr_err(STATUS_FAILED, "cannot write the results: %m");
	return status;
}

static bool asks_for_help(const char *word)
{
	return streq(word, "--help") || streq(word, "-h") || streq(word, "help");
}

/* Whether @word is near the second word of a command. */
static bool is_misspelt(const struct command *const *commands, const char *word)
{
	struct nearest nearest = { .word = word };

	for (; *commands; commands++) {
		if (strchr((*commands)->name, ' '))
			nearest__offer(&nearest, strchr((*commands)->name, ' ') + 1);
	}
	return nearest.best[0];
}

static const struct command *find(const struct command *const *commands, const char *name)
{
	while (*commands && !streq((*commands)->name, name))
		commands++;
	return *commands;
}

static int unknown(const struct command *const *commands, const char *name)
{
	struct nearest nearest = { .word = name };

	for (; *commands; commands++) {
		if ((*commands)->summary)
			nearest__offer(&nearest, (*commands)->name);
	}
	if (nearest.best[0])
		return pr_err(STATUS_USAGE, "'%s' is not a command" HINT "did you mean '%s'?", name,
			      nearest.best);
	return pr_err(STATUS_USAGE, "'%s' is not a command" HINT "'perf-bpf --help' lists them",
		      name);
}

int command__dispatch(const struct command *const *commands, int argc, char **argv)
{
	const struct command *command;
	__free char *both = NULL;
	int at[2] = {}, nr_words;
	bool help;

	argc--;
	argv++;
	if (argc < 1)
		return usage(commands, NULL, false);
	if (streq(argv[0], "--version") || streq(argv[0], "version")) {
		puts("perf-bpf version " PERF_BPF_VERSION);
		return STATUS_OK;
	}
	if (streq(argv[0], "help"))
		argv[0] = "--help";

	help = asks_for_help(argv[0]) || asks_for_help(argv[argc - 1]);
	nr_words = find_words(argc, argv, at);
	if (!nr_words)
		return help ? usage(commands, NULL, true) : unknown(commands, argv[0]);

	both = xasprintf("%s %s", argv[at[0]], nr_words > 1 ? argv[at[1]] : "");
	if (find(commands, both))
		return run(find(commands, both), argc, argv, at);
	command = find(commands, argv[at[0]]);
	if (!list_commands(commands, argv[at[0]], NULL))
		return command ? run(command, argc, argv, at) : unknown(commands, argv[at[0]]);

	/* A group can have a hidden command of its name, for whatever is not meant for the others. */
	if (command && !help && argc > 1 &&
	    !(at[1] == at[0] + 1 && is_misspelt(commands, argv[at[1]])))
		return run(command, argc, argv, at);
	if (nr_words == 1 || help)
		return usage(commands, argv[at[0]], help);
	return unknown(commands, both);
}
