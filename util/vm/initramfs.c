// SPDX-License-Identifier: GPL-2.0-only
#include "vm/initramfs.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/blob.h"
#include "base/log.h"
#include "base/text.h"

#define FILE_MAX_SIZE (1024 * MIB)
#define CONSOLE_MAJOR 5
#define CONSOLE_MINOR 1

static void put_padded(struct initramfs *initramfs, const void *data, size_t len)
{
	initramfs->size += len ? fwrite(data, 1, len, initramfs->file) : 0;
	initramfs->size += fwrite("\0\0\0", 1, -initramfs->size % 4, initramfs->file);
}

bool initramfs__has(const struct initramfs *initramfs, const char *path)
{
	return keymap__find(&initramfs->paths, TEXT_KEY(path + 1)) != HASHMAP_NONE;
}

/* The format is cpio's "newc". The only device that a guest needs is the console. */
static void add_entry(struct initramfs *initramfs, const char *name, mode_t mode, u32 mtime,
		      const void *data, size_t len)
{
	__free char *header =
		xasprintf("070701%08X%08X%08X%08X%08X%08X%08zX%08X%08X%08X%08X%08zX%08X%s",
			  ++initramfs->nr_entries, mode, 0, 0, 1, mtime, len, 0, 0,
			  S_ISCHR(mode) ? CONSOLE_MAJOR : 0, S_ISCHR(mode) ? CONSOLE_MINOR : 0,
			  strlen(name) + 1, 0, name);

	keymap__add(&initramfs->paths, TEXT_KEY(name), 0);
	put_padded(initramfs, header, strlen(header) + 1);
	put_padded(initramfs, data, len);
}

void initramfs__add(struct initramfs *initramfs, const char *path, mode_t mode, u32 mtime,
		    const void *data, size_t len)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		__free char *directory = xstrndup(path, slash - path);

		if (!initramfs__has(initramfs, directory))
			add_entry(initramfs, directory + 1, S_IFDIR | 0755, 0, NULL, 0);
	}
	add_entry(initramfs, path + 1, mode, mtime, data, len);
}

void initramfs__add_file(struct initramfs *initramfs, const char *path, const void *data,
			 size_t len)
{
	initramfs__add(initramfs, path, S_IFREG | 0755, 0, data, len);
}

void initramfs__add_link(struct initramfs *initramfs, const char *path, const char *target)
{
	initramfs__add(initramfs, path, S_IFLNK | 0777, 0, target, strlen(target));
}

void initramfs__add_directory(struct initramfs *initramfs, const char *path)
{
	initramfs__add(initramfs, path, S_IFDIR | 0755, 0, NULL, 0);
}

int initramfs__copy(struct initramfs *initramfs, const char *path, const char *source, size_t len)
{
	__cleanup(blob__exit) struct blob contents = {};
	int err = blob__read(&contents, source, "file", FILE_MAX_SIZE);

	if (!err)
		initramfs__add_file(initramfs, path, contents.data, MIN(contents.len, len));
	return err;
}

struct walk {
	struct initramfs *initramfs;
	const char *interpreter;
	int nr_seen;
};

/* The program itself comes first. What follows a file's last segment is not needed to run it. */
static int add_mapped(struct dl_phdr_info *info, size_t size __maybe_unused, void *ctx)
{
	const char *name = info->dlpi_name;
	struct walk *walk = ctx;
	bool is_program = !walk->nr_seen++;
	__free char *path = NULL;
	size_t len = 0;

	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

		len = MAX(len, segment->p_offset + segment->p_filesz);
		if (is_program && segment->p_type == PT_INTERP)
			walk->interpreter = (const char *)(info->dlpi_addr + segment->p_vaddr);
	}
	if (is_program)
		return initramfs__copy(walk->initramfs, "/init", "/proc/self/exe", len);
	if (!strchr(name, '/')) /* the vDSO */
		return 0;
	path = streq(name, walk->interpreter) ? xstrdup(name) :
						xasprintf(GUEST_LIBRARIES "%s", strrchr(name, '/'));
	/* The user's command may have brought it already. */
	if (!initramfs__has(walk->initramfs, name))
		return initramfs__copy(walk->initramfs, path, name, len);
	if (!streq(path, name))
		initramfs__add_link(walk->initramfs, path, name);
	return 0;
}

int initramfs__add_self(struct initramfs *initramfs)
{
	return dl_iterate_phdr(add_mapped, &(struct walk){ initramfs, "", 0 });
}

int initramfs__init(struct initramfs *initramfs)
{
	static const char *const directories[] = { "dev", "proc", "sys" };
	__close int fd = memfd_create("initramfs", MFD_CLOEXEC);

	*initramfs = (struct initramfs){ .file = fd < 0 ? NULL : fdopen(fd, "w") };
	if (!initramfs->file)
		return pr_errno("cannot make the guest's file system");
	take_fd(fd);
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		add_entry(initramfs, directories[i], S_IFDIR | 0755, 0, NULL, 0);
	add_entry(initramfs, "dev/console", S_IFCHR | 0600, 0, NULL, 0);
	return 0;
}

int initramfs__finish(struct initramfs *initramfs)
{
	add_entry(initramfs, "TRAILER!!!", 0, 0, NULL, 0);
	if (fflush(initramfs->file) || ferror(initramfs->file))
		return pr_err(-EIO, "cannot make the guest's file system: %m");
	return 0;
}

void initramfs__exit(struct initramfs *initramfs)
{
	fclose_p(&initramfs->file);
	initramfs->file = NULL;
	keymap__exit(&initramfs->paths);
}
