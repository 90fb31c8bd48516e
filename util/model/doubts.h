/* SPDX-License-Identifier: GPL-2.0-only */
/* Reasons to think that a figure is not of the work that the user means. */
#ifndef MODEL_DOUBTS_H
#define MODEL_DOUBTS_H

#include "base/log.h"
#include "base/vec.h"

enum doubt_kind {
	DOUBT_VERDICT,
	DOUBT_REPLAY,
	DOUBT_TAIL_CALL,
	DOUBT_EMPTY_MAP,
	DOUBT_ROUTE,
	DOUBT_WARM_UP,
	DOUBT_FIRST_PASS,
	DOUBT_DRIFT,
	DOUBT_CONTEXT,
	DOUBT_INPUT,
	DOUBT_LEFT_OUT,
	DOUBT_NOISE,
	DOUBT_STATE,
	DOUBT_UNLIKE,
	DOUBT_NOT_RUN,
	DOUBT_CYCLES,
	DOUBT_OUTPUT,
	DOUBT_CONTENTION,
	DOUBT_OTHER,
	DOUBT_EXPECT, /* a missed expectation, which fails every gate and cannot be allowed */
	NR_DOUBT_KINDS
};

#define DOUBTS_MAX 1000 /* for one program */

extern const char *const doubt_kind_names[NR_DOUBT_KINDS];

struct doubt {
	enum doubt_kind kind;
	char *text; /* untrusted; it ends with the kind, as in "... [tail-call]" */
};

/* A zeroed list is empty. It never holds the same text twice. */
struct doubts {
	VEC(struct doubt) all;
};

void doubts__add(struct doubts *doubts, enum doubt_kind kind, const char *fmt, ...) __printf(3, 4);

/* Takes a ->text back in. One that does not end with a kind gets @kind. */
void doubts__add_text(struct doubts *doubts, const char *text, enum doubt_kind kind);
void doubts__add_all(struct doubts *doubts, const struct doubts *more);

/* Returns a bit for each kind that occurs. */
u32 doubts__kinds(const struct doubts *doubts);

void doubts__exit(struct doubts *doubts);

/*
 * For code that counts, and has no results at hand: prints a warning, which may have a HINT, and
 * keeps it as a doubt about the programs named @prog, or about all figures if that is NULL.
 */
#define pr_doubt(prog, kind, ...) (pr_warn(__VA_ARGS__), doubts__raise(prog, kind, __VA_ARGS__))

void doubts__raise(const char *prog, enum doubt_kind kind, const char *fmt, ...) __printf(3, 4);

/* Adds those that were raised about @prog, which may be NULL, and about all figures. */
void doubts__add_raised(struct doubts *doubts, const char *prog);
void doubts__forget_raised(void);

#endif
