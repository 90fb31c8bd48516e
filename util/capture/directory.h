/* SPDX-License-Identifier: GPL-2.0-only */
/* The private directory of a capture. It is kept whole, or else all that we made is removed. */
#ifndef CAPTURE_DIRECTORY_H
#define CAPTURE_DIRECTORY_H

#include <dirent.h>

#include "base/vec.h"

/* A zeroed one is closed. All of these functions log their errors. */
struct directory {
	const char *path;
	DIR *dir;
	bool created, kept;
	mode_t old_mode;
	VEC(char *) files;
};

/* Creates it, or takes one that is empty. */
int directory__open(struct directory *directory, const char *path);

/* A new file, or NULL. It never replaces one. */
FILE *directory__create(struct directory *directory, const char *name);

/* A file to write and read back, which is gone once it is closed. */
FILE *directory__scratch(struct directory *directory);

/* Fails if any write to @file has. The second closes it too. */
int directory__check(const struct directory *directory, FILE *file);
int directory__finish(const struct directory *directory, FILE *file);

/* Removes our files, unless ->kept is set. */
void directory__close(struct directory *directory);

#endif
