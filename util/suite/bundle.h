/* SPDX-License-Identifier: GPL-2.0-only */
/* A suite as one stream of bytes, which is how it gets into a guest of the same version. */
#ifndef SUITE_BUNDLE_H
#define SUITE_BUNDLE_H

#include "suite/suite.h"

struct blob suite__pack(const struct suite *suite);

/* Returns -ENODATA, without a report, if the file is cut short. */
int suite__unpack(struct suite *suite, FILE *file);

/* Sorts the scenarios, which have names, and gives them their ->load. */
void suite__group_by_load(struct suite *suite);

#endif
