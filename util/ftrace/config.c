// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/config.h"

#include <ctype.h>
#include <limits.h>

#include "base/log.h"
#include "base/text.h"

static int parse_amount(const char *name, const char *text, u64 *value)
{
	if (!text || text__to_u64(text, 10, value) || *value > INT_MAX)
		return pr_err(-EINVAL, "--graph-opts takes %s=N, with a whole number up to %d",
			      name, INT_MAX);
	return 0;
}

/* perf takes "noirqs=1" too. */
static int parse_switch(const char *name, const char *text, bool *value)
{
	if (text && !streq(text, "0") && !streq(text, "1"))
		return pr_err(-EINVAL, "--graph-opts takes %s without a value", name);
	*value = !text || streq(text, "1");
	return 0;
}

static int parse_graph_opt(struct graph_opts *opts, char *value)
{
	const char *name = strsep(&value, "=");

	if (streq(name, "depth"))
		return parse_amount(name, value, &opts->depth);
	if (streq(name, "thresh"))
		return parse_amount(name, value, &opts->thresh_us);
	if (streq(name, "nosleep-time"))
		return parse_switch(name, value, &opts->no_sleep);
	if (streq(name, "noirqs"))
		return parse_switch(name, value, &opts->no_irqs);
	return pr_err(-EINVAL,
		      "--graph-opts has no '%.64s'" HINT
		      "it takes depth=N, thresh=MICROSECONDS, nosleep-time and noirqs",
		      name);
}

int graph_opts__parse(const char *arg, void *opts)
{
	for_each_word(word, arg, ",") {
		if (parse_graph_opt(opts, text__trim(word)))
			return -EINVAL;
	}
	return 0;
}

int buffer_size__parse(const char *arg, void *kb)
{
	static const char units[] = "BKMG";
	size_t len = strlen(arg);
	const char *unit = len ? strchr(units, toupper((u8)arg[len - 1])) : NULL;
	__free char *digits = xstrndup(arg, len ? len - 1 : 0);
	u64 bytes;

	if (!unit || text__to_u64(digits, 10, &bytes) ||
	    __builtin_mul_overflow(bytes, 1ULL << 10 * (unit - units), &bytes))
		return pr_err(-EINVAL,
			      "'%.64s' is not a size" HINT
			      "write a whole number and one of B, K, M and G, as in -m 16M",
			      arg);
	if (bytes < 1024)
		return pr_err(-EINVAL, "a buffer of %s is too small" HINT "give -m 1K or more",
			      arg);
	*(u64 *)kb = bytes / 1024;
	return 0;
}
