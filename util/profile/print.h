/* SPDX-License-Identifier: GPL-2.0-only */
/* The forms in which profiles are shown. */
#ifndef PROFILE_PRINT_H
#define PROFILE_PRINT_H

#include <stdint.h>

#include "base/text.h"
#include "format/json.h"
#include "profile/rows.h"

/* table.c: a ranked table of at most @max_rows for each profile, or a JSON object for each row. */
void profiles__print_table(FILE *out, const struct profiles *profiles, enum profile_key key,
			   size_t max_rows);
void profiles__print_json(FILE *out, const struct profiles *profiles, enum profile_key key);

/* The parts of those, for other printers. The first returns printable text. */
char *profile__heading(const struct profiles *profiles, const struct profile *profile);
json_t *profile_row__json(const struct profiles *profiles, const struct profile *profile,
			  const struct frame *frame, enum profile_key key);
void json__set_figure(json_t *row, const char *key, double value);
const char *profile__number(char buf[NUMBER_MAX], double value);
char *printable_code(const char *text); /* tabs become blanks */
void print_untrusted(FILE *out, const char *before, const char *text, const char *after);

/* annotate.c: the source, with costs in the margin. */
void profiles__print_annotated(FILE *out, const struct profiles *profiles);

/* callgrind.c */
void profiles__print_callgrind(FILE *out, const struct profiles *profiles);

/* flamegraph.c. With @old, which is parallel to ->all, the colours show what has changed. */
void profiles__print_folded(FILE *out, const struct profiles *profiles);
void profiles__print_svg(FILE *out, const struct profiles *profiles, const struct profile *old);

#endif
