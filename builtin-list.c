// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf list: the events that this machine can count. */
#include <fnmatch.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "builtin.h"
#include "event/catalog.h"
#include "event/pmu.h"
#include "format/columns.h"

struct list_opts {
	bool json;
	char **patterns;
	json_t *rows;
};

static const struct opt list_opts[] = {
	JSON_OPT(struct list_opts, json),
	OPT_END(),
};

static const struct column columns[] = {
	{ "EVENT", "event" }, { "KIND", "kind" }, { "ALSO", "alias" }, { "", "description" }, {},
};

static bool matches(const struct event_name *entry, const char *pattern)
{
	if (!fnmatch(pattern, entry->name, FNM_CASEFOLD))
		return true;
	/* perf's short words for two of the kinds. */
	if (streq(pattern, "hw"))
		return streq(entry->kind, "hardware");
	if (streq(pattern, "sw"))
		return streq(entry->kind, "software");
	return streq(entry->kind, pattern) || strcasestr(entry->name, pattern);
}

static void add_row(const struct event_name *entry, void *ctx)
{
	const struct list_opts *opts = ctx;
	bool wanted = !*opts->patterns;

	for (char **pattern = opts->patterns; *pattern; pattern++)
		wanted = wanted || matches(entry, *pattern);
	if (wanted)
		json_array_append_new(opts->rows,
				      json_pack("{so ss ss* ss*}", "event", json__text(entry->name),
						"kind", entry->kind, "alias", entry->alias,
						"description", entry->description));
}

static int cmd_list(int argc, char **argv)
{
	struct list_opts opts = { .patterns = argv };

	if (command__parse(&list_command, argc, argv, &opts) < 0)
		return STATUS_USAGE;
	opts.rows = json_array();
	event_catalog__for_each(true, add_row, &opts);
	if (opts.json)
		json__write(stdout, opts.rows, false);
	else
		columns__print(stdout, columns, opts.rows);

	if (!pmu__nr_cores())
		pr_note("there are no hardware events: this machine has no PMU");
	if (privilege__locked_down())
		pr_note("tracepoints are left out: " LOCKDOWN_REASON);
	else if (!fs__tracefs() || !fs__exists("%s/events", fs__tracefs()))
		pr_note("tracepoints are left out: tracefs is not mounted, or needs root");
	return STATUS_OK;
}

const struct command list_command = {
	.name = "list",
	.summary = "Show the events that this machine can count",
	.usage = "[OPTIONS] [PATTERN...]",
	.details =
		"A PATTERN is a glob, a part of a name, or a kind: hardware, cache, software, tool,\n"
		"pmu, vendor or tracepoint.",
	.opts = list_opts,
	.run = cmd_list,
};
