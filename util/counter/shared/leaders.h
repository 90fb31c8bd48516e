/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A leader is a shared event. It has a slot in the map of events, and one pinned counter on each CPU.
 * The map keeps the counters open, so it does not matter who opened them. Changes need the lock.
 */
#ifndef COUNTER_SHARED_LEADERS_H
#define COUNTER_SHARED_LEADERS_H

#include "counter/shared/objects.h"
#include "event/evsel.h"
#include "target/cpus.h"

/* Returns the slot of @evsel's leader, which may be new and without counters. */
int leaders__follow(struct shared_objects *objects, int follower, const struct evsel *evsel,
		    const struct cpus *cpus);

/* Starts the counter @fd and puts it in the map. A full PMU is -EBUSY, which is not logged. */
int leaders__install(struct shared_objects *objects, int slot, int cpu, int fd);

/* Returns the slots that any follower other than @except uses. */
u32 leaders__followed(const struct shared_objects *objects, int except);

/* Closes the counters that only @follower followed. */
void leaders__release(struct shared_objects *objects, int follower);

#endif
