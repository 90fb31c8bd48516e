// SPDX-License-Identifier: GPL-2.0-only
/* Half-typed command lines, with a line feed between the words. */
#include "cli/complete.h"

static const struct opt opts[] = {
	OPT_HEADING("Heading"),
	OPT_ENTRY(OPT_STRING, 'e', "event", 0, "EVENT", "a value"),
	OPT_REFUSED('M', "metrics", NULL),
	OPT_END(),
};

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct command one = { "a", "listed", .opts = opts, .runs_command = true };
	static const struct command two = { "b c", "listed", .opts = opts };
	__free char *text = xstrndup(size ? (const char *)data : "", size);
	char *words[32], *rest = text;
	struct cursor cursor;
	int nr = 0;

	while (rest && nr < (int)ARRAY_SIZE(words))
		words[nr++] = strsep(&rest, "\n");
	cursor = cursor__find((const struct command *[]){ &one, &two, NULL }, nr, words);
	if (cursor.start > strlen(cursor.word) || (cursor.kind == AT_VALUE && !cursor.opt->arg))
		abort();
	return 0;
}
