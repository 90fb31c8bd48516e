/* SPDX-License-Identifier: GPL-2.0-only */
/* Profiles as a part of saved results; Documentation/formats.md describes it. */
#ifndef PROFILE_SAVED_H
#define PROFILE_SAVED_H

#include "format/json.h"
#include "profile/profile.h"

#define PROFILE_VERSION 2

/* Returns NULL if there is no profile. */
json_t *profiles__to_json(const struct profiles *profiles);

/* @json may be NULL. It logs its errors, with @path in them. Exit @profiles also on failure. */
int profiles__from_json(struct profiles *profiles, const json_t *json, const char *path);

#endif
