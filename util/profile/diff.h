/* SPDX-License-Identifier: GPL-2.0-only */
/* Old profiles against new ones. Lines are matched by their function and text. */
#ifndef PROFILE_DIFF_H
#define PROFILE_DIFF_H

#include "profile/rows.h"

#define NOTE_LACKS_TEXT                                                                                            \
	"lines cannot be compared, and new ones that never ran are not listed, since an object lacks their text; " \
	"the compiler leaves that out with -ffile-prefix-map or -fdebug-prefix-map"

/* A zeroed one has nothing to show. */
struct profile_diff {
	struct profiles new;	 /* with the profiles and the events that both sides have */
	VEC(struct profile) old; /* parallel to ->new.all, and with the same frames */
	VEC(u32) untested;	 /* the frames of new or changed lines that never ran */
	u32 *partner;		 /* for each old frame, its position among those; may be NULL */
	bool lacks_text;	 /* so lines cannot be matched */
};

/* Returns why the two cannot be compared, as a sentence, or NULL. */
const char *profile_diff__init(struct profile_diff *diff, const struct profiles *old,
			       const struct profiles *new);
void profile_diff__exit(struct profile_diff *diff);

/* Warns of each profile that the comparison has had to leave out. */
void profile_diff__warn_of_unpaired(const struct profile_diff *diff, const struct profiles *old,
				    const struct profiles *new);

enum diff_style {
	DIFF_TABLE,
	DIFF_MARKDOWN,
	DIFF_JSON
};

/* Prints up to @max_rows rows that differ, for one of ->new.all. */
void profile_diff__print(FILE *out, const struct profile_diff *diff, const struct profile *profile,
			 enum profile_key key, size_t max_rows, enum diff_style style);

/* Prints the lines that differ in @event, which is a position among ->new.events. */
void profile_diff__explain(FILE *out, const struct profile_diff *diff,
			   const struct profile *profile, int event, size_t max_rows,
			   enum diff_style style);

/* Lists ->untested, if there are any, or says why they are not known. */
void profile_diff__print_untested(FILE *out, const struct profile_diff *diff,
				  enum diff_style style);

/* line_match.c */
struct line_match {
	u32 *partner; /* for each old frame: the new one, or STACK_NONE */
	bool *known;  /* for each new frame: the old code has a line with this text */
};

/* With @complete, the frames are all the lines that have code, so edited ones can be paired too. */
void line_match__init(struct line_match *match, const struct frames *old, const struct frames *new,
		      bool complete);
void line_match__exit(struct line_match *match);

#endif
