/* SPDX-License-Identifier: GPL-2.0-only */
/* Strings: making untrusted ones safe, reading numbers, and suggesting spellings. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/base.h"

static inline bool streq(const char *a, const char *b)
{
	return !strcmp(a, b);
}

/* What follows @prefix in @str, or NULL if @str does not start with it. */
const char *text__after(const char *str, const char *prefix);

/* Cuts white space off both ends, in place. */
char *text__trim(char *str);

/* Each piece of @text between any of the @separators, also an empty one. The loop has a copy. */
#define for_each_word(word, text, separators)                                             \
	for (char *word##_copy __free = xstrdup(text), *word##_rest = word##_copy, *word; \
	     (word = strsep(&word##_rest, separators));)

/* A copy in which control characters, bytes that are not UTF-8 and a leading "::" are escaped as \xNN. */
char *text__printable(const char *str);

/* A copy in which only the bytes that are not UTF-8 read \xNN, for formats that quote the rest. */
char *text__utf8(const char *str);

/* Appends to the allocated string *@str, which may be NULL, with @sep between the two. */
void text__append(char **str, const char *sep, const char *fmt, ...) __printf(3, 4);

/* The whole of @str as a number without sign or blanks. Base 0 takes 0x too, but no octal. */
int text__to_u64(const char *str, int base, u64 *value);

/* The whole of @str as a plain decimal fraction such as 2 or 0.25. */
int text__to_double(const char *str, double *value);

/* Formats the arguments that follow @fmt, a parameter, into the array @buf. It is vsnprintf(). */
#define text__format_args(buf, fmt)                                \
	({                                                         \
		va_list args;                                      \
		int full_len;                                      \
		va_start(args, fmt);                               \
		full_len = vsnprintf(buf, sizeof(buf), fmt, args); \
		va_end(args);                                      \
		full_len;                                          \
	})

#define NUMBER_MAX 64

/* Formats @value into @buf and returns it; with @grouped, as 1,234,567. */
const char *text__number(char buf[NUMBER_MAX], double value, int decimals, bool grouped);

/* Finds the candidate that a misspelt word most likely stands for. */
#define NEAREST_MAX 128
struct nearest {
	const char *word;
	char best[NEAREST_MAX]; /* empty while no candidate is near enough */
	size_t distance;
};

/* Returns whether @candidate is the best so far. */
bool nearest__offer(struct nearest *nearest, const char *candidate);

#endif
