/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interface of a backend. Every evsel is counted through a struct bpf_counter_ops, and the
 * evsels of one backend share a counter set. The driver, counters.c, calls them in this order:
 *
 *	load() for each evsel, then the set's prepare()
 *	install_pe() for each fd that the driver opens, now and when a CPU comes online
 *	the set's start(), then enable() for each evsel
 *	now and then, the set's refresh()
 *	each interval, the set's snapshot(), then read() for each evsel
 *	at the end, snapshot(), disable() and read() for each evsel, and the set's finish()
 *	destroy() for each evsel and the set's free(), however far the above got
 *
 * Only load() and read() are required. Whatever fails logs why.
 */
#ifndef COUNTER_BPF_COUNTER_H
#define COUNTER_BPF_COUNTER_H

#include "event/evlist.h"
#include "model/reading.h"
#include "target/target.h"

struct counter_config {
	long sample; /* measure one run in this many; 0 or 1 for all */
	bool hist;
	bool raw;	      /* --raw: the overhead of measuring is not subtracted */
	bool shared;	      /* --bpf-counters */
	const char *registry; /* of the shared counters; NULL for the default path */
	bool emulated;	      /* this is the guest of --emulate */
	bool profiled;	      /* there, the host is to keep the costs by line or by function too */
	bool delayed;	      /* a command is not to be counted from its exec */
	bool open_ended;      /* it may go on for days, and must not keep unloaded programs alive */
};

struct counter_set;

/* An evsel in a set. run_cnt and run_time can be in two, which then divide the programs. */
struct bpf_counter {
	struct evsel *evsel;
	struct counter_set *set;
	void *priv; /* the backend's */
};

/* An event that the driver has opened. */
struct opened_event {
	int fd;	 /* the backend's to close, also if install_pe() fails */
	int cpu; /* the real number, or -1 for wherever the task runs */
	int part;
	struct subject *subject;
};

struct bpf_counter_ops {
	int (*load)(struct bpf_counter *counter);
	int (*enable)(struct bpf_counter *counter);
	int (*disable)(struct bpf_counter *counter);
	int (*read)(struct bpf_counter *counter, struct readings *readings);
	int (*install_pe)(struct bpf_counter *counter, const struct opened_event *event);
	void (*destroy)(struct bpf_counter *counter);
};

/* What the driver opens for a backend. */
enum open_scope {
	OPEN_NOTHING,	/* or only what the backend asks for, with counter__open_pinned() */
	OPEN_ON_CPUS,	/* each event by itself and pinned, on each CPU of the target */
	OPEN_ON_TARGET, /* on the target's tasks, cgroups or CPUs, in their groups */
};

struct counter_backend {
	const char *name;
	struct bpf_counter_ops ops;
	size_t set_size; /* of its own set, which starts with a struct counter_set */
	int (*prepare)(struct counter_set *set);
	int (*start)(struct counter_set *set);
	int (*refresh)(struct counter_set *set); /* the target may have changed */
	int (*snapshot)(struct counter_set *set);
	void (*forget)(struct counter_set *set); /* let go of the programs that are gone */
	void (*finish)(struct counter_set *set); /* tell what was not measured, and why */
	void (*free)(struct counter_set *set);	 /* all but the set itself */
};

struct counter_set {
	const struct counter_backend *backend;
	const struct counter_config *config;
	struct target *target;
	VEC(struct bpf_counter) counters;

	/* Set by the backend, in prepare() at the latest. */
	enum open_scope scope;
	u64 refresh_period; /* if it needs refresh() more often than the driver's default */
};

#define for_each_counter(set, counter) vec__for_each(&(set)->counters, counter)

/* The first of the target's CPUs that the event applies to; the part is -1 if there is none. */
struct event_site counter__first_site(const struct evsel *evsel, const struct target *target);

/* For the driver: tries @evsel where it is going to be opened; see evsel__check(). */
int counter__check_event(struct evsel *evsel, const struct target *target);

/* For the driver: opens all events if @first, and otherwise those of CPUs that have come online. */
int counter_set__open_events(struct counter_set *set, bool first);

/* Opens one event, pinned, on a CPU that it applies to. A CPU that has gone is no error. */
int counter__open_pinned(struct bpf_counter *counter, int cpu);

extern const struct counter_backend emulator_backend;
extern const struct counter_backend perf_event_backend;
extern const struct counter_backend profiler_backend;
extern const struct counter_backend run_stats_backend;
extern const struct counter_backend shared_backend;
extern const struct counter_backend tool_backend;

#endif
