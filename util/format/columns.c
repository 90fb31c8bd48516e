// SPDX-License-Identifier: GPL-2.0-only
#include "format/columns.h"

#include "base/text.h"

#define MAX_COLUMNS 8
#define MAX_WIDTH   48

static char *cell_text(const json_t *row, const struct column *column)
{
	const json_t *cell = row ? json_object_get(row, column->key) : NULL;

	if (!row)
		return xstrdup(column->title);
	if (json_is_integer(cell))
		return xasprintf("%" JSON_INTEGER_FORMAT, json_integer_value(cell));
	if (json_is_boolean(cell))
		return xstrdup(json_is_true(cell) ? "yes" : "no");
	return text__printable(json_string_value(cell) ?: "");
}

/* @row NULL is the header. */
static void print_row(FILE *out, const struct column *columns, const int *widths, const json_t *row)
{
	int gap = 0;

	for (int i = 0; columns[i].title; i++) {
		__free char *text = cell_text(row, &columns[i]);

		if (*text)
			gap -= fprintf(out, "%*s%s", gap, "", text);
		gap = MAX(gap + widths[i] + 2, 2);
	}
	fputc('\n', out);
}

void columns__print(FILE *out, const struct column *columns, json_t *rows)
{
	int widths[MAX_COLUMNS] = {};

	/* One past the last row is NULL, the header. */
	for (size_t at = 0; at <= json_array_size(rows); at++) {
		for (int i = 0; columns[i].title; i++) {
			__free char *text = cell_text(json_array_get(rows, at), &columns[i]);

			widths[i] = MAX(widths[i], MIN((int)strlen(text), MAX_WIDTH));
		}
	}
	print_row(out, columns, widths, NULL);
	json__for_each(rows, row)
		print_row(out, columns, widths, row);
	json_decref(rows);
}
