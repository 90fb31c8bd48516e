/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples all CPUs with call chains, and keeps what falls inside the chosen programs. */
#ifndef SAMPLE_SAMPLER_H
#define SAMPLE_SAMPLER_H

#include "sample/chain.h"
#include "sample/events.h"
#include "kernel/ring.h"

struct sampler_config {
	struct selectors *selectors;
	const char *event; /* NULL for cycles, or cpu-clock without a PMU */
	int command;	   /* the pid of one that is yet to start, or 0 */
	long frequency;	   /* 0 for the default */
	bool no_run_stats;
	bool open_ended; /* nothing but the user ends it */
};

struct sampler_cpu {
	struct perf_ring samples, programs;
	struct perf_ring timer;	  /* if the events have one */
	struct event_count count; /* of the sampled event, at its last sample */
	bool after_loss;	  /* samples have been lost since then */
};

/* A zeroed sampler is closed. */
struct sampler {
	struct sampler_config config;
	int fd; /* is readable when sampler__poll() has work to do */
	int timer_fd, stats_fd;
	struct sampler_events events;
	struct cpus cpus;
	struct sampler_cpu *rings; /* by CPU number */
	struct sampled_progs progs;
	struct chain_reader reader;

	u64 period; /* of a clock, at this moment */
	u64 next_period, next_refresh;
	u64 next_scan, scan_delay; /* of the program arrays */
	double time_left;  /* the fraction of a period that taking the sample does not use */
	double empty_time; /* what the run statistics give for an empty program */
	u64 taken, lost, throttled;
	bool lost_programs;
};

/* These log their errors. Close the sampler also after a failure. */
int sampler__open(struct sampler *sampler, const struct sampler_config *config);
int sampler__start(struct sampler *sampler);
int sampler__poll(struct sampler *sampler);

/* Takes in all that has happened up to now. With @stop, nothing more is sampled. */
int sampler__flush(struct sampler *sampler, bool stop);
void sampler__close(struct sampler *sampler);

/* summary.c: makes a profile for each name. It changes nothing, so it may be called again later. */
void sampler__summarize(const struct sampler *sampler, struct profiles *profiles);

#endif
