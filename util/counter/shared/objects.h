/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The maps and programs that all sessions of a registry share. The first session loads them, the
 * others get them by id, and the kernel frees them with the last fd.
 */
#ifndef COUNTER_SHARED_OBJECTS_H
#define COUNTER_SHARED_OBJECTS_H

#include "bpf_skel/shared.h"
#include "counter/shared/registry.h"

/* In the order of the registry's ids. */
enum shared_object {
	MAP_STATE,
	MAP_CPUS,
	MAP_ACCOUNTS,
	MAP_EVENTS,
	MAP_TASKS,
	MAP_CGROUPS,
	MAP_WATCHERS,
	PROG_SWITCH,
	PROG_FLUSH,
	PROG_MOVED,
	PROG_PLUG,
	PROG_FORK,
	PROG_EXEC,
	PROG_END,
	PROG_ENDING,
	PROG_WATCH,
	PROG_SWEEP,
	NR_SHARED_OBJECTS,
};

struct shared_objects {
	int fds[NR_SHARED_OBJECTS];
	int link_fds[SHARED_HOOKS];
	int nr_cpus;
	struct shared_state *state;
	struct shared_cpu *cpus;
	struct shared_account *accounts;
};

/* For memory that the programs, or sessions without the lock, use at the same time. */
#define shared_load(var)	 __atomic_load_n(&(var), __ATOMIC_ACQUIRE)
#define shared_store(var, value) __atomic_store_n(&(var), value, __ATOMIC_RELEASE)

void shared_objects__init(struct shared_objects *objects);
void shared_objects__exit(struct shared_objects *objects);

#define SHARED_NEEDS "they need Linux 6.1 with BTF, and CAP_SYS_ADMIN outside any user namespace"

/* Whether this kernel can share counters. It leaves nothing loaded, and logs no error. */
int shared_objects__try(void);

/* Loads new objects, and fills in @ids. */
int shared_objects__create(struct shared_objects *objects, int nr_cpus, u32 ids[REGISTRY_IDS]);

/* Opens existing objects. Returns -ENOENT if they have gone, and logs no error. */
int shared_objects__join(struct shared_objects *objects, const u32 ids[REGISTRY_IDS]);

/* Opens or creates the links that a session of @kind needs. The caller has the lock. */
int shared_objects__attach(struct shared_objects *objects, enum follower_kind kind);

/* Brings the sums up to date with what @cpu has done. One that is offline is up to date. */
int shared_objects__flush(const struct shared_objects *objects, int cpu);

/* Returns the slots whose last read on @cpu succeeded. */
u32 shared_objects__readable(const struct shared_objects *objects, int cpu);

/* Adds @sums to @total, or with a @sign of -1 takes them off it. */
void shared_sums__add(struct shared_sums *total, const struct shared_sums *sums, int sign);

#endif
