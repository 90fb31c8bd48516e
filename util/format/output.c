// SPDX-License-Identifier: GPL-2.0-only
#include "format/output.h"

#include <elf.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <time.h>

#include "base/files_in_use.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/replace.h"
#include "base/text.h"

#define MAX_LINKS 40 /* the kernel's limit */

/* What a path comes to. */
struct destination {
	int fd;	      /* one of ours that it names, or -1 */
	char *path;   /* with the links at its end followed */
	bool regular; /* a regular file, or nothing yet */
};

static void destination__exit(struct destination *destination)
{
	free(destination->path);
}

/* The number of our fd that the link at @path stands for, or -1. */
static int fd_behind(const char *directory, const char *path)
{
	__free char *real = realpath(directory, NULL);
	__free char *ours = realpath("/proc/self/fd", NULL);
	const char *name = strrchr(path, '/');
	u64 fd;

	if (!real || !ours || !streq(real, ours) || text__to_u64(name ? name + 1 : path, 10, &fd))
		return -1;
	return (int)fd;
}

static void follow_links(struct destination *destination)
{
	for (int i = 0; i < MAX_LINKS && destination->fd < 0; i++) {
		__free char *copy = xstrdup(destination->path);
		const char *directory = dirname(copy);
		char link[PATH_MAX] = "";

		if (readlink(destination->path, link, sizeof(link) - 1) < 0)
			return;
		destination->fd = fd_behind(directory, destination->path);
		free(take(destination->path,
			  *link == '/' ? xstrdup(link) : xasprintf("%s/%s", directory, link)));
	}
}

static bool is_open_as(int fd, const struct stat *file)
{
	struct stat st;

	return !fstat(fd, &st) && fs__is_same(&st, file);
}

static int destination__find(struct destination *destination, const char *path)
{
	struct stat st = { .st_mode = S_IFREG };

	*destination = (struct destination){ streq(path, "-") ? STDOUT_FILENO : -1, xstrdup(path),
					     false };
	if (destination->fd >= 0)
		return 0;
	/* The kernel goes first, since it refuses the links that others plant in /tmp. */
	if (stat(path, &st) && (errno != ENOENT || !*path))
		return -errno;
	if (S_ISDIR(st.st_mode) || path[strlen(path) - 1] == '/')
		return -EISDIR;
	follow_links(destination);
	/* With "-o log >>log", a new file would take away what the shell appends to. */
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && destination->fd < 0; fd++) {
		if (S_ISREG(st.st_mode) && is_open_as(fd, &st))
			destination->fd = fd;
	}
	destination->regular = destination->fd < 0 && S_ISREG(st.st_mode);
	return 0;
}

/* Both return a new fd. */
static int copy_fd(int fd)
{
	fflush(stdout);
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}

static int destination__open_special(const struct destination *destination)
{
	int fd;

	if (destination->fd >= 0)
		return copy_fd(destination->fd);
	fflush(stdout);
	fd = open(destination->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int destination__check(const struct destination *destination)
{
	if (destination->fd >= 0)
		return (fcntl(destination->fd, F_GETFL) & O_ACCMODE) == O_RDONLY ? -EBADF : 0;
	return file__check_replaceable(destination->path);
}

static int explain(const char *path, int err)
{
	const char *hint = "give a file in a directory that exists, and that you may write to";

	if (!err)
		return 0;
	if (err == -ENOSPC || err == -EDQUOT)
		hint = "make room on its file system; what the file held before is still whole";
	else if (err == -EACCES && !access(path, F_OK))
		hint = "give another file, or remove this one if it is not needed";
	else if (err == -EPIPE)
		hint = "its reader has gone; let it read to the end";
	return pr_err(-EIO, "cannot write '%s': %s" HINT "%s", path, strerror(-err), hint);
}

static bool is_elf(const char *path)
{
	__close int fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[SELFMAG];

	return fd >= 0 && read(fd, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static int check(struct destination *destination, const char *path)
{
	static bool stdout_taken;
	int err = destination__find(destination, path) ?: destination__check(destination);

	if (err)
		return explain(path, err);
	if (streq(path, "-") && stdout_taken)
		return pr_err(-EINVAL, "'-' is named for two outputs, which would be mixed" HINT
				       "give one of them a file");
	stdout_taken |= streq(path, "-");
	if (!destination->regular)
		return 0;
	err = files__note_output(destination->path);
	if (!err && is_elf(destination->path))
		return pr_err(
			-EINVAL,
			"'%s' is an object file or a program, and is not overwritten with results" HINT
			"give another file",
			path);
	return err;
}

int output__check(const char *path)
{
	__cleanup(destination__exit) struct destination destination = {};

	return check(&destination, path);
}

bool output__exists(const char *path)
{
	__cleanup(destination__exit) struct destination destination = {};
	struct stat st;

	return !destination__find(&destination, path) && destination.regular && !stat(path, &st) &&
	       st.st_size;
}

int output__write(const char *path, const void *data, size_t len, bool durable)
{
	__cleanup(destination__exit) struct destination destination = {};
	int err = destination__find(&destination, path);
	__close int fd = -1;

	if (err || destination.regular)
		return explain(path, err ?: file__replace(destination.path, data, len, durable));
	fd = destination__open_special(&destination);
	return explain(path, fd < 0 ? fd : file__write_all(fd, data, len));
}

int output__format(struct blob *text, output_print_t print, void *ctx)
{
	FILE *out = open_memstream(&text->data, &text->len);

	if (out)
		print(out, ctx);
	return !out || fclose(out) ? pr_errno("cannot format the results") : 0;
}

int output__replace(const char *path, output_print_t print, void *ctx)
{
	__cleanup(blob__exit) struct blob text = {};

	return output__format(&text, print, ctx) ?: output__write(path, text.data, text.len, false);
}

static int use_fd(struct output *output, int fd)
{
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (fd >= 0 && !output->file)
		close(take(fd, -EBADF));
	return MIN(fd, 0);
}

int output__open(struct output *output, const struct output_config *config, bool dated)
{
	__cleanup(destination__exit) struct destination destination = {};
	int err;

	*output = (struct output){ config,
				   .dated = dated && config->path && !streq(config->path, "-") };
	if (config->log_fd && use_fd(output, copy_fd((int)config->log_fd)))
		return pr_err(-EBADF,
			      "file descriptor %ld is not open for writing" HINT
			      "open it in the shell, as in --log-fd 3 3>results",
			      config->log_fd);
	if (!config->path) {
		output->file = output->file ?: stderr;
		return 0;
	}
	err = check(&destination, config->path);
	if (err)
		return err;
	if (!destination.regular)
		return explain(config->path,
			       use_fd(output, destination__open_special(&destination)));
	output->target = take_ptr(destination.path);
	return 0;
}

/* A disk that fills up must not leave half a line. */
static int append_whole(int fd, const struct blob *text)
{
	off_t end = lseek(fd, 0, SEEK_END);
	int err = file__write_all(fd, text->data, text->len);

	if (err && ftruncate(fd, end))
		pr_warn("cannot take back a part of the results: %m");
	return err;
}

/* The file is written in place, for those who follow it with "tail -f". */
static int write_target(struct output *output, const struct blob *text)
{
	bool append = output->config->append;
	int fd, err;

	if (output->file)
		return append_whole(fileno(output->file), text);
	fd = open(output->target, O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : 0), 0666);
	err = fd < 0 ? -errno : use_fd(output, fd);
	if (err)
		return err;
	return append ? append_whole(fd, text) : file__overwrite(fd, text->data, text->len);
}

int output__print(struct output *output, output_print_t print, void *ctx)
{
	__cleanup(blob__exit) struct blob text = {};
	time_t now = time(NULL);

	if (output__format(&text, print, ctx))
		return -ENOMEM;
	if (output->dated) {
		output->dated = false;
		free(take(text.data, xasprintf("# started on %s\n%s", ctime(&now), text.data)));
		text.len = strlen(text.data);
	}
	if (output->target)
		return explain(output->config->path, write_target(output, &text));
	if (fwrite(text.data, 1, text.len, output->file) < text.len || fflush(output->file))
		return errno == EPIPE ? -EPIPE : pr_errno("cannot write the results");
	return 0;
}

void output__close(struct output *output)
{
	if (output->file && output->file != stderr)
		fclose(output->file);
	output->file = NULL;
	free(take_ptr(output->target));
}
