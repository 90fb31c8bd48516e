/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF programs that a list of selectors stands for, as programs come and go. */
#ifndef TARGET_PROGS_H
#define TARGET_PROGS_H

#include "kernel/loads.h"
#include "target/selector.h"

enum prog_method {
	PROG_UNCLAIMED,
	PROG_PROBED,
	PROG_UNPROBED, /* the profiler cannot probe it, and has said why */
	PROG_BY_RUN_STATS,
};

/* A selected program, and what the session has learned about it. */
struct prog_state {
	struct prog prog;
	bool late;	/* it was found after the start */
	bool from_load; /* the command has loaded it, and it had not run when it was found */
	enum prog_method method;
	u32 probe_ids[2]; /* of our own fentry and fexit probes */
	bool contended;	  /* another profiler has been seen on it */
	bool gone;	  /* its owner has unloaded it */
	bool traced;	  /* the emulator has taken it on */
	bool lacks_func;  /* that of --func */
	bool explained;	  /* the user knows that it is tail-called */
	bool searched;	  /* for callbacks that run outside its runs */
};

/* @prog must be one of those in a struct progs. */
static inline struct prog_state *prog__state(const struct prog *prog)
{
	return container_of((struct prog *)prog, struct prog_state, prog);
}

/* It may be a loader's test of the kernel, and is selected only if it runs or lasts. */
struct doubtful_prog {
	struct prog *prog;
	int fd;
	u64 found_at;
};

struct progs {
	struct selectors *selectors;
	VEC(struct prog *) all; /* in the order in which they were found */
	u32 last_id;		/* the newest program that has been looked at */
	u32 last_named_id;	/* the newest one that was found by its id, path or device */
	u64 resolved_at;
	size_t nr_found; /* including those that have been dropped */

	/* For selectors that take a scan of the attachments. */
	u64 scanned_at, scan_cost;
	u64 loaded_at; /* when any new program was last seen */

	bool has_command;
	u64 impatient_at; /* when to say that a selector still matches nothing; 0 once that is done */
	struct loads *loads; /* of the command; may be NULL */
	VEC(struct doubtful_prog) doubtful;
	bool (*has_run)(u32 id); /* NULL to go by the run statistics */
};

/* Finds the programs. Every selector but 'all' must match one. */
int progs__init(struct progs *progs, struct selectors *selectors);
void progs__exit(struct progs *progs);

/*
 * The same while the command @pid, which has yet to exec, is going to run; 0 stands for none. A
 * selector may then match nothing yet. A loader among the command's processes waits from its load
 * until progs__resume(), so refresh and resume whenever progs__fd() is readable.
 */
int progs__init_for_command(struct progs *progs, struct selectors *selectors, int pid);
int progs__follow_loads(struct progs *progs, int pid);
int progs__fd(const struct progs *progs);
void progs__resume(struct progs *progs);

/* Call it before waiting for the command, and then refresh once more. */
void progs__stop_watching(struct progs *progs);

/* At the end: reports a selector that has never matched. */
int progs__check_matched(const struct progs *progs);

/* The subject for the process @pid as an owner of programs. */
struct subject *owner__new(int pid);

/* Appends the programs that have begun to match. */
int progs__refresh(struct progs *progs);

/* Drops those that are gone. Backends must have let go of them. */
void progs__prune(struct progs *progs);

struct prog *progs__find(const struct progs *progs, u32 id);

static inline bool progs__is_all(const struct progs *progs)
{
	return selectors__have(progs->selectors, SELECT_ALL);
}

/* Whether it is not worth a note that @prog comes or goes. */
static inline bool progs__expects_unload(const struct progs *progs, const struct prog *prog)
{
	return progs__is_all(progs) || prog__state(prog)->from_load;
}

#endif
