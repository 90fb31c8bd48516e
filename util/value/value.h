/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes from text, without a type: fields such as "10.0.0.1 be16:80 u16:0". */
#ifndef VALUE_VALUE_H
#define VALUE_VALUE_H

#include "base/base.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

/*
 * Fills exactly @size bytes from the fields of @text; the manual of bench lists them. Errors are
 * logged, with @what as their subject. @hint, if it is not NULL, replaces the usual advice.
 */
int value__parse(const char *text, u8 *bytes, size_t size, const char *what, const char *hint);

/* The same, without a report. */
bool value__try(const char *text, u8 *bytes, size_t size);

/* Reads a number that fits into @bits, with or without a sign. Logs no error. */
int value__to_integer(const char *text, u32 bits, u64 *value);

/* Reads true, yes, on, 1 or their opposites, in any case. Returns false for other text. */
bool value__to_bool(const char *text, bool *value);

/* Returns what follows a type such as "be16:", or else @field. */
const char *value__skip_type(const char *field);

#endif
