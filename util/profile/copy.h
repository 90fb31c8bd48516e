/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies a profile from one set to another, which has other frames. */
#ifndef PROFILE_COPY_H
#define PROFILE_COPY_H

#include "profile/profile.h"

/* Gives @to a copy of @profile, which is one of @from, under the name @scenario. */
void profiles__add_copy(struct profiles *to, const struct profiles *from,
			const struct profile *profile, const char *scenario);

#endif
