// SPDX-License-Identifier: GPL-2.0-only
#include "packet/joined_file.h"

#include <fcntl.h>
#include <zlib.h>

#define BUFFER_SIZE (64 * 1024)
#define GZIP_MAGIC  "\x1f\x8b\x08"
#define GZIP_WINDOW (MAX_WBITS + 16)
#define PEEK_LEN    12

struct joined_file {
	int fd;
	z_stream stream; /* its input is what is left of ->raw, also in a plain file */
	bool compressed;
	bool has_plain; /* some of what was read has not been compressed */
	u8 raw[BUFFER_SIZE];

	/* What has been inflated and not yet read. */
	u8 inflated[BUFFER_SIZE];
	size_t at, end;
};

struct joined_file *joined_file__open(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct joined_file *file;

	if (fd < 0)
		return NULL;
	file = xcalloc(1, sizeof(*file));
	file->fd = fd;
	file->stream.next_in = file->raw;
	if (inflateInit2(&file->stream, GZIP_WINDOW) == Z_OK)
		return file;
	joined_file__close(file);
	errno = ENOMEM;
	return NULL;
}

void joined_file__close(struct joined_file *file)
{
	inflateEnd(&file->stream);
	close(file->fd);
	free(file);
}

/* Afterwards the input has PEEK_LEN bytes, unless the file ends before that. */
static int refill(struct joined_file *file)
{
	z_stream *stream = &file->stream;

	while (stream->avail_in < PEEK_LEN) {
		ssize_t got;

		stream->next_in = memmove(file->raw, stream->next_in, stream->avail_in);
		got = read(file->fd, file->raw + stream->avail_in, BUFFER_SIZE - stream->avail_in);
		if (got < 0)
			return -errno;
		if (!got)
			break;
		stream->avail_in += got;
	}
	return 0;
}

/*
 * A timestamp in a plain pcap file can look like gzip's magic. But then the upper half of the packet's
 * length follows, which is zero, in a place where gzip has a file name or the first of its data.
 */
static bool is_at_gzip(const struct joined_file *file)
{
	const z_stream *stream = &file->stream;
	const u8 *bytes = stream->next_in;

	if (stream->avail_in < PEEK_LEN || memcmp(bytes, GZIP_MAGIC, strlen(GZIP_MAGIC)) != 0)
		return false;
	return !file->has_plain || bytes[10] || bytes[11];
}

/* Goes on until there is something to read, or no compressed file is left. */
static int inflate_more(struct joined_file *file)
{
	z_stream *stream = &file->stream;

	while (file->compressed && file->at == file->end) {
		int err = refill(file);
		int status;

		if (err)
			return err;
		stream->next_out = file->inflated;
		stream->avail_out = BUFFER_SIZE;
		status = inflate(stream, Z_NO_FLUSH);
		file->at = 0;
		file->end = BUFFER_SIZE - stream->avail_out;
		if (status == Z_OK)
			continue;
		if (status != Z_STREAM_END)
			return -EILSEQ;
		inflateReset(stream);
		err = refill(file);
		if (err)
			return err;
		file->compressed = is_at_gzip(file);
	}
	return 0;
}

int joined_file__has_more(struct joined_file *file)
{
	int err = refill(file);

	if (!file->compressed && file->at == file->end)
		file->compressed = is_at_gzip(file);
	err = err ?: inflate_more(file);
	if (err)
		return err;
	return file->at < file->end || file->stream.avail_in;
}

int joined_file__read(struct joined_file *file, void *data, size_t len)
{
	z_stream *stream = &file->stream;

	while (len) {
		int err = first_of(inflate_more(file), refill(file));
		size_t part;

		if (err)
			return err;
		if (file->at < file->end) {
			part = MIN(len, file->end - file->at);
			data = mempcpy(data, file->inflated + file->at, part);
			file->at += part;
		} else {
			part = MIN(len, stream->avail_in);
			data = mempcpy(data, stream->next_in, part);
			stream->next_in += part;
			stream->avail_in -= part;
			file->has_plain = true;
		}
		if (!part)
			return -EILSEQ;
		len -= part;
	}
	return 0;
}
