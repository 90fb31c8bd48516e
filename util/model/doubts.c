// SPDX-License-Identifier: GPL-2.0-only
#include "model/doubts.h"

#include "base/text.h"

#define TEXT_MAX 1024

const char *const doubt_kind_names[NR_DOUBT_KINDS] = {
	[DOUBT_VERDICT] = "verdict",	   [DOUBT_REPLAY] = "replay",
	[DOUBT_TAIL_CALL] = "tail-call",   [DOUBT_EMPTY_MAP] = "empty-map",
	[DOUBT_ROUTE] = "route",	   [DOUBT_WARM_UP] = "warm-up",
	[DOUBT_FIRST_PASS] = "first-pass", [DOUBT_DRIFT] = "drift",
	[DOUBT_CONTEXT] = "context",	   [DOUBT_INPUT] = "input",
	[DOUBT_LEFT_OUT] = "left-out",	   [DOUBT_NOISE] = "noise",
	[DOUBT_STATE] = "state",	   [DOUBT_OTHER] = "other",
	[DOUBT_UNLIKE] = "unlike",	   [DOUBT_NOT_RUN] = "not-run",
	[DOUBT_CYCLES] = "cycles",	   [DOUBT_OUTPUT] = "output",
	[DOUBT_EXPECT] = "expect",	   [DOUBT_CONTENTION] = "contention",
};

struct raised_doubt {
	char *prog; /* NULL for all figures */
	char *text;
	enum doubt_kind kind;
};

static VEC(struct raised_doubt) raised;

/* Takes @text over. */
static void add(struct doubts *doubts, enum doubt_kind kind, char *text)
{
	if (doubts->all.nr == DOUBTS_MAX || vec__any(&doubts->all, it, streq(it->text, text)))
		free(text);
	else
		*vec__push(&doubts->all) = (struct doubt){ kind, text };
}

void doubts__add(struct doubts *doubts, enum doubt_kind kind, const char *fmt, ...)
{
	char text[TEXT_MAX];
	__free char *valid = NULL;

	text__format_args(text, fmt);
	valid = text__utf8(text);
	add(doubts, kind, xasprintf("%s [%s]", valid, doubt_kind_names[kind]));
}

void doubts__add_text(struct doubts *doubts, const char *text, enum doubt_kind kind)
{
	const char *tag = strrchr(text, '[');

	for (int i = 0; tag && i < NR_DOUBT_KINDS; i++) {
		if (streq(text__after(tag + 1, doubt_kind_names[i]) ?: "", "]")) {
			add(doubts, i, text__utf8(text));
			return;
		}
	}
	doubts__add(doubts, kind, "%s", text);
}

void doubts__add_all(struct doubts *doubts, const struct doubts *more)
{
	vec__for_each(&more->all, doubt)
		add(doubts, doubt->kind, xstrdup(doubt->text));
}

u32 doubts__kinds(const struct doubts *doubts)
{
	u32 kinds = 0;

	vec__for_each(&doubts->all, doubt)
		kinds |= 1U << doubt->kind;
	return kinds;
}

void doubts__exit(struct doubts *doubts)
{
	vec__for_each(&doubts->all, doubt)
		free(doubt->text);
	vec__free(&doubts->all);
}

void doubts__raise(const char *prog, enum doubt_kind kind, const char *fmt, ...)
{
	char text[TEXT_MAX], *hint;

	text__format_args(text, fmt);
	hint = strstr(text, HINT);
	if (hint)
		*hint = '\0';
	if (vec__any(&raised, known,
		     streq(known->text, text) && streq(known->prog ?: "", prog ?: "")))
		return;

	/* A session that runs for months must not grow. The last one stands for the rest. */
	if (raised.nr == DOUBTS_MAX - 1)
		prog = NULL;
	if (raised.nr < DOUBTS_MAX)
		*vec__push(&raised) = (struct raised_doubt){ prog ? xstrdup(prog) : NULL,
							     xstrdup(text), kind };
}

void doubts__add_raised(struct doubts *doubts, const char *prog)
{
	vec__for_each(&raised, doubt) {
		if (!doubt->prog || (prog && streq(doubt->prog, prog)))
			doubts__add(doubts, doubt->kind, "%s", doubt->text);
	}
}

void doubts__forget_raised(void)
{
	vec__for_each(&raised, doubt) {
		free(doubt->prog);
		free(doubt->text);
	}
	vec__free(&raised);
}
