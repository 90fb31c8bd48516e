/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the perf events that the sampler opens on each CPU, and their rate. */
#ifndef SAMPLE_EVENTS_H
#define SAMPLE_EVENTS_H

#include "event/evlist.h"
#include "target/cpus.h"

#define SAMPLE_FREQUENCY     1000
#define SAMPLE_FREQUENCY_MAX 50000

#define SAMPLES_RING_SIZE  (256 * 1024UL)
#define PROGRAMS_RING_SIZE (32 * 1024UL)

struct sampler_events {
	struct evlist evlist;
	struct evsel *sampled;
	struct evsel *programs; /* announces those that are loaded and unloaded */
	long frequency;

	/*
	 * The event whose samples are counted against the run statistics, to see whether time is missing.
	 * It is ->sampled, a timer beside it, or NULL.
	 */
	struct evsel *check;
	long check_frequency;
};

/* A NULL @name and a @frequency of 0 choose the defaults. Call exit also after a failure. */
int sampler_events__init(struct sampler_events *events, const char *name, long frequency,
			 const struct cpus *cpus);
void sampler_events__exit(struct sampler_events *events);

/* Whether ->check is an event of its own. */
static inline bool sampler_events__have_timer(const struct sampler_events *events)
{
	return events->check && events->check != events->sampled;
}

/* calibration.c: the fraction of the time that is left for programs while the kernel samples @clock. */
double calibration__time_left(const struct evsel *clock);

#endif
