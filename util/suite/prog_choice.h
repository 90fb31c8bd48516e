/* SPDX-License-Identifier: GPL-2.0-only */
/* Which programs a scenario runs, which it only loads, and which it has to leave out. */
#ifndef SUITE_PROG_CHOICE_H
#define SUITE_PROG_CHOICE_H

#include "suite/object.h"
#include "value/node.h"

struct prog_choice {
	const struct suite *suite;
	const struct objects *objects;
	struct node *named;    /* by the scenario; NULL stands for all */
	struct node *selected; /* among those, by --prog; likewise */
	bool static_only;      /* no event needs a run */
};

/* Whether --prog leaves the scenario any of its programs. */
bool prog_choice__is_wanted(struct prog_choice choice);

/* These log their errors. The second finds a --prog that none of the suite's scenarios measures. */
int prog_choice__apply(struct prog_choice choice, struct scenario *scenario);
int prog_choice__check_selected(struct prog_choice choice);

/* Returns the program that the scalar @name names, or NULL after logging an error. */
struct bpf_program *objects__find_named(const struct objects *objects, const struct node *name);

#endif
