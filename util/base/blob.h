/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes in memory: the whole of a file that a user names, or a buffer that grows. */
#ifndef BASE_BLOB_H
#define BASE_BLOB_H

#include "base/base.h"

#define MIB (1024UL * 1024)

/* A zeroed blob is empty. A NUL follows the data, and is not counted. */
struct blob {
	char *data;
	size_t len;
	size_t room; /* what blob__extend() has allocated, or 0 */
};

/* Reads a file or a pipe. It logs its errors, where @what names the kind of file. */
int blob__read(struct blob *blob, const char *path, const char *what, size_t limit);

/*
 * Undoes what editors and Windows do to the encoding of text: it drops a byte order mark, and
 * turns UTF-16 into UTF-8. It returns -EILSEQ, without a message, for a NUL, and for UTF-16 with a
 * character beyond U+FFFF.
 */
int blob__to_text(struct blob *blob);

/* Both may move the data. blob__extend() adds zeroes, and returns where they start. */
void *blob__extend(struct blob *blob, size_t len);
void blob__append(struct blob *blob, const void *data, size_t len);

struct blob blob__copy(const void *data, size_t len);
void blob__exit(struct blob *blob);

#endif
