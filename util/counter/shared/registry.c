// SPDX-License-Identifier: GPL-2.0-only
#include "counter/shared/registry.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "kernel/map.h"

#define PIN_NAME       "registry"
#define MAP_NAME       "perf_bpf_index"
#define INDEX_SIZE_MAX 65536
#define NAP_MAX_USEC   50000

#define problem(registry, status, ...)               \
	({                                           \
		char *text = xasprintf(__VA_ARGS__); \
		free((registry)->problem);           \
		(registry)->problem = text;          \
		status;                              \
	})

static enum registry_status failure(struct registry *registry, const char *path, int err)
{
	enum registry_status status = REGISTRY_BROKEN;

	if (err == ENOENT)
		status = REGISTRY_ABSENT;
	else if (err == EACCES || err == EPERM)
		status = REGISTRY_DENIED;
	return problem(registry, status, "cannot open '%s': %s", path, strerror(err));
}

/* The kernel fills in the information of whichever kind of object it is given. */
static bool get_map_info(int fd, struct bpf_map_info *info)
{
	__free char *text = fs__read("/proc/self/fdinfo/%d", fd);

	return (!text || strstr(text, "\nmap_type:")) && !map__info(fd, info);
}

static enum registry_status foreign(struct registry *registry, const char *path)
{
	__close int fd = bpf_obj_get(path);
	struct bpf_map_info info = {};

	if (fd >= 0 && get_map_info(fd, &info) && streq(info.name, MAP_NAME) &&
	    path == registry->path)
		return problem(registry, REGISTRY_BROKEN,
			       "'%s' is part of a registry: name its directory", path);
	if (info.id)
		return problem(registry, REGISTRY_FOREIGN,
			       "'%s' is not perf-bpf's: it is the BPF map %u (%s)", path, info.id,
			       *info.name ? info.name : "unnamed");
	return problem(registry, REGISTRY_FOREIGN, "'%s' is not perf-bpf's%s", path,
		       fd >= 0 ? ": it is a BPF program or link" : "");
}

/* Judges a path that is not there by the nearest directory above it. */
static int check_bpffs(const char *path)
{
	__free char *copy = xstrdup(path);
	char *at = copy;
	struct statfs fs;

	while (statfs(at, &fs)) {
		if ((errno != ENOENT && errno != ENOTDIR) || streq(at, "."))
			return -errno;
		at = dirname(at);
	}
	return (u32)fs.f_type == BPF_FS_MAGIC ? 0 : -EMEDIUMTYPE;
}

static enum registry_status check_path(struct registry *registry)
{
	const char *path = registry->path;
	__free char *copy = xstrdup(path);
	const char *name = basename(copy);
	int err = check_bpffs(path);

	/* Also while it is not there: perf would no longer be able to make it. */
	if (streq(name, "perf_attr_map"))
		return problem(registry, REGISTRY_FOREIGN,
			       "'%s' is not perf-bpf's: perf keeps its own map there", path);
	if (err == -EMEDIUMTYPE)
		return problem(registry, REGISTRY_NO_BPFFS, "'%s' is not on a BPF file system",
			       path);
	if (err == -EPERM && strchr(name, '.'))
		return problem(registry, REGISTRY_BROKEN,
			       "cannot use '%s': a BPF file system allows no dot in a name", path);
	return err ? failure(registry, path, -err) : REGISTRY_OK;
}

enum registry_status registry__open(struct registry *registry, const char *path, bool create)
{
	enum registry_status status;
	struct stat st;

	*registry = (struct registry){ .path = path ?: REGISTRY_PATH, .fd = -1 };
	path = registry->path;
	status = check_path(registry);
	if (status)
		return status;
	/* A directory that we made without it would lock out those who have it. */
	if (create && !privilege__has(CAP_SYS_ADMIN))
		return failure(registry, path, EPERM);
	if (create && mkdir(path, 0700) && errno != EEXIST)
		return failure(registry, path, errno);

	registry->fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (registry->fd < 0 && (errno == ENOTDIR || errno == ELOOP))
		return foreign(registry, path);
	if (registry->fd < 0 || fstat(registry->fd, &st))
		return failure(registry, path, errno);
	if ((st.st_uid && st.st_uid != geteuid()) || st.st_mode & 077)
		return problem(
			registry, REGISTRY_FOREIGN,
			"'%s' is not perf-bpf's: other users can open it (owner %u, mode %o)", path,
			st.st_uid, st.st_mode & 07777);
	return REGISTRY_OK;
}

/* A directory without our pin is ours to use only if it is empty. */
static enum registry_status check_empty(struct registry *registry)
{
	__cleanup(closedir_p) DIR *dir = opendir(registry->path);

	for (struct dirent *entry; dir && (entry = readdir(dir));) {
		__free char *path = xasprintf("%s/%s", registry->path, entry->d_name);

		if (*entry->d_name != '.' && !streq(entry->d_name, PIN_NAME))
			return foreign(registry, path);
	}
	return problem(registry, REGISTRY_ABSENT, "'%s' is empty", registry->path);
}

enum registry_status registry__read_index(struct registry *registry)
{
	__free char *path = xasprintf("%s/" PIN_NAME, registry->path);
	__free struct registry_index *index = xcalloc(1, INDEX_SIZE_MAX);
	__close int fd = bpf_obj_get(path);
	struct bpf_map_info info = {};

	if (fd < 0)
		return fd == -ENOENT ? check_empty(registry) : failure(registry, path, -fd);
	if (!get_map_info(fd, &info) || info.type != BPF_MAP_TYPE_ARRAY ||
	    info.value_size > INDEX_SIZE_MAX || bpf_map_lookup_elem(fd, &(u32){ 0 }, index) ||
	    memcmp(index->magic, REGISTRY_MAGIC, sizeof(index->magic)) != 0)
		return foreign(registry, path);

	registry->index = *index;
	if (index->version != REGISTRY_VERSION)
		return problem(registry, REGISTRY_OTHER_VERSION,
			       "'%s' is a registry of version %u, and this perf-bpf has version %d",
			       registry->path, index->version, REGISTRY_VERSION);
	return REGISTRY_OK;
}

int registry__write_index(struct registry *registry)
{
	struct registry_index *index = &registry->index;
	__free char *path = xasprintf("%s/" PIN_NAME, registry->path);
	__close int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, MAP_NAME, sizeof(u32), sizeof(*index),
					1, NULL);

	memcpy(index->magic, REGISTRY_MAGIC, sizeof(index->magic));
	index->version = REGISTRY_VERSION;
	if (fd < 0 || bpf_map_update_elem(fd, &(u32){ 0 }, index, BPF_ANY) ||
	    (unlink(path) && errno != ENOENT) || bpf_obj_pin(fd, path))
		return pr_errno("cannot pin '%s'", path);
	return 0;
}

void registry__close(struct registry *registry)
{
	close_fd(&registry->fd);
	free(take_ptr(registry->problem));
}

int registry__error(const struct registry *registry, enum registry_status status)
{
	const char *text = registry->problem;

	switch (status) {
	case REGISTRY_NO_BPFFS:
		return pr_err(
			-ENOENT,
			"cannot share counters: %s" HINT
			"mount one with 'mount -t bpf bpf /sys/fs/bpf', or name a path on one "
			"with --bpf-attr-map",
			text);
	case REGISTRY_FOREIGN:
		return pr_err(-EEXIST,
			      "%s" HINT "it is left alone; give --bpf-attr-map a path that is not "
			      "in use, such as " REGISTRY_PATH "_2",
			      text);
	case REGISTRY_OTHER_VERSION:
		return pr_err(-EPROTO,
			      "%s" HINT "wait for its sessions to end, or give --bpf-attr-map "
			      "another path",
			      text);
	case REGISTRY_DENIED:
		return pr_err(-EPERM,
			      "no permission to share counters: %s" HINT
			      "run as root or with CAP_SYS_ADMIN, or drop --bpf-counters and :b",
			      text);
	default:
		return pr_err(-EIO, "%s", text);
	}
}

/*
 * It polls, since a session that is stopped with the lock must not hang the others. Each holder
 * touches the directory, so that a long queue is not mistaken for a stopped session.
 */
int registry__lock(const struct registry *registry, u64 timeout)
{
	struct timespec touched = {};
	useconds_t nap = 500;
	u64 since = clock__now();

	while (flock(registry->fd, LOCK_EX | LOCK_NB)) {
		struct stat st;

		if (errno != EWOULDBLOCK || fstat(registry->fd, &st))
			return -errno;
		if (st.st_mtim.tv_sec != touched.tv_sec || st.st_mtim.tv_nsec != touched.tv_nsec)
			since = clock__now();
		touched = st.st_mtim;
		if (clock__now() - since >= timeout)
			return -ETIMEDOUT;
		usleep(nap);
		nap = MIN(2 * nap, NAP_MAX_USEC);
	}
	futimens(registry->fd, NULL);
	return 0;
}

void registry__unlock(const struct registry *registry)
{
	flock(registry->fd, LOCK_UN);
}

/*
 * These are the locks that belong to a process: a child does not inherit them, and the kernel tells
 * who has one. Closing any fd of the directory drops them, so a follower opens no other.
 */
static struct flock follower_lock(short type, int follower)
{
	return (struct flock){ .l_type = type,
			       .l_start = MAX(follower, 0),
			       .l_len = follower >= 0 };
}

int registry__add_follower(const struct registry *registry, int follower)
{
	struct flock lock = follower_lock(F_RDLCK, follower);

	return fcntl(registry->fd, F_SETLK, &lock) ? pr_errno("cannot lock '%s'", registry->path) :
						     0;
}

void registry__remove_follower(const struct registry *registry, int follower)
{
	struct flock lock = follower_lock(F_UNLCK, follower);

	fcntl(registry->fd, F_SETLK, &lock);
}

bool registry__has_follower(const struct registry *registry, int follower, int *pid)
{
	struct flock lock = follower_lock(F_WRLCK, follower);

	/* A failure leaves the type as it is, and so nothing is taken from a living session. */
	fcntl(registry->fd, F_GETLK, &lock);
	if (pid)
		*pid = MAX(lock.l_pid, 0);
	return lock.l_type != F_UNLCK;
}
