/* SPDX-License-Identifier: GPL-2.0-only */
/* A listing in aligned columns, from the rows that -j prints. The cells are untrusted text. */
#ifndef FORMAT_COLUMNS_H
#define FORMAT_COLUMNS_H

#include "format/json.h"

struct column {
	const char *title; /* NULL ends the list */
	const char *key;   /* of the cell in each row's object; it may be missing or null */
};

/* Prints @rows, an array of objects, and takes it over. */
void columns__print(FILE *out, const struct column *columns, json_t *rows);

#endif
