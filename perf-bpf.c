// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"

const struct command *const all_commands[] = {
	&stat_command,		 &top_command,
	&bench_command,		 &diff_command,
	&ftrace_profile_command, &ftrace_latency_command,
	&complete_command,	 NULL,
};

int main(int argc, char **argv)
{
	return command__dispatch(all_commands, argc, argv);
}
