// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "base/text.h"
#include "bench/guest.h"
#include "builtin.h"
#include "vm/init.h"
#include "vm/supervisor.h"

/* clang-format off */
const struct command *const all_commands[] = {
	&stat_command,
	&top_command,
	&overhead_command,
	&prog_list_command,
	&prog_profile_command,
	&bench_command,
	&calibrate_command,
	&capture_command,
	&diff_command,
	&record_command,
	&report_command,
	&ftrace_profile_command,
	&ftrace_latency_command,
	&ftrace_command,
	&list_command,
	&doctor_command,
	&complete_command,
	NULL,
};
/* clang-format on */

static int run(int argc, char **argv)
{
	return command__dispatch(all_commands, argc, argv);
}

static int run_in_guest(int argc, char **argv)
{
	static const struct command *const commands[] = { &bench_guest_command, NULL };

	if (!streq(argv[0], SUPERVISOR_NAME))
		return command__dispatch(commands, argc, argv);
	if (streq(argv[SUPERVISOR_NR_ARGS], LOADER_NAME))
		return guest__load_and_measure(argv);
	return supervisor__run(run, argc, argv);
}

int main(int argc, char **argv)
{
	if (init__is_us())
		return init__run(run_in_guest) ? STATUS_FAILED : STATUS_OK;
	log__set_verbosity(0);
	return run(argc, argv);
}
