/* SPDX-License-Identifier: GPL-2.0-only */
/* One event to count, and the one place that calls perf_event_open(). */
#ifndef EVENT_EVSEL_H
#define EVENT_EVSEL_H

#include <perf/cpumap.h>

#include "model/event_info.h"

#define EVSEL_MAX_PARTS 4

enum evsel_class {
	EVSEL_SOFTWARE, /* needs no hardware counter, so any number can be on at once */
	EVSEL_CORE,	/* takes one of the CPU's few counters */
	EVSEL_UNCORE,	/* belongs to a package or device, not to what a CPU runs */
	EVSEL_TOOL,	/* we count it ourselves, and never open it */
};

/* On a hybrid CPU an event has a part for each kind of core; elsewhere it has one. */
struct evsel_part {
	struct perf_event_attr attr;
	struct perf_cpu_map *cpus; /* where it can be opened; NULL for everywhere */
	bool absent;		   /* this kind of core lacks the event */
};

struct evsel {
	struct event_info info;
	enum evsel_class class;
	struct evsel_part parts[EVSEL_MAX_PARTS];
	int nr_parts;
	struct evsel *leader; /* of its {group}; itself if it is in none */
	bool shared;	      /* the :b modifier */
	bool weak;	      /* :W: its group may be broken up */
	bool tunes_sampling;  /* it has :p, :P, period= or freq=, which are not applied */
	char *filter;	      /* of a tracepoint; may be NULL */
	bool optional;	      /* a default event: no note if the machine lacks it */
	bool silent;	      /* nor if it lacks a PMU altogether */
};

/* Where and how to open an event. */
struct event_site {
	int part;
	int cpu; /* -1: wherever the task runs */
	int pid; /* -1: whatever runs on the CPU */
	int cgroup_fd;
	int group_fd;
	bool inherit;
	bool enable_on_exec;
	bool pinned;
};

static inline struct event_site event_site(int part, int cpu, int pid)
{
	return (struct event_site){
		.part = part, .cpu = cpu, .pid = pid, .cgroup_fd = -1, .group_fd = -1
	};
}

/* What read() gives for an fd from evsel__open(). */
struct event_count {
	u64 value;
	u64 enabled;
	u64 running;
};

/* An event in a list of those that there are. */
struct event_name {
	const char *name;  /* as -e takes it */
	const char *kind;  /* hardware, cache, software, tool, pmu, vendor or tracepoint */
	const char *alias; /* this and the next two may be NULL */
	const char *description;
	const char *in_pmu; /* the part of ->name between the slashes */
};

typedef void (*event_visit_t)(const struct event_name *event, void *ctx);

struct evsel *evsel__new(void);
struct evsel *evsel__clone(const struct evsel *evsel);
void evsel__free(struct evsel *evsel);
DEFINE_CLEANUP(struct evsel, evsel__free)

void evsel__set_name(struct evsel *evsel, const char *name);
void evsel__set_unit(struct evsel *evsel, const char *unit, double scale);

/* Takes a reference of its own to @cpus. */
struct perf_event_attr *evsel__add_part(struct evsel *evsel, u32 type, u64 config,
					struct perf_cpu_map *cpus);

/* Whether @text consists of perf's modifier letters, including those that we do not offer. */
bool modifiers__match(const char *text);
int modifiers__apply(const char *text, struct evsel *evsel);

/* Applies the terms that need no PMU, as in cycles/name=mine/. */
int terms__apply(const char *terms, struct evsel *evsel);

/*
 * For counting BPF programs, which run in the host. A hardware event that counts guests too keeps KVM
 * from starting any that have a mediated PMU.
 */
void evsel__exclude_guest(struct evsel *evsel);

/* Returns the index of the part that counts on @cpu, or -1. */
int evsel__part_on(const struct evsel *evsel, int cpu);

/*
 * Returns an fd, and logs no error; -EBADMSG is for a bad filter. A leader starts disabled, and
 * its members follow it.
 */
int evsel__open(const struct evsel *evsel, const struct event_site *site);

/* Reading returns -EBUSY for a pinned event that found no free counter. */
int event_fd__read(int fd, struct event_count *count);
int event_fd__enable(int fd);
int event_fd__disable(int fd);

#endif
