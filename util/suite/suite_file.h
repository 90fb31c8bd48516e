/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a suite from a YAML file and from the options, and finds all that is wrong with them. */
#ifndef SUITE_SUITE_FILE_H
#define SUITE_SUITE_FILE_H

#include "suite/suite.h"
#include "value/node.h"

#define SUITE_VERSION	    1
#define SUITE_MAX_SIZE	    (16 * MIB)
#define SUITE_MAX_SCENARIOS 10000

struct suite_request {
	struct node *file;	   /* the root of the suite file, or NULL */
	struct node *options;	   /* a mapping with a scenario's keys, which has the last word */
	const struct rules *rules; /* of the options; they choose scenarios and can need events */
	u32 static_events;
	bool static_only; /* nothing is to be run */
};

/* Both log their errors. The suite has its objects already; with none, it gets only input. */
struct node *suite_file__load(struct document *document, const char *path);
int suite__read(struct suite *suite, const struct suite_request *request);

/*
 * Adds the option --@key @text to @options. It takes "NAME=VALUE" for a key that has a mapping,
 * and "KEY=VALUE,KEY=VALUE" for a packet or a set-up. Logs its errors.
 */
int suite_file__add_option(struct document *document, struct node *options, const char *key,
			   const char *text);

#endif
