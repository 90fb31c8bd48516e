/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Brings the host's files into a guest as they are asked for. That costs context switches and
 * system calls, which tracers would see, so it is done in a rehearsal, where nothing is measured.
 * The guest that is measured then starts with those files, and has no fetcher.
 */
#ifndef VM_FILES_FETCHER_H
#define VM_FILES_FETCHER_H

#include "base/base.h"

/* A request through the mailbox is [FETCH_REQUEST, enum fetch_kind, the encoded path]. */
#define FETCH_REQUEST "fetch"

enum fetch_kind {
	FETCH_NAME,	/* a directory, a link, or a placeholder for a file */
	FETCH_CONTENTS, /* of a placeholder */
	FETCH_LISTING,	/* the names in a directory */
};

/* A placeholder is an empty file of this date. */
#define PLACEHOLDER_MTIME 1

/* The answer is any number of these, each followed by its path and its data. */
struct fetched_entry {
	u32 mode, mtime;
	u32 path_size, len;
};

/* From now on, this thread and its children find the host's files. It reports its errors. */
int fetcher__start(void);

#endif
