// SPDX-License-Identifier: GPL-2.0-only
#include "format/csv.h"

#include "base/log.h"
#include "base/text.h"

/* A line break survives inside quotes. Other control characters could drive a terminal. */
static char *escape_controls(const char *field)
{
	char *escaped = NULL;

	if (!strchr(field, '\n'))
		return text__printable(field);
	for_each_word(line, field, "\n") {
		__free char *printable = text__printable(line);

		text__append(&escaped, "\n", "%s", printable);
	}
	return escaped;
}

/* The end of a field and the start of the separator after it can spell a separator too. */
static bool needs_quotes(const char *field, const char *separator)
{
	size_t len = strlen(field);

	return strstr(field, separator) || strpbrk(field, "\"\n") ||
	       (len && strchr(separator, field[len - 1]));
}

void csv__field(FILE *out, const char *separator, const char *field, bool text)
{
	__free char *safe = escape_controls(field);
	/* A spreadsheet would run these; an apostrophe makes them text. */
	const char *guard = text && *safe && strchr("=+-@", *safe) ? "'" : "";

	if (!needs_quotes(safe, separator) && !strpbrk(guard, separator)) {
		fprintf(out, "%s%s", guard, safe);
		return;
	}
	fprintf(out, "\"%s", guard);
	for (const char *c = safe; *c; c++) {
		if (*c == '"')
			fputc('"', out);
		fputc(*c, out);
	}
	fputc('"', out);
}

void csv__plain(FILE *out, const char *separator, const char *field)
{
	if (needs_quotes(field, separator))
		csv__field(out, separator, field, false);
	else
		fputs(field, out);
}

int csv__parse_separator(const char *arg, void *separator)
{
	if (!*arg || strpbrk(arg, "\"\r\n"))
		return pr_err(-EINVAL,
			      "-x needs a separator without quotes or line breaks" HINT "try -x,");
	*(const char **)separator = streq(arg, "\\t") ? "\t" : arg;
	return 0;
}
