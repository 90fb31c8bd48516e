/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Old results against new ones, and the judgement of a gate.
 *
 * Programs are paired by scenario and name, and each event of a pair makes one change. The change
 * gets the tightest limit and budget that the options or the suite have for its event, and change.c
 * judges its figures. Doubts are weighed after that, and can turn a pass into "cannot judge". Last,
 * a rule that has met nothing to judge adds a change of its own, so that no gate passes by default.
 */
#ifndef RESULTS_COMPARISON_H
#define RESULTS_COMPARISON_H

#include "profile/diff.h"
#include "results/change.h"
#include "results/inventory/inventory.h"

/* A comparison points into the results and the rules, which have to outlive it. */
struct comparison {
	VEC(struct change) changes;
	VEC(char *) warnings; /* untrusted */
	struct keymap warned;
	VEC(struct doubts *) doubts; /* those of each program */
	size_t nr_doubted;	     /* programs */
	size_t nr_dropped;	     /* limits that only the old results have */
	size_t outcomes[NR_OUTCOMES];
	VEC(char *) remarks;	   /* those of the changes that are not constant */
	differences_t differences; /* of the inventories, which are the same on every kernel */
	struct profile_diff profiles;
	const char *no_profiles;      /* why those cannot be compared, or NULL */
	VEC(struct comparison) parts; /* for each of several kernels; the profiles are only there */
	const char *kernel;	      /* of a part */
};

/* Without @old, it has only the programs that have a budget or that fail by a doubt. */
void comparison__init(struct comparison *comparison, const struct results *old,
		      const struct results *new, const struct rules *rules);
void comparison__exit(struct comparison *comparison);

/* Sets ->outcomes from the changes. */
void comparison__count_outcomes(struct comparison *comparison);

/* The worst of the changes' outcomes. */
enum outcome comparison__outcome(const struct comparison *comparison);

/* profile_gate.c: if @rules have a minimum, adds a change for the coverage of each of their programs. */
void comparison__judge_coverage(struct comparison *comparison, const struct profiles *profiles,
				const struct rules *rules);

#endif
