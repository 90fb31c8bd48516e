/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every file that results are written to goes through here, so that all follow the same rules:
 *
 *  - "-" is standard output. /dev/stdout and /dev/fd/N are written through the fd that they name.
 *  - A device or pipe is written to. A symbolic link stays, also if its target does not exist yet.
 *  - A regular file stays as it is until there is something to put in it; see base/replace.h.
 *  - A file that is an input too, or is named for two outputs, is refused. So is an ELF file.
 *
 * All of these functions log their errors.
 */
#ifndef FORMAT_OUTPUT_H
#define FORMAT_OUTPUT_H

#include "base/blob.h"

typedef void (*output_print_t)(FILE *out, void *ctx);

/* Collects what @print writes in @text. */
int output__format(struct blob *text, output_print_t print, void *ctx);

/* Call it once for each file before measuring. It fails if the file could not be written later. */
int output__check(const char *path);

/* Whether writing to @path would replace something. */
bool output__exists(const char *path);

/* Both write a whole file. With @durable, it also survives a crash of the machine. */
int output__write(const char *path, const void *data, size_t len, bool durable);
int output__replace(const char *path, output_print_t print, void *ctx);

/* Where a stream of results goes: to stderr, unless a path or an fd is given. */
struct output_config {
	const char *path;
	bool append;
	long log_fd;
};

struct output {
	const struct output_config *config;
	bool dated;   /* a file starts with the date, as perf's do */
	char *target; /* a regular file, which is opened by the first write */
	FILE *file;
};

int output__open(struct output *output, const struct output_config *config, bool dated);
void output__close(struct output *output);

/* Writes what @print makes in one piece. -EPIPE is not logged. */
int output__print(struct output *output, output_print_t print, void *ctx);

#endif
