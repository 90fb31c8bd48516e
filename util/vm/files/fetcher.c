// SPDX-License-Identifier: GPL-2.0-only
/*
 * A seccomp filter stops each system call that takes a path, and a thread that has no filter hears
 * of it. The thread follows the path as the kernel is about to, asks the host for each name that is
 * not there, and lets the call go on. So it takes no file system, and no module.
 */
#include "vm/files/fetcher.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/replace.h"
#include "base/text.h"
#include "vm/files/piece.h"
#include "vm/mailbox.h"

#define MAX_LINKS	 40
#define MAX_INTERPRETERS 5
#define NONE		 (-1)

/* What a call has to find at its path. */
enum need {
	NEED_NAME,
	NEED_CONTENTS,
	NEED_PROGRAM, /* and its interpreter, which the kernel opens by itself */
	NEED_LISTING,
	NEED_EITHER, /* a directory that is open must not be seen to change while it is read */
	NEED_TREE,   /* all that is below it, which the host will not find under another name */
};

static const struct path_call {
	int nr;
	int directory, path; /* which arguments those are */
	enum need need;
} calls[] = {
	{ SYS_openat, 0, 1, NEED_EITHER },
	{ SYS_openat2, 0, 1, NEED_EITHER },
	{ SYS_newfstatat, 0, 1, NEED_CONTENTS },
	{ SYS_statx, 0, 1, NEED_CONTENTS },
	{ SYS_faccessat, 0, 1, NEED_NAME },
	{ SYS_faccessat2, 0, 1, NEED_NAME },
	{ SYS_execve, NONE, 0, NEED_PROGRAM },
	{ SYS_execveat, 0, 1, NEED_PROGRAM },
	{ SYS_getdents64, 0, NONE, NEED_LISTING },
	{ SYS_readlinkat, 0, 1, NEED_NAME },
	{ SYS_chdir, NONE, 0, NEED_NAME },
	{ SYS_statfs, NONE, 0, NEED_NAME },
	{ SYS_mkdirat, 0, 1, NEED_NAME },
	{ SYS_mknodat, 0, 1, NEED_NAME },
	{ SYS_unlinkat, 0, 1, NEED_LISTING },
	{ SYS_symlinkat, 1, 2, NEED_NAME },
	{ SYS_linkat, 0, 1, NEED_CONTENTS },
	{ SYS_linkat, 2, 3, NEED_NAME },
	{ SYS_renameat, 0, 1, NEED_TREE },
	{ SYS_renameat, 2, 3, NEED_NAME },
	{ SYS_renameat2, 0, 1, NEED_TREE },
	{ SYS_renameat2, 2, 3, NEED_NAME },
	{ SYS_fchmodat, 0, 1, NEED_CONTENTS },
	{ SYS_fchownat, 0, 1, NEED_CONTENTS },
	{ SYS_utimensat, 0, 1, NEED_CONTENTS },
	{ SYS_truncate, NONE, 0, NEED_CONTENTS },
	{ SYS_mount, NONE, 0, NEED_TREE },
	{ SYS_mount, NONE, 1, NEED_NAME },
	{ SYS_inotify_add_watch, NONE, 1, NEED_NAME },
#ifdef __x86_64__
	{ SYS_open, NONE, 0, NEED_EITHER },
	{ SYS_creat, NONE, 0, NEED_CONTENTS },
	{ SYS_stat, NONE, 0, NEED_CONTENTS },
	{ SYS_lstat, NONE, 0, NEED_CONTENTS },
	{ SYS_access, NONE, 0, NEED_NAME },
	{ SYS_readlink, NONE, 0, NEED_NAME },
	{ SYS_getdents, 0, NONE, NEED_LISTING },
	{ SYS_mkdir, NONE, 0, NEED_NAME },
	{ SYS_rmdir, NONE, 0, NEED_LISTING },
	{ SYS_unlink, NONE, 0, NEED_NAME },
	{ SYS_symlink, NONE, 1, NEED_NAME },
	{ SYS_mknod, NONE, 0, NEED_NAME },
	{ SYS_link, NONE, 0, NEED_CONTENTS },
	{ SYS_link, NONE, 1, NEED_NAME },
	{ SYS_rename, NONE, 0, NEED_TREE },
	{ SYS_rename, NONE, 1, NEED_NAME },
	{ SYS_chmod, NONE, 0, NEED_CONTENTS },
	{ SYS_chown, NONE, 0, NEED_CONTENTS },
#endif
};

static struct {
	sem_t ready;
	int listener;
	dev_t root; /* all that the host gives is on this file system */
} fetcher;

static void create(const struct fetched_entry *entry, const char *path, const char *data)
{
	const struct timespec times[2] = { { .tv_sec = entry->mtime }, { .tv_sec = entry->mtime } };
	int flags = entry->len ? O_TRUNC : O_CREAT | O_EXCL;
	__free char *target = NULL;
	__close int fd = -1;

	if (S_ISDIR(entry->mode)) {
		mkdir(path, entry->mode);
	} else if (S_ISLNK(entry->mode)) {
		target = xstrndup(data, entry->len);
		if (symlink(target, path))
			pr_debug("cannot make '%s': %m", path);
	} else {
		fd = open(path, O_WRONLY | O_CLOEXEC | flags, entry->mode);
		if (fd >= 0 && !file__write_all(fd, data, entry->len))
			futimens(fd, times);
	}
}

static void ask(enum fetch_kind kind, const char *path)
{
	__free char *text = piece__encode(path, strlen(path));
	__cleanup(blob__exit) struct blob answer =
		mailbox__ask_bytes(json_pack("[s i s]", FETCH_REQUEST, kind, text));
	struct fetched_entry entry;

	for (size_t at = 0; at < answer.len; at += entry.path_size + entry.len) {
		memcpy(&entry, answer.data + at, sizeof(entry));
		at += sizeof(entry);
		create(&entry, answer.data + at, answer.data + at + entry.path_size);
	}
}

static char *read_link(const char *path)
{
	char target[PATH_MAX];
	ssize_t len = readlink(path, target, sizeof(target));

	return len < 0 ? NULL : xstrndup(target, len);
}

/* Goes from the directory @at, which is "" for the root, to @name. Returns whether that is there. */
static bool walk(char **at, const char *name, struct stat *st, int *links)
{
	__free char *copy = xstrdup(name);
	char *rest;

	if (*name == '/')
		**at = '\0';
	for (char *part = strtok_r(copy, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
		__free char *next = xasprintf("%s/%s", *at, part);
		__free char *target = NULL;

		if (streq(part, "..") && **at)
			*strrchr(*at, '/') = '\0';
		if (streq(part, "..") || streq(part, "."))
			continue;
		if (lstat(next, st))
			ask(FETCH_NAME, next);
		if (lstat(next, st) || st->st_dev != fetcher.root)
			return false;
		target = S_ISLNK(st->st_mode) ? read_link(next) : NULL;
		if (!target)
			next = take(*at, next);
		else if (++*links > MAX_LINKS || !walk(at, target, st, links))
			return false;
	}
	return !lstat(**at ? *at : "/", st);
}

static char *read_interpreter(const char *path)
{
	__close int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[PATH_MAX] = "", *rest;
	Elf64_Phdr segment;
	Elf64_Ehdr elf;

	if (read(fd, text, sizeof(text) - 1) < 0)
		return NULL;
	if (text__after(text, "#!"))
		return xstrdup(strtok_r(text + 2, " \t\n", &rest) ?: "");
	memcpy(&elf, text, sizeof(elf));
	for (size_t i = 0; text__after(text, ELFMAG) && i < elf.e_phnum; i++) {
		off_t offset = (off_t)(elf.e_phoff + i * sizeof(segment));

		if (pread(fd, &segment, sizeof(segment), offset) == sizeof(segment) &&
		    segment.p_type == PT_INTERP &&
		    pread(fd, text, sizeof(text) - 1, (off_t)segment.p_offset) > 0)
			return xstrdup(text);
	}
	return NULL;
}

static void fetch(const char *directory, const char *name, enum need need, int depth);

static void fetch_below(const char *path)
{
	__cleanup(closedir_p) DIR *directory = opendir(path);

	for (struct dirent *entry; directory && (entry = readdir(directory));) {
		if (entry->d_type != DT_LNK && !streq(entry->d_name, ".") &&
		    !streq(entry->d_name, ".."))
			fetch(path, entry->d_name, NEED_TREE, 0);
	}
}

static void fetch(const char *directory, const char *name, enum need need, int depth)
{
	__free char *path = xstrdup(streq(directory, "/") ? "" : directory);
	__free char *interpreter = NULL;
	struct stat st;

	if (!walk(&path, name, &st, &(int){ 0 }) || need == NEED_NAME)
		return;
	if (S_ISDIR(st.st_mode) && need >= NEED_LISTING)
		ask(FETCH_LISTING, path);
	if (S_ISDIR(st.st_mode) && need == NEED_TREE && *path)
		fetch_below(path);
	if (!S_ISREG(st.st_mode) || need == NEED_LISTING)
		return;
	if (!st.st_size && st.st_mtime == PLACEHOLDER_MTIME)
		ask(FETCH_CONTENTS, path);
	if (need == NEED_PROGRAM && depth < MAX_INTERPRETERS)
		interpreter = read_interpreter(path);
	if (interpreter)
		fetch(directory, interpreter, NEED_PROGRAM, depth + 1);
}

static void prepare_call(const struct seccomp_notif *notice, const struct path_call *call)
{
	int fd = call->directory == NONE ? AT_FDCWD : (int)notice->data.args[call->directory];
	__free char *link = fd == AT_FDCWD ? xasprintf("/proc/%u/cwd", notice->pid) :
					     xasprintf("/proc/%u/fd/%d", notice->pid, fd);
	__free char *directory = read_link(link);
	char name[PATH_MAX + 1] = "";

	if (call->path != NONE) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in that process. */
		struct iovec theirs = { (void *)notice->data.args[call->path], PATH_MAX };

		process_vm_readv((int)notice->pid, &(struct iovec){ name, PATH_MAX }, 1, &theirs, 1,
				 0);
	}
	if (*name == '/' || (directory && *directory == '/'))
		fetch(directory ?: "/", name, call->need, 0);
}

static void *serve(void *arg __maybe_unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	sem_wait(&fetcher.ready);
	while (fetcher.listener >= 0) {
		struct seccomp_notif_resp go_on = { .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
		struct seccomp_notif notice = {};

		if (ioctl(fetcher.listener, SECCOMP_IOCTL_NOTIF_RECV, &notice))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
			if (calls[i].nr == notice.data.nr)
				prepare_call(&notice, &calls[i]);
		}
		go_on.id = notice.id;
		ioctl(fetcher.listener, SECCOMP_IOCTL_NOTIF_SEND, &go_on);
	}
	return NULL;
}

static int install_filter(void)
{
	enum {
		NR = ARRAY_SIZE(calls)
	};
	struct sock_filter insns[NR + 3] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		[NR + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};

	for (int i = 0; i < NR; i++)
		insns[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].nr,
							    NR - i, 0);
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			    &(struct sock_fprog){ ARRAY_SIZE(insns), insns });
}

int fetcher__start(void)
{
	/* While it works nobody else runs, who could send a signal that interrupts the call. */
	const struct sched_param priority = { sched_get_priority_max(SCHED_FIFO) };
	pthread_t thread;
	struct stat root;

	stat("/", &root);
	fetcher.root = root.st_dev;
	mount(NULL, "/", NULL, MS_REMOUNT, "size=100%");
	sem_init(&fetcher.ready, 0, 0);
	if (pthread_create(&thread, NULL, serve, NULL))
		return pr_err(-EAGAIN, "the guest cannot start a thread");
	pthread_setschedparam(thread, SCHED_FIFO, &priority);
	fetcher.listener = install_filter();
	if (fetcher.listener < 0)
		return pr_err(
			-ENOTSUP,
			"the guest's kernel cannot tell which files the command needs: %m" HINT
			"it needs CONFIG_SECCOMP_FILTER; try a distribution's, with --kernel");
	return sem_post(&fetcher.ready);
}
