/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives a regular file new contents, without ever losing the old ones to a failure. */
#ifndef BASE_REPLACE_H
#define BASE_REPLACE_H

#include "base/base.h"

/*
 * None of these logs its errors, and @path must not be a symbolic link.
 *
 * Readers see all of the old contents or all of the new, and the file keeps its owner, mode and
 * extended attributes. Where a new file cannot take the old one's place, because of a hard link, a
 * mount or our permissions, it is overwritten instead. With @durable, it also survives a crash.
 */
int file__replace(const char *path, const void *data, size_t len, bool durable);

/* Fails now if file__replace() could not create its file later. */
int file__check_replaceable(const char *path);

/* Reserves the space first, so that a full disk leaves the old contents. */
int file__overwrite(int fd, const void *data, size_t len);

int file__write_all(int fd, const void *data, size_t len);

#endif
