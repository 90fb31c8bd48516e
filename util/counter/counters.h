/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver: it gives each evsel to a backend, and takes all backends through their steps. */
#ifndef COUNTER_COUNTERS_H
#define COUNTER_COUNTERS_H

#include "counter/bpf_counter.h"

struct counters;

/* On failure, *@result is still to be freed. */
int counters__open(struct counters **result, const struct counter_config *config,
		   struct evlist *evlist, struct target *target);
int counters__enable(struct counters *counters);

/* Follows changes of the target. Call it at least every counters__refresh_period(). */
int counters__refresh(struct counters *counters);
u64 counters__refresh_period(const struct counters *counters);

/* Appends the current readings. With @last, counting stops. */
int counters__read(struct counters *counters, struct readings *readings, bool last);

/* After the last reading: notes on what was not measured. */
void counters__finish(struct counters *counters);

void counters__free(struct counters *counters);

/* Whether the emulator counts @evsel under --emulate, for programs or else for a command. */
bool emulator__counts(const struct evsel *evsel, bool of_progs);

#endif
