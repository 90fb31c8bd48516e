/* SPDX-License-Identifier: GPL-2.0-only */
/* The FNV-1a hash. Saved results hold its 32-bit values, so those must not change. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/base.h"

#define HASH_START 2166136261U

/* Only the low 32 bits are FNV's. The rest keeps more inputs apart. */
static inline u64 hash__add(u64 hash, const void *data, size_t len)
{
	for (size_t i = 0; i < len; i++)
		hash = (hash ^ ((const u8 *)data)[i]) * 16777619U;
	return hash;
}

/* For adding hashes up: a plain sum of FNV's stays when two values change in opposite ways. */
static inline u64 hash__mix(u64 hash)
{
	hash *= 0x9e3779b97f4a7c15ULL;
	hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9ULL;
	return hash ^ hash >> 32;
}

static inline u64 hash__pair(u64 first, u64 second)
{
	return hash__mix(hash__mix(first) + second);
}

static inline u64 hash__text(const char *text)
{
	return hash__add(HASH_START, text, strlen(text) + 1);
}

#endif
