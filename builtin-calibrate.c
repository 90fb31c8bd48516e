// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf calibrate: the description of this machine, for the estimates of --emulate. */
#include "base/log.h"
#include "bench/native/calibrate.h"
#include "builtin.h"
#include "format/output.h"

struct calibrate_opts {
	const char *output;
};

static const struct opt calibrate_opts[] = {
	OPT_STRING('o', "output", struct calibrate_opts, output, "FILE",
		   "write to FILE and not to stdout"),
	OPT_END(),
};

static void print(FILE *out, void *hardware)
{
	json__write(out, hardware__to_json(hardware), true);
}

static int cmd_calibrate(int argc, char **argv)
{
	struct calibrate_opts opts = { .output = "-" };
	__cleanup(results__exit) struct results here = {};
	struct hardware hardware = {};
	int nr = command__parse(&calibrate_command, argc, argv, &opts);

	if (nr > 0)
		log__print(LOG_ERROR, "calibrate takes no operands" HINT "name the file with -o");
	if (nr)
		return STATUS_USAGE;
	results__describe_machine(&here);
	snprintf(hardware.name, sizeof(hardware.name), "%s", here.environment[ENV_CPU]);
	if (output__check(opts.output) || hardware__calibrate(&hardware) ||
	    output__replace(opts.output, print, &hardware))
		return STATUS_FAILED;
	return STATUS_OK;
}

const struct command calibrate_command = {
	.name = "calibrate",
	.summary = "Measure this machine, for the cycles that --emulate estimates",
	.usage = "[-o FILE]",
	.details = "It takes about 16 seconds, and needs root but no PMU.\n"
		   "Example: perf-bpf calibrate -o machine.json",
	.opts = calibrate_opts,
	.run = cmd_calibrate,
};
