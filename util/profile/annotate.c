// SPDX-License-Identifier: GPL-2.0-only
#include "profile/print.h"
#include "profile/source.h"

#define TAB 8

struct annotation {
	const struct frame *frame;
	double cost;   /* as in the table by line */
	double callee; /* of the BPF functions that it calls */
	bool has_code, ran;
};

typedef VEC(struct annotation) annotations_t;

static void print_source_text(FILE *out, const char *text)
{
	size_t column = 0;

	while (*text) {
		size_t len = strcspn(text, "\t");
		__free char *part = xstrndup(text, len);

		print_untrusted(out, "", part, "");
		column += len;
		text += len;
		if (*text) {
			column += fprintf(out, "%*s", (int)(TAB - column % TAB), "");
			text++;
		}
	}
	fputc('\n', out);
}

static void print_line(FILE *out, const struct annotation *at, u32 number, const char *text)
{
	char cost[NUMBER_MAX] = "", callee[NUMBER_MAX] = "";

	if (at && at->cost)
		profile__number(cost, at->cost);
	if (at && at->callee)
		profile__number(callee, at->callee);
	fprintf(out, "%12s %12s %6u%s", at && at->has_code && !at->ran ? "never ran" : cost, callee,
		number, *text ? "  " : "");
	print_source_text(out, text);
}

static void print_file(FILE *out, const struct annotation *first, const struct annotation *end)
{
	__cleanup(source_file__exit) struct source_file source = {};
	frame_list_t code = {};
	u32 shown = 0;

	for (const struct annotation *at = first; at < end; at++)
		*vec__push(&code) = at->frame;
	source_file__find(&source, &code);
	vec__free(&code);
	fprintf(out, "\n%12s %12s %6s", "cost", "callees", "");
	print_untrusted(out, "  ", first->frame->file, "\n");
	for (const struct annotation *at = first; at < end; at++) {
		u32 number = at->frame->line, until = number + SOURCE_CONTEXT;
		u32 from = source.lines.nr && number > SOURCE_CONTEXT ? number - SOURCE_CONTEXT :
									number;

		if (!source.lines.nr) {
			print_line(out, at, number, at->frame->name);
			continue;
		}
		if (from <= shown + SOURCE_CONTEXT || number <= SOURCE_CONTEXT)
			from = shown + 1;
		else if (shown)
			fprintf(out, "%32s\n", "...");
		if (at + 1 < end)
			until = MIN(until, at[1].frame->line - 1);
		for (shown = from - 1; shown < MIN(until, source.lines.nr); shown++)
			print_line(out, shown + 1 == number ? at : NULL, shown + 1,
				   source.lines.items[shown]);
	}
}

static int by_place(const void *left, const void *right)
{
	const struct frame *a = ((const struct annotation *)left)->frame;
	const struct frame *b = ((const struct annotation *)right)->frame;

	return first_of(strcmp(a->file, b->file), compare(a->line, b->line),
			strcmp(a->name, b->name));
}

static void add_costs(struct annotation *by_frame, const struct profiles *profiles,
		      const struct profile *profile)
{
	const struct stack_node *nodes = profile->stacks.nodes.items;

	vec__for_each(&profile->stacks.nodes, leaf) {
		double value = (double)leaf->self * profile__scale(profile);
		bool inner = true;

		for (u32 i = leaf - nodes; value && i != STACK_NONE; i = nodes[i].parent) {
			enum frame_kind kind = profiles__frame(profiles, nodes[i].frame)->kind;
			struct annotation *at = &by_frame[nodes[i].frame];

			at->ran = true;
			*(inner ? &at->cost : &at->callee) += value;
			inner = inner && kind > FRAME_LINE;
		}
	}
}

/* Gives the lines in order, each once. A line has run if any scenario has run it. */
static void collect(annotations_t *lines, const struct profiles *profiles,
		    const struct profile *profile)
{
	__free struct annotation *by_frame = xcalloc(profiles->frames.all.nr + 1,
						     sizeof(*by_frame));
	size_t kept = 0;

	add_costs(by_frame, profiles, profile);
	vec__for_each(&profiles->coverage, coverage) {
		if (!profile__reaches(profiles, profile, coverage->prog))
			continue;
		vec__for_each(&coverage->lines, line) {
			by_frame[line->frame].has_code = true;
			by_frame[line->frame].ran |= line->ran;
		}
	}
	for (u32 i = 0; i < profiles->frames.all.nr; i++) {
		by_frame[i].frame = profiles__frame(profiles, i);
		if (by_frame[i].frame->kind == FRAME_LINE &&
		    (by_frame[i].ran || by_frame[i].has_code))
			*vec__push(lines) = by_frame[i];
	}
	vec__sort(lines, by_place);
	vec__for_each(lines, line) {
		struct annotation *last = &lines->items[kept ? kept - 1 : 0];

		if (!kept || by_place(last, line)) {
			lines->items[kept++] = *line;
			continue;
		}
		last->cost += line->cost;
		last->callee += line->callee;
		last->has_code |= line->has_code;
		last->ran |= line->ran;
	}
	lines->nr = kept;
}

static void print_profile(FILE *out, const struct profiles *profiles, const struct profile *profile)
{
	double rest = profile__total(profile);
	annotations_t lines = {};
	char buf[NUMBER_MAX];

	collect(&lines, profiles, profile);
	for (size_t first = 0, end = 0; first < lines.nr; first = end) {
		while (end < lines.nr &&
		       streq(lines.items[end].frame->file, lines.items[first].frame->file))
			rest -= lines.items[end++].cost;
		print_file(out, &lines.items[first], &lines.items[end]);
	}
	if (rest > 1e-6)
		fprintf(out, "\n%12s  without a line\n", profile__number(buf, rest));
	vec__free(&lines);
}

void profiles__print_annotated(FILE *out, const struct profiles *profiles)
{
	vec__for_each(&profiles->all, profile) {
		__free char *heading = profile__heading(profiles, profile);

		fprintf(out, "%s%s\n", profile == profiles->all.items ? "" : "\n", heading);
		if (!profile->unmeasured)
			print_profile(out, profiles, profile);
	}
}
