/* SPDX-License-Identifier: GPL-2.0-only */
/* Shorthands for building JSON with jansson. */
#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include <jansson.h>

#include "base/base.h"

/* A string from untrusted bytes, which need not be UTF-8. */
json_t *json__text(const char *text);
json_t *json__text_or_null(const char *text);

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

/* The same for the members of an object. */
static inline const char *json__text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

/* Unlike jansson's loops, these declare their variables. A value of another type has no items. */
#define json__for_each(array, item)                                                           \
	for (json_t *item##_list = (json_t *)(array), *item; item##_list; item##_list = NULL) \
		for (size_t item##_at = 0; (item = json_array_get(item##_list, item##_at));   \
		     item##_at++)
#define json__for_each_member(object, key, value)                                     \
	for (json_t *key##_owner = (object), *value; key##_owner; key##_owner = NULL) \
		for (const char *key = ""; key; key = NULL)                           \
			json_object_foreach(key##_owner, key, value)

/* An array that has @item for each @index below @nr, or for each item @it of a vector. */
#define json__array(index, nr, item)                                  \
	({                                                            \
		json_t *index##_array = json_array();                 \
		for (size_t index = 0; index < (size_t)(nr); index++) \
			json_array_append_new(index##_array, item);   \
		index##_array;                                        \
	})
#define json__array_of(vec, it, item)                                             \
	json__array(it##_at, (vec)->nr, ({                                        \
			    typeof((vec)->items[0]) *it = &(vec)->items[it##_at]; \
			    item;                                                 \
		    }))

/* Writes @json and a newline, in ASCII so that no name can drive a terminal. Takes it over. */
void json__write(FILE *out, json_t *json, bool pretty);

#endif
