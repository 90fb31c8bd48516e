// SPDX-License-Identifier: GPL-2.0-only
#include "vm/kernel_image.h"

#include <endian.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/files_in_use.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "os/workload.h"

#define STATUS_NOT_FOUND 127 /* from the shell */

#define HOW_TO_GET_ONE \
	"'apt-get download' fetches a kernel package without root; perf-bpf-bench(1) has the command"

/* Where the headers of two formats say that their compressed payload is. */
#define ZBOOT_OFFSET_AT		 8
#define ZBOOT_SIZE_AT		 12
#define BZIMAGE_SETUP_SECTORS_AT 0x1f1
#define BZIMAGE_OFFSET_AT	 0x248 /* from the end of those sectors */
#define BZIMAGE_SIZE_AT		 0x24c

/* An EFI program that has a compressed kernel inside it. */
static bool is_zboot(const union file_head *head)
{
	return !memcmp(head->bytes + 4, "zimg", 4);
}

static bool is_bzimage(const union file_head *head)
{
	return !memcmp(head->bytes + 0x202, "HdrS", 4);
}

static bool may_be_kernel(const struct machine *machine, const char *path)
{
	union file_head head;

	return !file_head__read(&head, path) && (machine__boots(machine, &head) ||
						 is_zboot(&head) || file_head__decompressor(&head));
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

/* Makes ->boot_path the file in memory that @fd is, and takes it over. */
static void set_copy(struct kernel_image *image, int fd)
{
	if (image->copy_fd)
		close(image->copy_fd);
	image->copy_fd = fd;
	free(take(image->boot_path, xasprintf("/proc/self/fd/%d", fd)));
}

/* Keeps @size bytes of the image. Returns -ENODATA, without a message, if it ends before them. */
static int take_part(struct kernel_image *image, off_t offset, size_t size)
{
	__close int file = open(image->boot_path, O_RDONLY | O_CLOEXEC);
	__close int part = memfd_create("kernel", 0);
	ssize_t copied = sendfile(part, file, &offset, size);

	if (copied < 0)
		return pr_errno("cannot keep a copy of the kernel");
	if ((size_t)copied < size)
		return -ENODATA;
	set_copy(image, take_fd(part));
	return 0;
}

static u32 le32_at(const union file_head *head, size_t offset)
{
	u32 value;

	memcpy(&value, head->bytes + offset, sizeof(value));
	return le32toh(value);
}

static int take_zboot_payload(struct kernel_image *image, const union file_head *head,
			      const char *name)
{
	int err = take_part(image, le32_at(head, ZBOOT_OFFSET_AT), le32_at(head, ZBOOT_SIZE_AT));

	return err == -ENODATA ? pr_err(-EINVAL, "the kernel '%s' is cut short", name) : err;
}

/*
 * Returns the tool's exit status, or a negative errno. The tool reads its standard input, since
 * some refuse a file for its name or for being a link. It may write 1 GiB.
 */
static int run_decompressor(struct kernel_image *image, const char *tool)
{
	static const char script[] = "ulimit -c 0; ulimit -f 2097152; exec $0 -dc <\"$1\" >\"$2\"";
	__close int fd = memfd_create("kernel", 0);
	__free char *output = xasprintf("/proc/self/fd/%d", fd);
	const char *argv[] = { "/bin/sh", "-c", script, tool, image->boot_path, output, NULL };
	__cleanup(blob__exit) struct blob said = {};
	int status;

	if (fd < 0)
		return pr_errno("cannot keep a copy of the kernel");
	status = workload__capture(argv, &said, MIB);
	if (!status)
		set_copy(image, take_fd(fd));
	return status;
}

static int decompress(struct kernel_image *image, const char *name, const char *tool)
{
	int status = run_decompressor(image, tool);

	if (status == STATUS_NOT_FOUND)
		return pr_err(-ENOENT,
			      "the kernel '%s' is compressed, and %s is not on PATH" HINT
			      "install it",
			      name, tool);
	if (status > 0)
		return pr_err(-EINVAL,
			      "the kernel '%s' is cut short or damaged: %s cannot unpack it", name,
			      tool);
	return status;
}

/* QEMU starts an x86 ELF kernel at the address in this note, which CONFIG_PVH adds. */
static bool has_pvh_entry(int fd)
{
	static const char type_and_owner[] = "\x12\0\0\0Xen";
	size_t size = lseek(fd, 0, SEEK_END);
	void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	bool found;

	if (data == MAP_FAILED)
		return false;
	found = memmem(data, size, type_and_owner, sizeof(type_and_owner));
	munmap(data, size);
	return found;
}

/* The payload ends with its size when unpacked, which only gzip takes as part of its format. */
static int unpack_bzimage(struct kernel_image *image, const union file_head *head)
{
	off_t start = ((u8)head->bytes[BZIMAGE_SETUP_SECTORS_AT] + 1) * 512L +
		      le32_at(head, BZIMAGE_OFFSET_AT);
	size_t size = le32_at(head, BZIMAGE_SIZE_AT);
	union file_head payload;
	const char *tool;

	if (take_part(image, start, size) || file_head__read(&payload, image->boot_path))
		return -EINVAL;
	tool = file_head__decompressor(&payload);
	if (!tool)
		return -ENOTSUP;
	if (!streq(tool, "gzip") && ftruncate(image->copy_fd, size - sizeof(u32)))
		return -errno;
	return run_decompressor(image, tool);
}

/*
 * A bzImage unpacks itself, which takes seconds under emulation. So the guest gets the ELF file
 * that is inside it, if this machine has the tool for that and QEMU can start the result.
 */
static void prefer_inner_elf(struct kernel_image *image, const union file_head *head)
{
	__cleanup(kernel_image__close) struct kernel_image inner = {
		.boot_path = xstrdup(image->boot_path),
	};

	if (!unpack_bzimage(&inner, head) && has_pvh_entry(inner.copy_fd))
		set_copy(image, take(inner.copy_fd, 0));
}

/* QEMU can unpack some of these itself, but which depends on its version, and it hangs on the rest. */
static int unwrap(struct kernel_image *image, const struct machine *machine, const char *name)
{
	union file_head head;
	int err = file_head__read(&head, image->boot_path);

	if (!err && is_zboot(&head))
		err = first_of(take_zboot_payload(image, &head, name),
			       file_head__read(&head, image->boot_path));
	if (!err && file_head__decompressor(&head))
		err = first_of(decompress(image, name, file_head__decompressor(&head)),
			       file_head__read(&head, image->boot_path));
	if (!err && is_bzimage(&head))
		prefer_inner_elf(image, &head);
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
