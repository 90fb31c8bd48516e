/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile summed up by one key. */
#ifndef PROFILE_ROWS_H
#define PROFILE_ROWS_H

#include "profile/profile.h"

enum profile_key {
	BY_LINE,
	BY_FUNCTION,
	BY_HELPER,
	BY_MAP,
	BY_PROG,
	BY_CGROUP,
	NR_PROFILE_KEYS
};

#define PROFILE_KEYS "line|function|helper|map|prog|cgroup"

extern const char *const profile_keys[NR_PROFILE_KEYS];

/* Reports an unknown @name. */
int profile_key__parse(const char *name, enum profile_key *key);

/* The figures for one run. */
struct row_cost {
	double total;
	double self;
	double calls;	 /* 0 if they are not known */
	double variance; /* of the total, if it is sampled */
};

/* Half of the 95% interval. */
double variance__error(double variance);

/* Of profile__total(), if it is sampled. */
double profile__variance(const struct profile *profile);

struct profile_row {
	const struct frame *frame; /* one of those that it sums up */
	struct row_cost cost;
	struct row_cost old; /* in a comparison */
};

typedef VEC(struct profile_row) profile_rows_t;

/*
 * Gives the rows of @profile, the greatest first. With @old, which uses the same frames, it gives
 * those that differ, the greatest change first.
 */
void profile_rows__init(profile_rows_t *rows, const struct profiles *profiles,
			const struct profile *profile, const struct profile *old,
			enum profile_key key);

static inline void profile_rows__exit(profile_rows_t *rows)
{
	vec__free(rows);
}

/* The row's name where there is one column for it: "filter.c:39  return XDP_DROP;". */
char *profile_row__describe(const struct profile_row *row, enum profile_key key);

#endif
