/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's second step: opening the events of a set, and handing them to its backend. */
#ifndef COUNTER_OPEN_H
#define COUNTER_OPEN_H

#include "counter/bpf_counter.h"

/* Tries @evsel where it is going to be opened; see evsel__check(). */
int counter__check_event(struct evsel *evsel, const struct target *target);

/* Opens them on tasks, and on the CPUs that have just come online: at first, on all. */
int counter_set__open_events(struct counter_set *set, bool first);

/* Opens one event, pinned, on a CPU that it applies to. A CPU that has gone is no error. */
int counter__open_pinned(struct bpf_counter *counter, int cpu);

#endif
