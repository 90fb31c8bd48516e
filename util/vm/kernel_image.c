// SPDX-License-Identifier: GPL-2.0-only
#include "vm/kernel_image.h"

#include <endian.h>
#include <libgen.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/files_in_use.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "os/workload.h"

#define IMAGE_MAX_SIZE (1024 * MIB)

#define STATUS_NOT_FOUND 127 /* from the shell */

#define HOW_TO_GET_ONE \
	"'apt-get download' fetches a kernel package without root; perf-bpf-bench(1) has the command"

/* An EFI program that has a compressed kernel inside it starts with this. */
struct zboot_header {
	char dos_magic[4];
	char type[4];
	u32 payload_offset;
	u32 payload_size;
};

static bool is_zboot(const union file_head *head)
{
	return !memcmp(head->bytes + offsetof(struct zboot_header, type), "zimg", 4);
}

/* Returns the program that decompresses what starts with @bytes, or NULL. */
static const char *decompressor(const char *bytes)
{
	static const struct {
		const char *magic, *tool;
	} formats[] = {
		{ "\x1f\x8b", "gzip" },	       { "\x28\xb5\x2f\xfd", "zstd" },
		{ "\xfd\x37\x7a\x58", "xz" },  { "\x02\x21\x4c\x18", "lz4" },
		{ "\x04\x22\x4d\x18", "lz4" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (text__after(bytes, formats[i].magic))
			return formats[i].tool;
	}
	return NULL;
}

static bool may_be_kernel(const struct machine *machine, const char *path)
{
	union file_head head;

	return !file_head__read(&head, path) &&
	       (machine__boots(machine, &head) || is_zboot(&head) || decompressor(head.bytes));
}

/* The running kernel's image if there is one, and otherwise the newest. */
static int search_boot(const struct machine *machine, char **found)
{
	__cleanup(globfree) glob_t paths;
	const char *best = NULL;
	struct utsname running;

	uname(&running);
	fs__glob(&paths, "/boot/vmlinu[xz]*");
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		const char *path = paths.gl_pathv[i];

		if (!may_be_kernel(machine, path))
			continue;
		if (!best || strverscmp(path, best) > 0 || strstr(path, running.release))
			best = path;
		if (strstr(path, running.release))
			break;
	}
	if (!best)
		return pr_err(-ENOENT,
			      "--emulate needs a kernel, and /boot has no %simage for %s" HINT
			      "name one with --kernel; " HOW_TO_GET_ONE,
			      paths.gl_pathc ? "readable " : "", machine->name);
	*found = xstrdup(best);
	return 0;
}

static char *escape_wildcards(const char *path)
{
	char *escaped = xstrdup("");

	for (; *path; path++)
		text__append(&escaped, "", "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
	return escaped;
}

/* Returns the newest image in @directory, or else its newest package that has one, or NULL. */
static char *search_directory(const char *directory)
{
	static const char *const patterns[] = {
		"boot/vmlinu[xz]-*", "usr/lib/modules/*/vmlinuz", "lib/modules/*/vmlinuz",
		"vmlinu[xz]*",	     "linux-binary-[0-9]*.deb",	  "linux-image-*.deb",
	};
	__free char *escaped = escape_wildcards(directory);

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		__cleanup(globfree) glob_t paths;
		const char *best = NULL;

		fs__glob(&paths, "%s/%s", escaped, patterns[i]);
		for (size_t j = 0; j < paths.gl_pathc; j++) {
			if (!best || strverscmp(paths.gl_pathv[j], best) > 0)
				best = paths.gl_pathv[j];
		}
		if (paths.gl_pathc > 1)
			pr_note("there are several kernels, and the guest runs '%s'", best);
		if (best)
			return xstrdup(best);
	}
	return NULL;
}

/* Sets ->path to the image that @given is or holds. */
static int find(struct kernel_image *image, const char *given)
{
	union file_head head;
	int err = file_head__read(&head, given);

	image->path = err == -EISDIR ? search_directory(given) : xstrdup(given);
	if (!image->path)
		return pr_err(-ENOENT,
			      "the directory '%s' has no kernel image and no kernel package" HINT
				      HOW_TO_GET_ONE,
			      given);
	err = file_head__read(&head, image->path);
	if (err)
		return pr_err(err, "cannot read the kernel '%s': %s", image->path, strerror(-err));
	err = files__note_input(image->path);
	if (err || !text__after(head.bytes, DEB_MAGIC))
		return err;

	err = kernel_package__unpack(&image->package, image->path);
	if (err)
		return err;
	free(take(image->path, search_directory(image->package.root)));
	if (!image->path)
		return pr_err(-ENOENT,
			      "the package '%s' has no kernel image" HINT
			      "newer kernels are split: download linux-binary-RELEASE and "
			      "linux-base-RELEASE into the same directory",
			      given);
	return 0;
}

/* Makes ->boot_path a file in memory with these contents. */
static int set_copy(struct kernel_image *image, const char *data, size_t len)
{
	__close int fd = memfd_create("kernel", 0);

	if (fd < 0 || write(fd, data, len) != (ssize_t)len)
		return pr_errno("cannot keep a copy of the kernel");
	if (image->copy_fd)
		close(image->copy_fd);
	image->copy_fd = take_fd(fd);
	free(take(image->boot_path, xasprintf("/proc/self/fd/%d", image->copy_fd)));
	return 0;
}

static int take_zboot_payload(struct kernel_image *image, const char *name)
{
	__cleanup(blob__exit) struct blob file = {};
	struct zboot_header header = {};
	int err = blob__read(&file, image->boot_path, "kernel", IMAGE_MAX_SIZE);

	if (err)
		return err;
	memcpy(&header, file.data, MIN(sizeof(header), file.len));
	if ((u64)le32toh(header.payload_offset) + le32toh(header.payload_size) > file.len)
		return pr_err(-EINVAL, "the kernel '%s' is cut short", name);
	return set_copy(image, file.data + le32toh(header.payload_offset),
			le32toh(header.payload_size));
}

/* The tool reads its standard input, since some refuse a file for its name or for being a link. */
static int decompress(struct kernel_image *image, const char *name, const char *tool)
{
	const char *argv[] = {
		"/bin/sh", "-c", "exec $0 -dc <\"$1\"", tool, image->boot_path, NULL
	};
	__cleanup(blob__exit) struct blob output = {};
	int status = workload__capture(argv, &output, IMAGE_MAX_SIZE);

	if (status == STATUS_NOT_FOUND)
		return pr_err(-ENOENT,
			      "the kernel '%s' is compressed, and %s is not on PATH" HINT
			      "install it",
			      name, tool);
	if (status > 0)
		return pr_err(-EINVAL,
			      "the kernel '%s' is cut short or damaged: %s cannot unpack it", name,
			      tool);
	return status ?: set_copy(image, output.data, output.len);
}

/* QEMU can unpack some of these itself, but which depends on its version, and it hangs on the rest. */
static int unwrap(struct kernel_image *image, const struct machine *machine, const char *name)
{
	union file_head head;
	int err = file_head__read(&head, image->boot_path);

	if (!err && is_zboot(&head))
		err = take_zboot_payload(image, name) ?: file_head__read(&head, image->boot_path);
	if (!err && decompressor(head.bytes))
		err = first_of(decompress(image, name, decompressor(head.bytes)),
			       file_head__read(&head, image->boot_path));
	if (err || machine__boots(machine, &head))
		return err;
	return pr_err(
		-ENOEXEC,
		"'%s' is not a Linux kernel for %s" HINT
		"--kernel takes an image such as /boot/vmlinuz-RELEASE, a kernel package (.deb), "
		"or a directory that has either",
		name, machine->name);
}

int kernel_image__open(struct kernel_image *image, const struct machine *machine, const char *given)
{
	int err = given ? find(image, given) : search_boot(machine, &image->path);

	if (err)
		return err;
	image->boot_path = xstrdup(image->path);
	return unwrap(image, machine, image->package.root ? given : image->path);
}

void kernel_image__close(struct kernel_image *image)
{
	if (image->copy_fd)
		close(image->copy_fd);
	kernel_package__remove(&image->package);
	free(image->boot_path);
	free(image->path);
	*image = (struct kernel_image){};
}

char *kernel_image__find_config(const struct kernel_image *image)
{
	__free char *path = realpath(image->path, NULL);
	const char *release = path ? strchr(strrchr(path, '/'), '-') : NULL;
	const char *parent = dirname(path);

	if (release && fs__exists("%s/config%s", parent, release))
		return xasprintf("%s/config%s", parent, release);
	if (release && fs__exists("%s/../usr/lib/modules/%s/config", parent, release + 1))
		return xasprintf("%s/../usr/lib/modules/%s/config", parent, release + 1);
	return !release && fs__exists("%s/config", parent) ? xasprintf("%s/config", parent) : NULL;
}
