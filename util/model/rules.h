/* SPDX-License-Identifier: GPL-2.0-only */
/* What a gate holds results to. The options give some rules, and each scenario of a suite more. */
#ifndef MODEL_RULES_H
#define MODEL_RULES_H

#include "model/doubts.h"
#include "model/static_event.h"

/* By how much an event may grow, or what it may be at most. Both are per run. */
struct limit {
	char *event;
	double amount;
	bool percent;
	bool budget; /* it bounds the figure itself, and needs no baseline */
};

/* Zeroed rules gate nothing. */
struct rules {
	VEC(struct limit) limits;
	bool strict;	      /* a doubt fails: of the options, any; of a suite, if it is gated */
	u32 allowed;	      /* a bit for each kind of doubt that does not */
	double min_coverage;  /* in percent */
	str_list_t progs;     /* only these are compared; if there are none, all are */
	str_list_t scenarios; /* the same, as globs */
};

/* These take "EVENT=N" or "EVENT=N%"; "EVENT=N"; and "KIND,KIND". They report their errors. */
int rules__add_limit(struct rules *rules, const char *text);
int rules__add_budget(struct rules *rules, const char *text);
int rules__allow(struct rules *rules, const char *text);

/* Whether @rules limit the same event in the same way, by whatever amount. */
bool rules__have_like(const struct rules *rules, const struct limit *limit);

/* Takes on those of @other. Where both limit one event in one way, @rules keeps its own. */
void rules__inherit(struct rules *rules, const struct rules *other);

/* @name is NULL for the results of no suite. */
bool scenario_glob__matches(const char *glob, const char *name);
bool rules__want_scenario(const struct rules *rules, const char *name);

static inline bool rules__want_prog(const struct rules *rules, const char *name)
{
	return !rules->progs.nr || vec__has_text(&rules->progs, name);
}

void rules__exit(struct rules *rules);

/* By how much a figure may grow from @old, if it is the sum over so many @runs. */
static inline double limit__allowance(const struct limit *limit, double old, double runs)
{
	return limit->percent ? old * limit->amount / 100 : limit->amount * runs;
}

/* Returns the amount as it was typed, such as "1%" or "20". */
char *limit__describe(const struct limit *limit);

#endif
