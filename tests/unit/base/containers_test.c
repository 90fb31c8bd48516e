// SPDX-License-Identifier: GPL-2.0-only
#include "base/hash.h"
#include "base/keymap.h"
#include "tests/unit/test.h"

TEST(keys_with_the_same_hash_stay_apart)
{
	__cleanup(keymap__exit) struct keymap map = {};

	/* The first key is entered under the hash of the second too, as if the two collided. */
	assert_true(keymap__add(&map, TEXT_KEY("first"), 1));
	hashmap__add(&map.by_hash, hash__add(HASH_START, TEXT_KEY("other")), 0);

	assert_true(keymap__find(&map, TEXT_KEY("other")) == HASHMAP_NONE);
	assert_true(keymap__add(&map, TEXT_KEY("other"), 2));
	assert_true(!keymap__add(&map, TEXT_KEY("other"), 3));
	assert_true(keymap__find(&map, TEXT_KEY("first")) == 1);
	assert_true(keymap__find(&map, TEXT_KEY("other")) == 2);
	assert_true(keymap__find(&map, "first", sizeof("first")) == HASHMAP_NONE);
}

TEST(a_vector_finds_the_first_match_and_keeps_its_order)
{
	VEC(int) numbers = {};
	int released = 0;

	assert_true(!vec__has(&numbers, 0));
	for (int i = 1; i <= 6; i++)
		*vec__push(&numbers) = i;
	assert_true(vec__find(&numbers, it, *it > 2) == &numbers.items[2]);
	assert_true(vec__has(&numbers, 6) && !vec__has(&numbers, 7));

	vec__remove_if(&numbers, it, *it % 2, released += *it);
	assert_true(released == 1 + 3 + 5);
	assert_true(numbers.nr == 3 && !memcmp(numbers.items, (int[]){ 2, 4, 6 }, 3 * sizeof(int)));
	vec__free(&numbers);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_with_the_same_hash_stay_apart),
		cmocka_unit_test(a_vector_finds_the_first_match_and_keeps_its_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
