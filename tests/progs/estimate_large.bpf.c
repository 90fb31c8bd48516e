// SPDX-License-Identifier: GPL-2.0-only
/* Tables that outgrow a core's own caches, or all of them. */
#include "estimate.h"

MAP(table_1m, ARRAY, 1 << 14, __u32, struct line, 0);
MAP(table_64m, ARRAY, 1 << 20, __u32, struct line, 0);
MAP(keys_256k, HASH, 1 << 18, __u32, __u64, 0);

FILLER(keys_256k, 1 << 18)

PROG(array_1m)
{
	return look_up(&table_1m, 1 << 14, 6, 1);
}

PROG(array_64m)
{
	return look_up(&table_64m, 1 << 20, 4, 1);
}

PROG(array_64m_apart)
{
	return look_up(&table_64m, 1 << 20, 6, 0);
}

PROG(hash_256k)
{
	return look_up(&keys_256k, 1 << 18, 2, 1);
}
