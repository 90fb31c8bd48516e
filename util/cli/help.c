// SPDX-License-Identifier: GPL-2.0-only
/* A command's --help, made from its option table. */
#include "base/text.h"
#include "cli/command.h"

#define HELP_COLUMN 30

static void print_opts(const struct opt *table, FILE *out)
{
	for_each_opt(table, opt) {
		int width;

		if (opt->type == OPT_HEADING)
			fprintf(out, "\n%s:\n", opt->help);
		if (opt->type == OPT_HEADING || opt->type == OPT_REFUSED)
			continue;

		width = opt->letter ? fprintf(out, "  -%c, ", opt->letter) : fprintf(out, "      ");
		width += fprintf(out, "--%s", opt->name);
		if (opt->alias)
			width += fprintf(out, ", --%s", opt->alias);
		if (opt->arg)
			width += fprintf(out, opt->implied ? "[=%s]" : " %s", opt->arg);
		if (width >= HELP_COLUMN) {
			fputc('\n', out);
			width = 0;
		}
		fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", opt->help);
	}
}

void command__help(const struct command *command, FILE *out)
{
	const char *lead = "usage:";

	for_each_word(form, command->usage, "\n")
		fprintf(out, "%6s perf-bpf %s %s\n", take(lead, ""), command->name, form);
	fprintf(out, "\n%s.\n", command->summary);
	if (!command->opts || command->opts->type != OPT_HEADING)
		fputc('\n', out);
	print_opts(command->opts, out);
	print_opts(common_opts, out);
	if (command->details)
		fprintf(out, "\n%s\n", command->details);
}
