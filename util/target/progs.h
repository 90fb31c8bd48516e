/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF programs that a list of selectors stands for, as programs come and go. */
#ifndef TARGET_PROGS_H
#define TARGET_PROGS_H

#include "target/selector.h"

struct progs {
	struct selectors *selectors;
	VEC(struct prog *) all; /* in the order in which they were found */
	u32 last_id;		/* the newest program that has been looked at */
	u32 last_named_id;	/* the newest one that was found by its id, path or device */
	u64 resolved_at;
};

/* Finds the programs. Every selector but 'all' must match one. */
int progs__init(struct progs *progs, struct selectors *selectors);
void progs__exit(struct progs *progs);

/* Appends the programs that have begun to match. */
int progs__refresh(struct progs *progs);

/* Drops those that are gone. Backends must have let go of them. */
void progs__prune(struct progs *progs);

struct prog *progs__find(const struct progs *progs, u32 id);

/* Whether an unloaded program is to be expected, and not worth a note. */
static inline bool progs__is_all(const struct progs *progs)
{
	return selectors__have(progs->selectors, SELECT_ALL);
}

#endif
