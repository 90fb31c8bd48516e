/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads what cat has made of several files, any of which gzip may have compressed. zlib's gzread()
 * would not do: it takes a plain file after a compressed one for garbage, and drops it unsaid.
 */
#ifndef PACKET_JOINED_FILE_H
#define PACKET_JOINED_FILE_H

#include "base/base.h"

struct joined_file;

/* Returns NULL and sets errno on failure. Nothing here logs an error. */
struct joined_file *joined_file__open(const char *path);
void joined_file__close(struct joined_file *file);

/*
 * Call it wherever another file may start. Returns 1 if there is more to read, 0 at the end, or a
 * negative errno. -EILSEQ stands for a file that is cut short or damaged.
 */
int joined_file__has_more(struct joined_file *file);

/* Reads exactly @len bytes. Returns 0 or a negative errno, as above. */
int joined_file__read(struct joined_file *file, void *data, size_t len);

#endif
