/* SPDX-License-Identifier: GPL-2.0-only */
/* What the guest's instructions are charged to: its BPF programs, and groups of its tasks. */
#ifndef TRACE_ACCOUNTS_H
#define TRACE_ACCOUNTS_H

#include "trace/call_tree.h"
#include "trace/requests.h"

/* The part of a program's runs that began while a session was counting. */
struct measured_runs {
	u64 runs;
	struct costs costs;
	struct call_tree tree;
	struct costs least, most; /* of one run; a callback counts as one here */

	/* Another order of the tasks could have given so many runs more or fewer. */
	u64 contested_runs;
	u64 contested_period; /* the last one that has added to those */
	bool follows_the_clock; /* the timer or a kernel thread has set some off, or several tasks have */
	const struct task *last_task;
};

struct prog_account {
	u32 id;
	struct jit_prog *jit;
	const struct jit_func *entry; /* where a run begins: its main function, or that of --func */
	u64 after_trampoline;	      /* where it goes on after an fentry program; 0 until then */
	struct costs before_trampoline; /* of the instructions that call it */
	struct traced_runs all;
	struct measured_runs measured;
};

struct func_range {
	const struct jit_func *func;
	struct prog_account *account;
};

/* A zeroed set is empty. A program stays in it after it is unloaded, but loses its addresses. */
struct prog_accounts {
	VEC(struct prog_account *) all; /* by id */
	VEC(struct func_range) loaded;	/* by address */
	u32 generation;			/* changes with ->loaded */
};

/* Takes @jit over. Ids have to rise. */
struct prog_account *prog_accounts__add(struct prog_accounts *accounts, u32 id,
					struct jit_prog *jit);
void prog_accounts__unload(struct prog_accounts *accounts, const struct prog_account *account);
void prog_accounts__exit(struct prog_accounts *accounts);

/* These return NULL if there is none. */
struct prog_account *prog_accounts__find(const struct prog_accounts *accounts, u32 id);
const struct func_range *prog_accounts__at(const struct prog_accounts *accounts, u64 address);

void measured_runs__exit(struct measured_runs *measured);

/* By how many runs their number could differ if the tasks had taken their turns differently. */
u64 measured_runs__unsure(const struct measured_runs *measured);

/* A command and its descendants, from its exec on. Interrupts are in it only if it raised them. */
struct task_group {
	struct costs user, kernel; /* without BPF programs */
	struct costs programs;
	bool inherited; /* by the tasks that it forks */
	bool by_block;
	VEC(struct costs) kernel_by_block; /* with ->by_block: ->kernel again, by a block's index */
};

#endif
