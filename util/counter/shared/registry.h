/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where sessions find each other: a private directory in bpffs, with one small map pinned in it.
 * The map holds ids and no references, so that nothing outlives the sessions. A lock on the whole
 * directory guards changes, and a lock on one byte of it shows that a session is alive.
 */
#ifndef COUNTER_SHARED_REGISTRY_H
#define COUNTER_SHARED_REGISTRY_H

#include "base/base.h"

#define REGISTRY_PATH	 "/sys/fs/bpf/perf_bpf"
#define REGISTRY_MAGIC	 "perf-bpf"
#define REGISTRY_VERSION 1
#define REGISTRY_IDS	 17

/* The first two fields stay as they are in every version. */
struct registry_index {
	char magic[8];
	u32 version;
	u32 ids[REGISTRY_IDS]; /* of the shared maps and programs */
};

enum registry_status {
	REGISTRY_OK,
	REGISTRY_ABSENT,
	REGISTRY_NO_BPFFS,
	REGISTRY_FOREIGN, /* not ours, or open to other users */
	REGISTRY_OTHER_VERSION,
	REGISTRY_DENIED,
	REGISTRY_BROKEN, /* any other failure */
};

struct registry {
	const char *path;
	int fd;
	struct registry_index index;
	char *problem; /* what is behind the last status that was not REGISTRY_OK; untrusted */
};

/* Neither logs an error. @path may be NULL. Close the registry also on failure. */
enum registry_status registry__open(struct registry *registry, const char *path, bool create);
enum registry_status registry__read_index(struct registry *registry);
void registry__close(struct registry *registry);

/* Logs @status as an error, and returns its code. */
int registry__error(const struct registry *registry, enum registry_status status);

/* Pins ->index in place of the old one. */
int registry__write_index(struct registry *registry);

/* Returns -ETIMEDOUT once one holder has kept the lock for @timeout ns, and logs no error. */
int registry__lock(const struct registry *registry, u64 timeout);
void registry__unlock(const struct registry *registry);

/* Marks the number @follower as alive. The kernel removes the mark if the process dies. */
int registry__add_follower(const struct registry *registry, int follower);
void registry__remove_follower(const struct registry *registry, int follower);

/*
 * Whether another process has the number @follower, or with -1 any number. *@pid, if wanted, is its
 * pid in our namespace, or 0 if it has none there.
 */
bool registry__has_follower(const struct registry *registry, int follower, int *pid);

#endif
