/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells one state from another in a line of text, which is saved with the results. */
#ifndef SUITE_STATE_SUMMARY_H
#define SUITE_STATE_SUMMARY_H

#include "suite/suite.h"

struct state_tally {
	size_t nr;
	u32 checksum;
};

/* Those of several layers can be added up. */
struct state_summary {
	struct state_tally variables, entries, sizes;
	size_t bytes;

	/* The captured variables that do not have the values which the object gives them. */
	struct state_tally overridden;
	char overridden_names[200];
};

/* Adds @nr things that go by @name and have this @checksum. Their order does not count. */
void state_tally__count(struct state_tally *tally, size_t nr, const char *name, u64 checksum);

void state_summary__add_overridden(struct state_summary *summary, const char *name, u64 checksum);

/* Returns a text such as "1 variable (1a2b3c4d), 20 map entries (5e6f7a8b)". */
char *state_summary__describe(const struct state_summary layers[NR_LAYERS],
			      const struct scenario *scenario);

#endif
