/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells of each BPF program that a process or its descendants load, and pauses the loader until the
 * caller is ready to count the program's first run.
 */
#ifndef KERNEL_LOADS_H
#define KERNEL_LOADS_H

#include "base/base.h"

struct loads;

struct load {
	u32 prog_id;
	int pid;
	int fd;	       /* keeps the program loaded; negative if it was gone at once */
	bool unpaused; /* we may not trace its loader */
};

/* @pid must not have children yet, and signals must be blocked. It logs no error. */
int loads__watch(struct loads **result, int pid);
void loads__free(struct loads *loads);

/* Is readable while loads__next() has something. */
int loads__fd(const struct loads *loads);

/* The next load, or NULL. It is valid, and its loader waits, until loads__resume(). */
const struct load *loads__next(struct loads *loads);
void loads__resume(struct loads *loads);

/* Lets all loaders go, and watches no longer. What they have loaded so far can still be read. */
void loads__stop(struct loads *loads);

#endif
