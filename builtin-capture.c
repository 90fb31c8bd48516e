// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf capture: a live program's packets and state, saved as a suite for bench. */
#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "capture/capture.h"
#include "capture/suite_writer.h"
#include "counter/profiler/support.h"
#include "packet/packets.h"
#include "target/progs.h"

#define DEFAULT_COUNT 10000

struct capture_opts {
	struct capture_config capture;
	const char *prog;
};

#define O struct capture_opts

static const struct opt capture_opts[] = {
	OPT_STRING('b', "bpf-prog", O, prog, "PROG", "one loaded program, chosen as for stat"),
	OPT_STRING('o', "output", O, capture.directory, "DIR",
		   "write to this new or empty directory"),
	OPT_NUMBER('c', "count", O, capture.count, "PACKETS", 1, 1000000000,
		   "end after so many packets (default: 10000, if nothing else ends it)"),
	TIMEOUT_OPT(O, capture.timeout_ms, 1000000000),
	OPT_NUMBER('s', "snaplen", O, capture.snaplen, "BYTES", ETH_HLEN, PACKET_MAX_LEN,
		   "keep only so much of each packet"),
	OPT_STRING(0, "pcap", O, capture.pcap, "FILE",
		   "take the packets from this capture, and attach no probe"),
	OPT_LIST(0, "skip-map", O, capture.skipped, "GLOB",
		 "leave these maps out; may be repeated"),
	OPT_END(),
};

static int configure(struct capture_opts *opts, struct selectors *selectors, int argc, char **argv)
{
	struct capture_config *config = &opts->capture;
	int nr = command__parse(&capture_command, argc, argv, opts);

	if (nr < 0)
		return nr;
	if (!opts->prog || !config->directory)
		return pr_err(-EINVAL, "capture needs a program and a directory" HINT
				       "as in: perf-bpf capture -b dev:eth0 -o traffic");
	if (streq(config->directory, "-"))
		return pr_err(-EINVAL, "a capture is a directory, and cannot go to stdout");
	config->command = nr ? argv : NULL;
	if (!config->count && !config->timeout_ms && !config->command && !config->pcap)
		config->count = DEFAULT_COUNT;
	return selectors__parse(selectors, opts->prog);
}

static int choose_prog(const struct progs *progs, const char *text, const struct prog **result)
{
	__free char *list = NULL;

	if (progs->all.nr == 1) {
		*result = progs->all.items[0];
		return 0;
	}
	for (size_t i = 0; i < MIN(progs->all.nr, 8); i++)
		text__append(&list, ", ", "%u (%s)", PROG_ARGS(progs->all.items[i]));
	return pr_err(-ENOENT,
		      "'%s' matches %zu programs, and a capture is of one" HINT "give its id: %s",
		      text, progs->all.nr, list ?: "'perf-bpf prog list' shows them");
}

static bool can_probe(const struct prog *prog, bool recordable)
{
	struct probe_support support = { .reason =
						 "such a program is not given the packet itself" };

	if (recordable)
		support = probe_support__on_machine();
	if (!support.reason)
		support = probe_support__on_prog(prog);
	if (support.reason)
		capture__warn_unrecorded(prog, support.reason, support.remedy);
	return !support.reason;
}

static const char *counted(char text[2 * NUMBER_MAX], u64 nr, const char *one, const char *many)
{
	char number[NUMBER_MAX];

	snprintf(text, 2 * NUMBER_MAX, "%s %s", text__number(number, nr, 0, true),
		 nr == 1 ? one : many);
	return text;
}

static void summarize(const char *directory, const struct capture_result *result)
{
	__free char *verdicts = retvals__describe(&result->verdicts);
	char texts[4][2 * NUMBER_MAX];

	pr_note("saved %s%s%s%s, %s with %s, and %s" HINT
		"replay them with: perf-bpf bench --emulate FILE.o --suite %s/" SUITE_FILE,
		counted(texts[0], result->nr_packets, "packet", "packets"), verdicts ? " (" : "",
		verdicts ?: "", verdicts ? ")" : "",
		counted(texts[1], result->nr_maps, "map", "maps"),
		counted(texts[2], result->nr_entries, "entry", "entries"),
		counted(texts[3], result->nr_variables, "variable", "variables"), directory);
	pr_note("the files hold the packets, and any secrets in the maps and variables; read them before you share them");
}

static void capture_opts__exit(struct capture_opts *opts)
{
	command__free_values(&capture_command, opts);
}

static int cmd_capture(int argc, char **argv)
{
	__cleanup(selectors__exit) struct selectors selectors = {};
	__cleanup(progs__exit) struct progs progs = {};
	__cleanup(capture_opts__exit) struct capture_opts opts = {};
	struct capture_config *config = &opts.capture;
	struct capture_result result;
	bool recordable;

	if (configure(&opts, &selectors, argc, argv))
		return STATUS_USAGE;
	if (progs__init(&progs, &selectors) || choose_prog(&progs, opts.prog, &config->prog) ||
	    capture__check_prog(config->prog, &recordable))
		return STATUS_FAILED;
	config->probes = !config->pcap && can_probe(config->prog, recordable);
	if (capture__run(config, &result))
		return STATUS_FAILED;
	summarize(config->directory, &result);
	return result.status;
}

const struct command capture_command = {
	.name = "capture",
	.summary = "Save a live program's packets and state, for bench to replay",
	.usage = "-b PROG -o DIR [OPTIONS] [-- COMMAND]",
	.details =
		"DIR holds users' traffic and all that is in the program's maps, so it is private.\n"
		"Example: perf-bpf capture -b dev:eth0 -o traffic -c 100000",
	.opts = capture_opts,
	.runs_command = true,
	.run = cmd_capture,
};
