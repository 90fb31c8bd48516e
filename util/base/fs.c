// SPDX-License-Identifier: GPL-2.0-only
#include "base/fs.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/vfs.h>

#include "base/text.h"

#define FILE_MAX 65536

/* A path that is too long becomes the empty one, which names no file. */
#define format_path(path, fmt)                                         \
	do {                                                           \
		if (text__format_args(path, fmt) >= (int)sizeof(path)) \
			(path)[0] = '\0';                              \
	} while (0)

const char *fs__sysfs(void)
{
	return secure_getenv("PERF_BPF_SYSFS") ?: "/sys";
}

const char *fs__tracefs(void)
{
	static const char *const places[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
	struct statfs fs;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (!statfs(places[i], &fs) && fs.f_type == TRACEFS_MAGIC)
			return places[i];
	}
	return NULL;
}

char *fs__read(const char *path_fmt, ...)
{
	char path[PATH_MAX], text[FILE_MAX];
	size_t len = 0;
	ssize_t got;
	int fd, err;

	format_path(path, path_fmt);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	while ((got = read(fd, text + len, sizeof(text) - len)) > 0)
		len += got;
	err = got < 0 ? errno : len == sizeof(text) ? EFBIG : 0;
	close(fd);
	errno = err;
	return err ? NULL : xstrndup(text, len - (len && text[len - 1] == '\n'));
}

int fs__read_long(long *value, const char *path_fmt, ...)
{
	__free char *text = NULL;
	char path[PATH_MAX], *end;
	long number;

	format_path(path, path_fmt);
	text = fs__read("%s", path);
	if (!text)
		return -errno;
	number = strtol(text, &end, 10);
	if (end == text || *end)
		return -EINVAL;
	*value = number;
	return 0;
}

long fs__read_field(const char *key, long otherwise, const char *path_fmt, ...)
{
	__free char *text = NULL;
	char path[PATH_MAX], *field;

	format_path(path, path_fmt);
	text = fs__read("%s", path);
	field = strstr(text ?: "", key);
	return field ? strtol(field + strlen(key), NULL, 10) : otherwise;
}

int fs__write(const char *text, const char *path_fmt, ...)
{
	__close int fd = -1;
	char path[PATH_MAX];

	format_path(path, path_fmt);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	return fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;
}

bool fs__exists(const char *path_fmt, ...)
{
	char path[PATH_MAX];

	format_path(path, path_fmt);
	return !access(path, F_OK);
}

void fs__glob(glob_t *paths, const char *pattern_fmt, ...)
{
	char pattern[PATH_MAX];

	format_path(pattern, pattern_fmt);
	memset(paths, 0, sizeof(*paths));
	if (glob(pattern, 0, NULL, paths))
		paths->gl_pathc = 0;
}

void fs__walk_mounts(const char *type, bool directories,
		     void (*visit)(const char *path, const char *root, void *ctx), void *ctx)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");

	for (struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		char *roots[] = { mount->mnt_dir, NULL };
		__cleanup(fts_close_p) FTS *tree = NULL;

		if (strcmp(mount->mnt_type, type) != 0)
			continue;
		tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
		for (FTSENT *entry; tree && (entry = fts_read(tree));) {
			if (entry->fts_info == (directories ? FTS_D : FTS_F))
				visit(entry->fts_path, mount->mnt_dir, ctx);
		}
	}
	if (mounts)
		endmntent(mounts);
}
