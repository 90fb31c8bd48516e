// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf top: which BPF programs are expensive, live. */
#include <locale.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "top/top.h"

#define SORT_KEYS "cpu|time|runs|memory|name|type|id"

struct top_opts {
	struct top_config top;
	str_list_t progs;
	long interval_ms;
};

static int parse_sort(const char *arg, void *value)
{
	for (enum sort_key key = 0; key < NR_SORT_KEYS; key++) {
		if (streq(arg, sort_key_names[key])) {
			*(enum sort_key *)value = key;
			return 0;
		}
	}
	return pr_err(-EINVAL, "top cannot sort by '%.64s'" HINT "choose one of " SORT_KEYS, arg);
}

static int parse_filter(const char *arg, void *value)
{
	if (snprintf(value, FILTER_MAX, "%s", arg) < FILTER_MAX)
		return 0;
	return pr_err(-E2BIG, "the filter is longer than %d bytes" HINT "-b takes whole names",
		      FILTER_MAX - 1);
}

#define O struct top_opts

static const struct opt top_opts[] = {
	PROGS_OPT(O, progs),
	INTERVAL_OPT(O, interval_ms),
	INTERVAL_COUNT_OPT('n', O, top.interval_count),
	OPT_CUSTOM('s', "sort", O, top.ranking.sort, SORT_KEYS, parse_sort,
		   "sort the rows by this column (default: cpu)"),
	OPT_FLAG('r', "reverse", O, top.ranking.reversed, "reverse the order of the rows"),
	OPT_CUSTOM('f', "filter", O, top.ranking.filter, "TEXT", parse_filter,
		   "show only the rows that have TEXT"),
	OPT_FLAG('i', "hide-idle", O, top.ranking.hide_idle, "show only the programs that ran"),
	OPT_STRING('e', "event", O, top.events, "EVENTS",
		   "count these events after Enter (default: cycles,instructions)"),
	RAW_OPT(O, top.session.counter.raw),
	OPT_FLAG(0, "plain", O, top.plain, "print plain intervals, also on a terminal"),
	OPT_END(),
};

static int configure(struct top_opts *opts, int argc, char **argv)
{
	__cleanup(evlist__exit) struct evlist events = {};
	struct selectors *progs = &opts->top.session.target.progs;
	int err = command__parse(&top_command, argc, argv, opts);

	if (err > 0)
		return pr_err(-EINVAL,
			      "top takes no operand such as '%.64s'" HINT "-b chooses programs",
			      argv[0]);
	opts->top.interval = opts->interval_ms * NSEC_PER_MSEC;
	if (!err && !opts->progs.nr)
		err = selectors__parse(progs, "all");
	vec__for_each(&opts->progs, list)
		err = err ?: selectors__parse(progs, *list);
	/* A misspelt event is better found now than at the first Enter. */
	return err ?: evlist__parse(&events, opts->top.events);
}

static void top_opts__exit(struct top_opts *opts)
{
	session_config__exit(&opts->top.session);
	command__free_values(&top_command, opts);
}

static int cmd_top(int argc, char **argv)
{
	__cleanup(top_opts__exit) struct top_opts opts = {
		.top = { .ranking.sort = SORT_CPU, .events = "cycles,instructions" },
		.interval_ms = 1000,
	};

	/* Only for the widths of characters: numbers look the same everywhere. */
	setlocale(LC_CTYPE, "");
	if (configure(&opts, argc, argv))
		return STATUS_USAGE;
	return top__run(&opts.top) ? STATUS_FAILED : STATUS_OK;
}

const struct command top_command = {
	.name = "top",
	.summary = "Show which BPF programs are expensive, live",
	.usage = "[OPTIONS]",
	.details = "On a terminal, ? lists the keys, and Enter profiles the chosen program.",
	.opts = top_opts,
	.run = cmd_top,
};
