/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing array. A zeroed one is empty; adding to it may move its items. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include "base/base.h"

/* Through typeof, or the linter takes the size of an item that is a pointer for a mistake. */
#define vec__item_size(vec) sizeof(typeof((vec)->items[0]))

#define VEC(type)               \
	struct {                \
		type *items;    \
		size_t nr, cap; \
	}

/* Strings that belong to somebody else, such as the values of an option that is repeated. */
typedef VEC(const char *) str_list_t;

void *vec__open_gap(void *items, size_t *nr, size_t *cap, size_t size, size_t at);

/* Both return a pointer to the new item, which is zeroed. */
#define vec__insert(vec, at)                                                        \
	({                                                                          \
		size_t vec_at = (at);                                               \
		(vec)->items = vec__open_gap((vec)->items, &(vec)->nr, &(vec)->cap, \
					     vec__item_size(vec), vec_at);          \
		&(vec)->items[vec_at];                                              \
	})
#define vec__push(vec) vec__insert(vec, (vec)->nr)

/* Returns a pointer to the item at position @at, after adding zeroed ones up to it. */
#define vec__extend_to(vec, at)           \
	({                                \
		while ((vec)->nr <= (at)) \
			vec__push(vec);   \
		&(vec)->items[at];        \
	})

#define vec__for_each(vec, it) \
	for (typeof((vec)->items[0]) *it = (vec)->items; it && it < (vec)->items + (vec)->nr; it++)

#define vec__sort(vec, cmp)                                                       \
	do {                                                                      \
		if ((vec)->nr > 1)                                                \
			qsort((vec)->items, (vec)->nr, vec__item_size(vec), cmp); \
	} while (0)

/* In a sorted vector: the position of the first item, called @it, for which @is_before is false. */
#define vec__bisect(vec, it, is_before)                                                \
	({                                                                             \
		size_t vec_low = 0, vec_high = (vec)->nr;                              \
		while (vec_low < vec_high) {                                           \
			size_t vec_middle = (vec_low + vec_high) / 2;                  \
			const typeof((vec)->items[0]) *it = &(vec)->items[vec_middle]; \
			if (is_before)                                                 \
				vec_low = vec_middle + 1;                              \
			else                                                           \
				vec_high = vec_middle;                                 \
		}                                                                      \
		vec_low;                                                               \
	})

#define vec__free(vec)                          \
	do {                                    \
		free((vec)->items);             \
		memset(vec, 0, sizeof(*(vec))); \
	} while (0)

/* Both free the vector after its items. @release takes an item's address, or a pointer item. */
#define vec__exit_all(vec, release)          \
	do {                                 \
		vec__for_each(vec, vec_item) \
			release(vec_item);   \
		vec__free(vec);              \
	} while (0)
#define vec__free_all(vec, release)          \
	do {                                 \
		vec__for_each(vec, vec_item) \
			release(*vec_item);  \
		vec__free(vec);              \
	} while (0)

/* The first item, called @it, for which @matches is true; or NULL. */
#define vec__find(vec, it, matches)                          \
	({                                                   \
		typeof((vec)->items[0]) *it = (vec)->items;  \
		size_t it##_left = (vec)->nr;                \
		for (; it##_left && !(matches); it##_left--) \
			it++;                                \
		it##_left ? it : NULL;                       \
	})
#define vec__any(vec, it, matches) (vec__find(vec, it, matches) != NULL)
#define vec__has(vec, value)	   vec__any(vec, vec_item, *vec_item == (value))
#define vec__has_text(vec, text)   vec__any(vec, vec_item, !strcmp(*vec_item, text))

/* Removes each item, called @it, for which @goes is true. A further argument is run to release it. */
#define vec__remove_if(vec, it, goes, ...)                      \
	do {                                                    \
		size_t vec_kept = 0;                            \
		vec__for_each(vec, it) {                        \
			if (goes) {                             \
				__VA_ARGS__;                    \
			} else {                                \
				(vec)->items[vec_kept++] = *it; \
			}                                       \
		}                                               \
		(vec)->nr = vec_kept;                           \
	} while (0)

#endif
