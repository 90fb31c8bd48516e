// SPDX-License-Identifier: GPL-2.0-only
#include "base/blob.h"

#include <fcntl.h>
#include <iconv.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/files_in_use.h"
#include "base/log.h"

static int read_all(struct blob *blob, int fd, size_t limit)
{
	struct stat st;
	size_t room;

	if (fstat(fd, &st))
		return -errno;
	if ((size_t)st.st_size > limit)
		return -EFBIG;
	for (room = MAX(st.st_size + 1, BUFSIZ);; room = MIN(2 * room, limit + 1)) {
		blob->data = xreallocarray(blob->data, room + 1, 1);
		while (blob->len < room) {
			ssize_t got = read(fd, blob->data + blob->len, room - blob->len);

			if (got < 0)
				return -errno;
			blob->len += got;
			blob->data[blob->len] = '\0';
			if (blob->len > limit)
				return -EFBIG;
			if (!got)
				return 0;
		}
	}
}

int blob__read(struct blob *blob, const char *path, const char *what, size_t limit)
{
	__close int fd = open(path, O_RDONLY | O_CLOEXEC);
	int err = fd < 0 ? -errno : read_all(blob, fd, limit);

	if (err == -EFBIG)
		return pr_err(err, "the %s '%s' is too large: the limit is %zu %s", what, path,
			      limit < MIB ? limit : limit / MIB, limit < MIB ? "bytes" : "MiB");
	if (err)
		return pr_err(-EIO, "cannot read the %s '%s': %s", what, path, strerror(-err));
	return files__note_input(path);
}

static int to_utf8(struct blob *blob, const char *encoding)
{
	__cleanup(blob__exit) struct blob old = take(*blob, (struct blob){});
	iconv_t converter = iconv_open("UTF-8", encoding);
	size_t room = old.len / 2 * 3;
	char *in = old.data;
	char *out = blob->data = xcalloc(room + 1, 1);

	if ((intptr_t)converter == -1)
		return -EILSEQ;
	iconv(converter, &in, &old.len, &out, &room);
	iconv_close(converter);
	blob->len = out - blob->data;
	return old.len ? -EILSEQ : 0;
}

static bool starts_with(const struct blob *blob, const char *mark)
{
	return blob->len >= strlen(mark) && !memcmp(blob->data, mark, strlen(mark));
}

int blob__to_text(struct blob *blob)
{
	static const char mark[] = "\xef\xbb\xbf";

	/* glibc has UCS-2 built in. UTF-16 is a module, which a static program cannot count on. */
	if (starts_with(blob, "\xff\xfe") && to_utf8(blob, "UCS-2LE"))
		return -EILSEQ;
	if (starts_with(blob, "\xfe\xff") && to_utf8(blob, "UCS-2BE"))
		return -EILSEQ;
	if (starts_with(blob, mark)) {
		blob->len -= strlen(mark);
		memmove(blob->data, blob->data + strlen(mark), blob->len + 1);
	}
	return memchr(blob->data, '\0', blob->len) ? -EILSEQ : 0;
}

void *blob__extend(struct blob *blob, size_t len)
{
	size_t start = blob->len;

	blob->len += len;
	if (blob->len >= blob->room) {
		blob->room = start + blob->len + 1;
		blob->data = xreallocarray(blob->data, blob->room, 1);
	}
	return memset(blob->data + start, 0, len + 1);
}

void blob__append(struct blob *blob, const void *data, size_t len)
{
	memcpy(blob__extend(blob, len), data ?: "", len);
}

struct blob blob__copy(const void *data, size_t len)
{
	return (struct blob){ memcpy(xcalloc(len + 1, 1), data, len), .len = len };
}

void blob__exit(struct blob *blob)
{
	free(blob->data);
	*blob = (struct blob){};
}
