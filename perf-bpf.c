// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"

/* clang-format off */
const struct command *const all_commands[] = {
	&stat_command,
	&top_command,
	&prog_list_command,
	&prog_profile_command,
	&bench_command,
	&diff_command,
	&ftrace_profile_command,
	&ftrace_latency_command,
	&list_command,
	&doctor_command,
	&complete_command,
	NULL,
};
/* clang-format on */

int main(int argc, char **argv)
{
	return command__dispatch(all_commands, argc, argv);
}
