// SPDX-License-Identifier: GPL-2.0-only
#include "results/kernels/rows.h"

#include "base/text.h"
#include "format/csv.h"
#include "format/json.h"
#include "format/markup.h"

/* Returns what is left to print of the line. */
static const char *start_line(FILE *out, const struct kernel_rows *rows, const char *line)
{
	if (rows->separator) {
		csv__field(out, rows->separator, rows->release, true);
		fputs(rows->separator, out);
	} else if (rows->json && *line == '{') {
		json_auto_t *release = json__text(rows->release);

		fputs("{\"kernel\": ", out);
		json_dumpf(release, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
		fputs(", ", out);
		return line + 1;
	}
	return line;
}

static void print_heading(FILE *out, const struct kernel_rows *rows)
{
	__free char *release = text__printable(rows->release);

	if (rows->markdown) {
		fputs("\n#### On Linux ", out);
		markdown__code(out, release, false);
		fputs("\n\n", out);
	} else if (!rows->json && !rows->separator) {
		fprintf(out, "\n On Linux %s:\n", release);
	}
}

void kernel_rows__print(FILE *out, void *ctx)
{
	const struct kernel_rows *rows = ctx;
	__cleanup(blob__exit) struct blob text = {};

	if (output__format(&text, rows->print, rows->ctx) || !text.len)
		return;
	print_heading(out, rows);
	for (char *rest = text.data; rest && *rest;)
		fprintf(out, "%s\n", start_line(out, rows, strsep(&rest, "\n")));
}
