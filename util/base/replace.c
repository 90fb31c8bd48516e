// SPDX-License-Identifier: GPL-2.0-only
#include "base/replace.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/hash.h"

/* The new contents. They get a name only when they are whole, so a kill leaves nothing behind. */
struct draft {
	char *path;
	bool named;
	int fd;
};

static void draft__discard(struct draft *draft)
{
	close_fd(&draft->fd);
	if (draft->named)
		unlink(draft->path);
	free(draft->path);
}

/* The name depends on the target alone, so that the next session removes one that is left over. */
static int draft__open(struct draft *draft, const char *target)
{
	__free char *copy = xstrdup(target);
	const char *directory = dirname(copy), *name = strrchr(target, '/');

	draft->path = xasprintf("%s/.perf-bpf-%08x", directory,
				(u32)hash__text(name ? name + 1 : target));
	unlink(draft->path);
	draft->fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
	/* NFS and FAT have no files without a name. */
	if (draft->fd < 0 && errno == EOPNOTSUPP) {
		draft->fd = open(draft->path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
		draft->named = draft->fd >= 0;
	}
	return draft->fd < 0 ? -errno : 0;
}

/* Access lists and security labels are among the attributes. */
static int draft__imitate(const struct draft *draft, const char *target, const struct stat *st)
{
	__free char *names = xcalloc(XATTR_LIST_MAX, 1);
	__free char *value = xcalloc(XATTR_SIZE_MAX, 1);
	ssize_t len = listxattr(target, names, XATTR_LIST_MAX);

	if (fchown(draft->fd, st->st_uid, st->st_gid) || fchmod(draft->fd, st->st_mode & 0777))
		return -errno;
	for (const char *name = names; name - names < len; name += strlen(name) + 1) {
		ssize_t size = getxattr(target, name, value, XATTR_SIZE_MAX);

		if (size < 0 || fsetxattr(draft->fd, name, value, size, 0))
			return -errno;
	}
	return 0;
}

static int draft__commit(struct draft *draft, const char *target)
{
	__free char *self = xasprintf("/proc/self/fd/%d", draft->fd);

	if (!draft->named && linkat(AT_FDCWD, self, AT_FDCWD, draft->path, AT_SYMLINK_FOLLOW))
		return -errno;
	draft->named = true;
	if (close(take_fd(draft->fd)) || rename(draft->path, target))
		return -errno;
	draft->named = false;
	return 0;
}

int file__write_all(int fd, const void *data, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t written = write(fd, (const char *)data + done, len - done);

		if (written <= 0)
			return written ? -errno : -EIO;
		done += written;
	}
	return 0;
}

static bool is_out_of_space(int err)
{
	return err == -ENOSPC || err == -EDQUOT || err == -EFBIG;
}

int file__overwrite(int fd, const void *data, size_t len)
{
	int err;

	if (len && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)len) && is_out_of_space(-errno))
		return -errno;
	err = file__write_all(fd, data, len);
	if (!err && ftruncate(fd, (off_t)len))
		return -errno;
	return err;
}

static int overwrite(const char *path, const void *data, size_t len, bool durable)
{
	__close int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	int err = fd < 0 ? -errno : file__overwrite(fd, data, len);

	if (!err && durable && fsync(fd))
		return -errno;
	return err;
}

static int rename_over(const char *path, const struct stat *old, const void *data, size_t len,
		       bool durable)
{
	__cleanup(draft__discard) struct draft draft = { .fd = -1 };
	int err = first_of(draft__open(&draft, path), old ? draft__imitate(&draft, path, old) : 0,
			   file__write_all(draft.fd, data, len));

	if (!err && durable && fsync(draft.fd))
		return -errno;
	return err ?: draft__commit(&draft, path);
}

int file__replace(const char *path, const void *data, size_t len, bool durable)
{
	struct stat st;
	bool exists = !stat(path, &st);
	int err;

	if (exists && st.st_nlink > 1)
		return overwrite(path, data, len, durable);
	err = rename_over(path, exists ? &st : NULL, data, len, durable);
	if (err && err != -EIO && !is_out_of_space(err))
		return overwrite(path, data, len, durable);
	return err;
}

int file__check_replaceable(const char *path)
{
	__free char *directory = xstrdup(path);

	if (!faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
		return 0;
	if (errno != ENOENT || faccessat(AT_FDCWD, dirname(directory), W_OK | X_OK, AT_EACCESS))
		return -errno;
	return 0;
}
