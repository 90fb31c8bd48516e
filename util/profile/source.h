/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile has the text of each line that has code. The lines between them come from the source
 * file, if it is here and still has that text.
 */
#ifndef PROFILE_SOURCE_H
#define PROFILE_SOURCE_H

#include "base/blob.h"
#include "profile/profile.h"

#define SOURCE_CONTEXT 3UL /* lines that are shown around those with code */

typedef VEC(const struct frame *) frame_list_t;

struct source_file {
	struct blob blob;
	VEC(char *) lines;
};

/* Reads the file that the lines @code are in. If it cannot, it says why and leaves @source empty. */
void source_file__find(struct source_file *source, const frame_list_t *code);
void source_file__exit(struct source_file *source);

#endif
