/* SPDX-License-Identifier: GPL-2.0-only */
/* Shorthands for building JSON with jansson. */
#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include <jansson.h>

#include "base/base.h"

/* A string from untrusted bytes, which need not be UTF-8. */
json_t *json__text(const char *text);

json_t *json__rounded(double value, int decimals);

/* JSON's integers are signed, so one with the top bit set goes as a negative one, and comes back. */
static inline json_t *json__u64(u64 value)
{
	return json_integer((json_int_t)value);
}

/* The items of an array. One that is missing or has another type reads as 0, or as "". */
static inline u64 json__u64_at(const json_t *array, size_t index)
{
	return json_integer_value(json_array_get(array, index));
}

static inline double json__number_at(const json_t *array, size_t index)
{
	return json_number_value(json_array_get(array, index));
}

static inline const char *json__text_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index)) ?: "";
}

/* Writes @json and a newline, in ASCII so that no name can drive a terminal. Takes it over. */
void json__write(FILE *out, json_t *json, bool pretty);

#endif
