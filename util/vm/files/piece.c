// SPDX-License-Identifier: GPL-2.0-only
#include "vm/files/piece.h"

#include <ctype.h>

char *piece__encode(const char *data, size_t len)
{
	char *text = xcalloc(3 * len + 1, 1), *out = text;

	for (const u8 *in = (const u8 *)data; in < (const u8 *)data + len; in++) {
		if (*in < ' ' || *in > '~' || *in == '%')
			out += sprintf(out, "%%%02x", *in);
		else
			*out++ = (char)*in;
	}
	return text;
}

struct blob piece__decode(const char *text)
{
	struct blob bytes = { .data = xcalloc(strlen(text) + 1, 1) };

	for (; *text; text++) {
		char byte = *text;

		if (byte == '%' && isxdigit((u8)text[1]) && isxdigit((u8)text[2])) {
			byte = (char)strtoul((char[]){ text[1], text[2], '\0' }, NULL, 16);
			text += 2;
		}
		bytes.data[bytes.len++] = byte;
	}
	return bytes;
}
