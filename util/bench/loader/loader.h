/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * bench --emulate -- COMMAND. The command runs first in each guest. If there are no object files,
 * its rehearsal (vm/fetcher.h) also gives the outline of what it loads, by which the suite is read.
 */
#ifndef BENCH_LOADER_LOADER_H
#define BENCH_LOADER_LOADER_H

#include "suite/suite.h"
#include "vm/command.h"

/* The first of the words that the guest gets, after those of the supervisor. */
#define LOADER_NAME "loader"

/* A zeroed one has no command. */
struct loader_config {
	char **command;
	const char *ready;
	struct emulate_config emulate;

	char *selectors;
	char *rehearsed_kernel;
	struct vm_command guest;
};

void loader_config__exit(struct loader_config *loader);

/*
 * All of these report their errors. The first makes the outline the object of @suite, and gives the
 * names of the programs that the @lists of -b stand for.
 */
int loader__find_progs(struct loader_config *loader, const struct vm_config *vm,
		       const str_list_t *lists, struct suite *suite, name_list_t *selected);

/* Refuses what only the loader can do. */
int loader__check_suite(const struct suite *suite);

/* After this, the caller adds its files to ->guest.vm and calls vm_command__perform(). */
int loader__rehearse(struct loader_config *loader, const struct vm_config *vm);

/* In the guest: runs the command. Unless the guest @has_suite, it then sends the outline. */
int loader__run(char **argv, bool has_suite);

#endif
