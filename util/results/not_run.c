// SPDX-License-Identifier: GPL-2.0-only
/*
 * The doubt about a change whose new code is mostly not in its figure.
 *
 * Coverage tells how many BPF instructions each line has, and how many of them ran. What a line has
 * gained is new code, even if its text is the same, as with a macro. What other lines have lost is
 * set against that, so code that is only renamed or moved comes to nothing. A line of the same size
 * counts for nothing either, so the two files need not have the same scenarios.
 *
 * Without coverage, only the sizes of the programs are known.
 */
#include "base/text.h"
#include "results/comparison.h"
#include "results/judge.h"

#define LINES_TO_NAME 3

/* In BPF instructions, new against old. */
struct growth {
	s64 all, not_run;
};

struct new_code {
	const struct frames *frames;
	struct growth *lines; /* by frame; one more is for the code that has no line */
	size_t nr_lines;
	s64 unknown; /* the growth of the programs without coverage */
};

static const struct coverage *find_coverage(const struct profiles *profiles, const char *prog)
{
	return vec__find(&profiles->coverage, coverage,
			 streq(coverage->prog, prog) && coverage->insns);
}

static bool lacks_coverage(const struct result *result, const struct profiles *profiles,
			   const char *prog)
{
	return vec__any(&result->code, code, streq(code->prog, prog)) &&
	       !find_coverage(profiles, prog);
}

static void growth__add(struct growth *growth, s64 sign, s64 insns, s64 ran)
{
	growth->all += sign * insns;
	growth->not_run += sign * (insns - ran);
}

/* Old coverage is taken off, and has @partner to give its frames' new positions. */
static void add_coverage(struct new_code *code, const struct coverage *coverage, const u32 *partner)
{
	struct growth *no_line = &code->lines[code->nr_lines - 1];
	s64 sign = partner ? -1 : 1;

	growth__add(no_line, sign, coverage->insns, coverage->ran);
	vec__for_each(&coverage->lines, line) {
		u32 frame = partner ? partner[line->frame] : line->frame;

		growth__add(&code->lines[frame], sign, line->insns, line->ran);
		growth__add(no_line, -sign, line->insns, line->ran);
	}
}

static void add_programs(struct new_code *code, const struct change *change,
			 const struct profiles *old, const struct profiles *new, const u32 *partner)
{
	vec__for_each(&change->old_result->code, was) {
		const struct coverage *coverage = find_coverage(old, was->prog);

		if (!partner || !coverage || lacks_coverage(change->new_result, new, was->prog))
			code->unknown -= was->insns;
		else
			add_coverage(code, coverage, partner);
	}
	vec__for_each(&change->new_result->code, now) {
		const struct coverage *coverage = find_coverage(new, now->prog);

		if (!partner || !coverage || lacks_coverage(change->old_result, old, now->prog))
			code->unknown += now->insns;
		else
			add_coverage(code, coverage, NULL);
	}
}

/* The part of what a line has gained or lost that did not run. */
static s64 not_run_of(const struct growth *line)
{
	return MIN(MAX(line->not_run, MIN(line->all, 0)), MAX(line->all, 0));
}

/* Lists the lines that have gained most code that did not run, and uses them up. */
static char *name_lines(struct new_code *code)
{
	char *text = NULL;

	for (int named = 0; named < LINES_TO_NAME; named++) {
		__free char *label = NULL;
		size_t most = 0;

		for (size_t i = 0; i < code->nr_lines - 1; i++) {
			if (not_run_of(&code->lines[i]) > not_run_of(&code->lines[most]))
				most = i;
		}
		if (most == code->nr_lines - 1 || not_run_of(&code->lines[most]) <= 0)
			break;
		label = frame__label(&code->frames->all.items[most]);
		text__append(&text, ", ", "%lld at %s", not_run_of(&code->lines[most]), label);
		code->lines[most] = (struct growth){};
	}
	return text ?: xstrdup("on no line");
}

static void add_doubts(struct new_code *code, const struct change *change, struct doubts *doubts)
{
	double allowance = change__allowance(change, change->limit);
	__free char *lines = NULL;
	s64 ran = 0, not_run = 0;

	for (size_t i = 0; i < code->nr_lines; i++) {
		not_run += not_run_of(&code->lines[i]);
		ran += code->lines[i].all - not_run_of(&code->lines[i]);
	}
	if ((double)code->unknown > allowance)
		doubts__add(
			doubts, DOUBT_NOT_RUN,
			"%s has grown by %lld BPF instructions, and it is not known whether they ran; that takes objects that are compiled with -g and that bench loads itself, and a QEMU that loads perf-bpf's plugin",
			change->prog, code->unknown);
	if (not_run <= ran || (double)not_run <= allowance)
		return;
	lines = name_lines(code);
	doubts__add(
		doubts, DOUBT_NOT_RUN,
		"no measured run has reached %lld of the %lld BPF instructions that the change adds to %s (%s); add a scenario that does",
		not_run, not_run + MAX(ran, 0), change->prog, lines);
}

void judge__check_new_code(struct judge *judge, const struct change *change)
{
	const struct profile_diff *diff = &judge->comparison->profiles;
	struct new_code code = { &diff->new.frames, .nr_lines = diff->new.frames.all.nr + 1 };

	code.lines = xcalloc(code.nr_lines, sizeof(*code.lines));
	add_programs(&code, change, &judge->old->profiles, &judge->new->profiles, diff->partner);
	add_doubts(&code, change, judge->doubts);
	free(code.lines);
}
