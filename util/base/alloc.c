// SPDX-License-Identifier: GPL-2.0-only

#include "base/base.h"
#include "base/vec.h"

static void *checked(void *ptr)
{
	if (!ptr) {
		fputs("error: out of memory\n", stderr);
		exit(STATUS_FAILED);
	}
	return ptr;
}

void *xcalloc(size_t nr, size_t size)
{
	return checked(calloc(nr ?: 1, size ?: 1));
}

void *xreallocarray(void *ptr, size_t nr, size_t size)
{
	return checked(reallocarray(ptr, nr ?: 1, size));
}

void *xmemdup(const void *data, size_t size)
{
	return memcpy(checked(malloc(size ?: 1)), data, size);
}

char *xstrdup(const char *str)
{
	return checked(strdup(str));
}

char *xstrndup(const char *str, size_t len)
{
	return checked(strndup(str, len));
}

char *xvasprintf(const char *fmt, va_list args)
{
	char *str;

	return checked(vasprintf(&str, fmt, args) < 0 ? NULL : str);
}

char *xasprintf(const char *fmt, ...)
{
	va_list args;
	char *str;

	va_start(args, fmt);
	str = xvasprintf(fmt, args);
	va_end(args);
	return str;
}

void *vec__open_gap(void *items, size_t *nr, size_t *cap, size_t size, size_t at)
{
	char *gap;

	if (*nr == *cap) {
		*cap = *cap ? *cap * 2 : 4;
		items = xreallocarray(items, *cap, size);
	}
	gap = (char *)items + at * size;
	memmove(gap + size, gap, (*nr - at) * size);
	memset(gap, 0, size);
	++*nr;
	return items;
}
