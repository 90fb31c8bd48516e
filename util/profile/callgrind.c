// SPDX-License-Identifier: GPL-2.0-only
/*
 * Callgrind's format, for KCachegrind and speedscope. It has only whole numbers, so there are two
 * events: the cost of a run, rounded so that the sum is right, and that of all runs.
 */
#include <ctype.h>
#include <math.h>

#include "profile/print.h"

struct columns {
	u64 per_run, all;
};

struct writer {
	FILE *out;
	const struct profiles *profiles;
	const struct profile *profile;
	struct frames files, funcs; /* the names that have been given a number */
	double exact_sum;
	struct columns sum;
};

/* A name always follows a number, so that it cannot be taken for one. */
static void print_name(struct writer *writer, const char *key, struct frames *names,
		       const char *name)
{
	size_t known = names->all.nr;
	u32 id = frames__intern(names, (struct frame){ .name = name });

	fprintf(writer->out, "%s=(%u)", key, id + 1);
	print_untrusted(writer->out, id == known ? " " : "", id == known ? name : "", "\n");
}

static const struct frame *frame_at(const struct writer *writer, u32 node)
{
	return profiles__frame(writer->profiles, writer->profile->stacks.nodes.items[node].frame);
}

static bool is_function(const struct frame *frame)
{
	return frame->kind != FRAME_LINE && frame->kind != FRAME_MAP;
}

static const char *file_of(const struct frame *frame)
{
	return *frame->file ? frame->file : "???";
}

/* Programs are functions here, so that tail calls are calls. */
static void print_function(struct writer *writer, const char *file_key, const char *key, u32 node)
{
	const struct frame *frame = frame_at(writer, node);
	bool root = writer->profile->stacks.nodes.items[node].parent == STACK_NONE;
	__free char *title = root ? profile__title(writer->profile) : xstrdup(frame->name);
	__free char *name = xasprintf(frame->kind == FRAME_PROG ? "[%s]" : "%s", title);

	print_name(writer, file_key, &writer->files, file_of(frame));
	print_name(writer, key, &writer->funcs, *name ? name : "???");
}

/* Names the function that @node is in, and returns the line there. */
static u32 print_place(struct writer *writer, u32 node)
{
	const struct stack_node *nodes = writer->profile->stacks.nodes.items;
	const struct frame *line = NULL;

	for (; !is_function(frame_at(writer, node)) && nodes[node].parent != STACK_NONE;
	     node = nodes[node].parent) {
		if (!line && frame_at(writer, node)->kind == FRAME_LINE)
			line = frame_at(writer, node);
	}
	print_function(writer, "fl", "fn", node);
	if (line && !streq(line->file, frame_at(writer, node)->file))
		print_name(writer, "fi", &writer->files, file_of(line));
	return line ? line->line : frame_at(writer, node)->line;
}

static void print_profile(struct writer *writer)
{
	const struct stacks *stacks = &writer->profile->stacks;
	__free struct columns *inclusive = xcalloc(stacks->nodes.nr + 1, sizeof(*inclusive));
	double scale = profile__scale(writer->profile);

	for (u32 i = stacks->nodes.nr; i--;) {
		const struct stack_node *node = &stacks->nodes.items[i];
		struct columns self = { .all = node->self };
		u32 line;

		writer->exact_sum += (double)node->self * scale;
		self.per_run = (u64)fmin(round(writer->exact_sum), 1e19) - writer->sum.per_run;
		writer->sum.per_run += self.per_run;
		writer->sum.all += self.all;
		inclusive[i].per_run += self.per_run;
		inclusive[i].all += self.all;
		if (self.all) {
			line = print_place(writer, i);
			fprintf(writer->out, "%u %llu %llu\n\n", line, self.per_run, self.all);
		}
		if (node->parent == STACK_NONE)
			continue;
		inclusive[node->parent].per_run += inclusive[i].per_run;
		inclusive[node->parent].all += inclusive[i].all;
		if (!is_function(frame_at(writer, i)))
			continue;
		line = print_place(writer, node->parent);
		print_function(writer, "cfl", "cfn", i);
		fprintf(writer->out, "calls=%.0f %u\n%u %llu %llu\n\n",
			writer->profiles->exact ? fmax(round((double)node->calls * scale), 1) : 1,
			frame_at(writer, i)->line, line, inclusive[i].per_run, inclusive[i].all);
	}
}

void profiles__print_callgrind(FILE *out, const struct profiles *profiles)
{
	struct writer writer = { .out = out, .profiles = profiles };
	const struct profile_event *shown = &profiles->events[0];
	__free char *event = xstrdup(*shown->unit ? shown->unit : shown->name);

	for (char *c = event; *c; c++)
		*c = isalnum((u8)*c) ? *c : '_';
	fprintf(out,
		"# callgrind format\nversion: 1\ncreator: perf-bpf " PERF_BPF_VERSION "\n"
		"positions: line\nevents: %s %s_of_all_runs\n\n",
		event, event);
	vec__for_each(&profiles->all, profile) {
		writer.profile = profile;
		print_profile(&writer);
	}
	fprintf(out, "totals: %llu %llu\n", writer.sum.per_run, writer.sum.all);
	frames__exit(&writer.files);
	frames__exit(&writer.funcs);
}
