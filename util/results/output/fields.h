/* SPDX-License-Identifier: GPL-2.0-only */
/* Divides an Ethernet frame into the fields of its headers, and the rest by its offsets. */
#ifndef RESULTS_OUTPUT_FIELDS_H
#define RESULTS_OUTPUT_FIELDS_H

#include "base/base.h"

/* Saved results depend on the numbers of the fields, which are in the order of a frame. */
#define NR_FIELDS 193

/* Gives a hash of each field, which starts from @key; or 0 for a field that the frame lacks. */
void frame__hash_fields(const u8 *frame, size_t len, u64 key, u64 hashes[NR_FIELDS]);

/* Returns words such as "ip.ttl" or "offset 50". */
char *field__name(int field);

#endif
