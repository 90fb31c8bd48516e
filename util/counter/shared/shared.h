/* SPDX-License-Identifier: GPL-2.0-only */
/* The backend that counts tasks, cgroups and CPUs on counters that all sessions share. */
#ifndef COUNTER_SHARED_SHARED_H
#define COUNTER_SHARED_SHARED_H

#include "event/evsel.h"
#include "target/target.h"

/* Whether @evsel can be shared for @target. If not, it says why where that matters. */
bool shared__accepts(const struct evsel *evsel, const struct target *target);

#endif
