/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which event is in which slot of the probes, and when.
 *
 * Events are pinned, because a probe cannot tell a multiplexed event that is off the PMU from one
 * that counted nothing. So we multiplex ourselves: hardware events that do not fit at once are
 * split into batches, which take turns. Software events are in every batch.
 */
#ifndef COUNTER_PROFILER_SCHEDULE_H
#define COUNTER_PROFILER_SCHEDULE_H

#include "counter/profiler/probe.h"
#include "event/evsel.h"
#include "target/cpus.h"

struct schedule_event {
	const struct evsel *evsel;
	int *fds;  /* by CPU number */
	int batch; /* -1 for all of them */
	int slot;
	bool starved; /* it finds no free counter even alone, and is in no batch */
};

struct schedule {
	const struct cpus *cpus;
	struct schedule_event events[PROBE_EVENTS];
	int nr_events;
	int nr_slots;
	int nr_batches;
	int current; /* the batch whose turn it is */
};

/* Returns the event's index in ->events. */
int schedule__add(struct schedule *schedule, const struct evsel *evsel);

/* Finds out by trial what fits on the PMU, and makes the batches. */
void schedule__make(struct schedule *schedule);
void schedule__exit(struct schedule *schedule);

static inline bool schedule__in_batch(const struct schedule_event *event, int batch)
{
	return !event->starved && (event->batch < 0 || event->batch == batch);
}

/* The index of slot 0 in the maps of events and histograms. The clock follows the last slot. */
static inline u32 schedule__base(const struct schedule *schedule, int cpu, int batch)
{
	return (cpu * schedule->nr_batches + batch) * (schedule->nr_slots + 1);
}

/* A slot with no event of its own reads another's, since a read must not fail. */
int schedule__fd(const struct schedule *schedule, int cpu, int batch, int slot);

/* Puts the fds of @cpu into the map of events. */
int schedule__install(const struct schedule *schedule, const struct probe_template *template,
		      int cpu);

/* Switches the events of @batch on @cpu, by event_fd__enable() or event_fd__disable(). */
void schedule__switch(const struct schedule *schedule, int batch, int cpu, int (*flip)(int fd));

#endif
