/* SPDX-License-Identifier: GPL-2.0-only */
/* Who shares counters at this moment. Looking logs no error, takes no lock and creates nothing. */
#ifndef COUNTER_SHARED_STATUS_H
#define COUNTER_SHARED_STATUS_H

#include "base/vec.h"
#include "counter/shared/registry.h"

struct follower_status {
	int pid;       /* in our pid namespace; 0 if the session is not visible from it */
	char *watches; /* untrusted: "system wide", "process id 12", "cgroup(s) a,b", "command ls" */
};

struct leader_status {
	char *event; /* untrusted; as the session that made the leader spelt it */
	u32 prog_id; /* of the program that reads it, which is the same for all leaders */
	char *cpus;  /* where it has a counter, as in "0-3,6"; empty if it found none free */
	VEC(struct follower_status) followers;
};

struct sharing_status {
	const char *path;
	char *problem; /* untrusted; a phrase that names the path, unless the status is OK */
	VEC(struct leader_status) leaders;
};

/*
 * Looks at the registry at @path, or with NULL at the usual one. REGISTRY_OK with no leaders means
 * that its sessions have ended, and REGISTRY_ABSENT that there has been none. Exit @sharing whatever
 * the status.
 */
enum registry_status sharing_status__read(struct sharing_status *sharing, const char *path);
void sharing_status__exit(struct sharing_status *sharing);

#endif
