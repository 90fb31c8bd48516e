/* SPDX-License-Identifier: GPL-2.0-only */
/* A checksum of what a typed value means, which does not depend on where its members lie. */
#ifndef VALUE_BTF_CHECKSUM_H
#define VALUE_BTF_CHECKSUM_H

#include "value/btf_value.h"

/* Of the part of @bytes, which are the target's, at @place. Saved results hold sums of these. */
u64 btf_target__checksum(const struct btf_target *target, const struct btf_place *place,
			 const u8 *bytes);

#endif
