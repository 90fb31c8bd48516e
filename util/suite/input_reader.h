/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the keys data, pcap, packet and ctx. Scenarios with the same packets share them. */
#ifndef SUITE_INPUT_READER_H
#define SUITE_INPUT_READER_H

#include "base/keymap.h"
#include "suite/suite.h"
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

#endif
