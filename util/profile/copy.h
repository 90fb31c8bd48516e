/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies a profile from one set to another, which has other frames. */
#ifndef PROFILE_COPY_H
#define PROFILE_COPY_H

#include "profile/profile.h"

/*
 * Returns the costs of @profile, which is one of @from, in the events and frames of @to. @frames has
 * the position there of each frame of @from; if it is NULL, they are added as they are needed.
 */
struct profile profile__copy(struct profiles *to, const struct profiles *from,
			     const struct profile *profile, const u32 *frames);

/* Gives @to a copy of @profile, which is one of @from, under the name @scenario. */
void profiles__add_copy(struct profiles *to, const struct profiles *from,
			const struct profile *profile, const char *scenario);

/*
 * Adds the verifier's @work to @profiles as one more event, under @scenario unless that is NULL.
 * Where a program has run, each run counts all of the work, so that its figures stay the same.
 */
void profiles__add_work(struct profiles *profiles, const struct profiles *work,
			const char *scenario);

#endif
