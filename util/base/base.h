/* SPDX-License-Identifier: GPL-2.0-only */
/* Types, scope cleanup and allocation: what nearly every file needs. */
#ifndef BASE_BASE_H
#define BASE_BASE_H

#include <errno.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

/* What the process exits with, unless it passes on the status of a command that it ran. */
enum exit_status {
	STATUS_OK = 0,
	STATUS_REGRESSION = 1,
	STATUS_CANNOT_JUDGE = 2,
	STATUS_USAGE = 129,
	STATUS_FAILED = 255,
};

#define ARRAY_SIZE(array)   (sizeof(array) / sizeof((array)[0]))
#define __printf(fmt, args) __attribute__((format(printf, fmt, args)))
#define __maybe_unused	    __attribute__((unused))
#define __cleanup(fn)	    __attribute__((cleanup(fn)))

#ifndef container_of
#define container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))
#endif

/* For qsort() callbacks: -1, 0 or 1. */
#define compare(a, b) (((a) > (b)) - ((a) < (b)))

static inline int compare_doubles(const void *a, const void *b)
{
	return compare(*(const double *)a, *(const double *)b);
}

/* a ?: b ?: c, which stops at the first error or difference, for chains that span lines. */
#define first_of(...) \
	FIRST_OF_PICK(__VA_ARGS__, FIRST_OF_5, FIRST_OF_4, FIRST_OF_3, FIRST_OF_2, _)(__VA_ARGS__)
#define FIRST_OF_PICK(a, b, c, d, e, macro, ...) macro
#define FIRST_OF_2(a, b)			 ((a) ?: (b))
#define FIRST_OF_3(a, ...)			 ((a) ?: FIRST_OF_2(__VA_ARGS__))
#define FIRST_OF_4(a, ...)			 ((a) ?: FIRST_OF_3(__VA_ARGS__))
#define FIRST_OF_5(a, ...)			 ((a) ?: FIRST_OF_4(__VA_ARGS__))

#define ptr_to_u64(ptr) ((u64)(unsigned long)(ptr))

/* Defines FN_p(), with which __cleanup() passes a pointer that is not NULL to FN(). */
#define DEFINE_CLEANUP(type, fn)                             \
	static inline __maybe_unused void fn##_p(type **ptr) \
	{                                                    \
		if (*ptr)                                    \
			fn(*ptr);                            \
	}

static inline void free_p(void *ptr)
{
	free(*(void **)ptr);
}

static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

DEFINE_CLEANUP(FILE, fclose)

#define __free	 __cleanup(free_p)
#define __close	 __cleanup(close_fd)
#define __fclose __cleanup(fclose_p)

/* Move a resource out of a variable that has a cleanup. */
#define take(var, empty)                   \
	({                                 \
		typeof(var) taken = (var); \
		(var) = (empty);           \
		taken;                     \
	})
#define take_ptr(var) take(var, NULL)
#define take_fd(var)  take(var, -1)

/* These never fail: without memory, the process says so and exits. */
void *xcalloc(size_t nr, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *ptr, size_t nr, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *data, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *str) __attribute__((returns_nonnull));
char *xstrndup(const char *str, size_t len) __attribute__((returns_nonnull));
char *xvasprintf(const char *fmt, va_list args) __printf(1, 0) __attribute__((returns_nonnull));
char *xasprintf(const char *fmt, ...) __printf(1, 2) __attribute__((returns_nonnull));

#endif
