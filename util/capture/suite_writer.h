/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a captured state as map files and a suite. */
#ifndef CAPTURE_SUITE_WRITER_H
#define CAPTURE_SUITE_WRITER_H

#include "capture/snapshot.h"

#define SUITE_FILE "suite.yaml"

struct suite_writer {
	struct snapshot *snapshot;
	const char *packets; /* the name of their file, or NULL */
	u64 clock;
	u32 cpu;

	size_t nr_maps, nr_variables; /* what it has written */
	u64 nr_entries;
};

/* The suite comes last, so a directory that has one is whole. It logs its errors. */
int suite_writer__write(struct suite_writer *writer);

#endif
