/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the keys data, pcap, packet and ctx. Scenarios with the same packets share them. */
#ifndef SUITE_INPUT_READER_H
#define SUITE_INPUT_READER_H

#include "base/keymap.h"
#include "suite/object.h"
#include "value/node.h"

/* Set ->suite, and zero the rest. Exit ->by_origin in the end. */
struct input_reader {
	struct suite *suite;
	struct keymap by_origin; /* the positions of the suite's inputs */
	size_t bytes;
};

/* Returns the first of the values of @mapping that name packets, or NULL. */
const struct node *input__find(const struct node *mapping);

/*
 * Reads the packets that @mapping names, or else gives the default one. @defaults is as for
 * packets__build(). These log their errors.
 */
int input_reader__read(struct input_reader *reader, const struct node *mapping,
		       struct node *defaults, const struct packets **packets);

/* Adds the members of @ctx, which is NULL, a mapping or a list of them. */
int input__add_context(struct input *input, struct node *ctx);

/* unused_input.c: the programs that an input goes to. A zeroed list is empty. */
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
