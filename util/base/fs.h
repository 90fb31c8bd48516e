/* SPDX-License-Identifier: GPL-2.0-only */
/* Small text files, as sysfs and procfs have them, and file status. Nothing here logs an error. */
#ifndef BASE_FS_H
#define BASE_FS_H

#include <dirent.h>
#include <fts.h>
#include <glob.h>
#include <poll.h>
#include <sys/stat.h>

#include "base/base.h"

DEFINE_CLEANUP(DIR, closedir)
DEFINE_CLEANUP(FTS, fts_close)

/* "/sys", unless PERF_BPF_SYSFS names a made-up tree. */
const char *fs__sysfs(void);

/* Where tracefs is mounted, or NULL. It never mounts it. */
const char *fs__tracefs(void);

/* The contents of a file of up to 64 KiB less the last newline, or NULL with errno set. */
char *fs__read(const char *path_fmt, ...) __printf(1, 2);

int fs__read_long(long *value, const char *path_fmt, ...) __printf(2, 3);
int fs__write(const char *text, const char *path_fmt, ...) __printf(2, 3);
bool fs__exists(const char *path_fmt, ...) __printf(1, 2);

/* The number that follows @key in a file such as /proc/meminfo, or @otherwise. */
long fs__read_field(const char *key, long otherwise, const char *path_fmt, ...) __printf(3, 4);

/* The matching paths in sorted order, possibly none. Free them with globfree(). */
void fs__glob(glob_t *paths, const char *pattern_fmt, ...) __printf(2, 3);

/* Visits all directories, or all files, of each mounted file system of @type. */
void fs__walk_mounts(const char *type, bool directories,
		     void (*visit)(const char *path, const char *root, void *ctx), void *ctx);

static inline bool fs__is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether one of poll()'s @events holds for @fd now. */
static inline bool fd__is_ready(int fd, short events)
{
	return poll(&(struct pollfd){ .fd = fd, .events = events }, 1, 0) > 0;
}

#endif
