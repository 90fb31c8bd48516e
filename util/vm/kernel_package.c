// SPDX-License-Identifier: GPL-2.0-only
#include "vm/kernel_package.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <sys/wait.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "os/loop.h"
#include "os/workload.h"

#define WALK_FDS 16

static int extract(const char *path, const char *root)
{
	const char *argv[] = { "dpkg-deb", "--extract", "--", path, root, NULL };
	__cleanup(blob__exit) struct blob said = {};
	int status = workload__capture(argv, &said, MIB);

	if (signals__pending())
		return -EINTR;
	if (status > 0)
		return pr_err(-EIO,
			      "cannot unpack '%s' into '%s': %.*s" HINT
			      "download it again, or set TMPDIR if there is no room",
			      path, root, (int)strcspn(said.data, "\n"), said.data);
	return status;
}

/* A package's file is named linux-PART-RELEASE_VERSION_ARCH.deb. This returns what follows PART. */
static const char *after_part(const char *name)
{
	static const char *const parts[] = { "image", "image-unsigned", "binary", "base",
					     "modules" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		__free char *pattern = xasprintf("linux-%s-[0-9]*.deb", parts[i]);

		if (!fnmatch(pattern, name, 0))
			return name + strlen("linux-") + strlen(parts[i]);
	}
	return NULL;
}

static bool is_other_part(const char *name, const char *other)
{
	return after_part(name) && after_part(other) && !streq(name, other) &&
	       streq(after_part(name), after_part(other));
}

static int extract_other_parts(const char *path, const char *root)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	__free char *copy = xstrdup(path);
	const char *parent = dirname(copy);
	__cleanup(closedir_p) DIR *dir = opendir(parent);
	int err = 0;

	for (struct dirent *entry; dir && !err && (entry = readdir(dir));) {
		__free char *other = xasprintf("%s/%s", parent, entry->d_name);

		if (is_other_part(name, entry->d_name))
			err = extract(other, root);
	}
	return err;
}

static int remove_entry(const char *path, const struct stat *st __maybe_unused,
			int type __maybe_unused, struct FTW *walk __maybe_unused)
{
	return remove(path);
}

/* The cleaner has a process group of its own, so that it outlives a SIGKILL for all of ours. */
static int start_cleaner(struct kernel_package *package)
{
	int ends[2];
	char byte;

	if (pipe(ends))
		return -errno;
	package->in_use = ends[1];
	package->cleaner = fork();
	if (!package->cleaner) {
		close(ends[1]);
		if (read(ends[0], &byte, 1) ||
		    nftw(package->root, remove_entry, WALK_FDS, FTW_DEPTH | FTW_PHYS))
			pr_warn("cannot remove '%s': %m", package->root);
		_exit(0);
	}
	close(ends[0]);
	return package->cleaner < 0 || setpgid(package->cleaner, 0) ? -errno : 0;
}

static bool boot_has(const char *root, const char *pattern)
{
	__free char *boot = xasprintf("%s/boot", root);
	__cleanup(closedir_p) DIR *dir = opendir(boot);

	for (struct dirent *entry; dir && (entry = readdir(dir));) {
		if (!fnmatch(pattern, entry->d_name, 0))
			return true;
	}
	return false;
}

/* The modules are most of a package. They come after /boot, and tar stops before them. */
static bool extract_boot(const char *path, const char *root)
{
	static const char script[] =
		"dpkg-deb --fsys-tarfile -- \"$0\" | tar -x --occurrence -C \"$1\" ./boot";
	const char *argv[] = { "/bin/sh", "-c", script, path, root, NULL };
	__cleanup(blob__exit) struct blob said = {};

	return !workload__capture(argv, &said, MIB) && boot_has(root, "vmlinu[xz]-*") &&
	       boot_has(root, "config-*");
}

/* The tar of dpkg-deb may outlive us. It inherits the pipe, so the cleaner waits for it. */
static int extract_all(const struct kernel_package *package, const char *path)
{
	int err;

	fcntl(package->in_use, F_SETFD, 0);
	err = extract(path, package->root) ?: extract_other_parts(path, package->root);
	fcntl(package->in_use, F_SETFD, FD_CLOEXEC);
	return err;
}

int kernel_package__unpack(struct kernel_package *package, const char *path)
{
	const char *parent = secure_getenv("TMPDIR") ?: "/tmp";
	int err;

	/* The cleaner inherits this, and so only SIGKILL ends it early. */
	signals__hold();
	package->root = xasprintf("%s/perf-bpf-kernel.XXXXXX", parent);
	if (!mkdtemp(package->root) || start_cleaner(package)) {
		err = pr_errno("cannot make a directory in '%s' for the kernel", parent);
		rmdir(package->root);
		return err;
	}
	if (!extract_boot(path, package->root))
		return signals__pending() ? -EINTR : extract_all(package, path);
	fcntl(package->in_use, F_SETFD, FD_CLOEXEC);
	package->unfinished = xstrdup(path);
	return 0;
}

/* Every package has its copyright in /usr, so that is there once this has been done. */
int kernel_package__unpack_modules(const struct kernel_package *package)
{
	if (!package->unfinished || fs__exists("%s/usr", package->root))
		return 0;
	return extract_all(package, package->unfinished);
}

void kernel_package__remove(struct kernel_package *package)
{
	if (package->in_use)
		close(package->in_use);
	if (package->cleaner > 0)
		waitpid(package->cleaner, NULL, 0);
	free(package->unfinished);
	free(package->root);
	*package = (struct kernel_package){};
}
