/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds packets and members of a context that no program would be given. */
#ifndef SUITE_UNUSED_INPUT_H
#define SUITE_UNUSED_INPUT_H

#include "suite/object.h"
#include "value/node.h"

/* A zeroed list is empty. */
struct input_users {
	u64 types;	   /* a bit for each type of program */
	const char *first; /* the name of a program */
	bool unknown;	   /* a scenario's programs are not known, or are only loaded */
};

/* Adds the programs that a set-up of @scenario runs; without @setup, all that the scenario runs. */
void input_users__add(struct input_users *users, const struct objects *objects,
		      const struct scenario *scenario, const struct setup *setup);

/* Reports a key of @mapping, which may be NULL, that none of the users takes. */
int input_users__check(const struct input_users *users, const struct node *mapping);

#endif
