// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks, and the flame graph that is drawn from the same stacks. It has no script. */
#include <math.h>

#include "base/hash.h"
#include "format/markup.h"
#include "profile/print.h"

#define WIDTH	    1200
#define MARGIN	    10
#define TOP	    52
#define ROW	    18
#define GLYPH_WIDTH 7.3
#define WIDTH_MIN   0.2 /* narrower boxes are left out */

struct box {
	double old, new; /* its own cost at first, and later with that of its children */
	double size;
	double x;
	u32 depth;
};

struct graph {
	const struct profiles *profiles;
	bool differential;
	struct frames frames;
	struct stacks stacks;
	VEC(struct box) boxes; /* one for each of the stacks' nodes */
};

static void graph__exit(struct graph *graph)
{
	frames__exit(&graph->frames);
	stacks__exit(&graph->stacks);
	vec__free(&graph->boxes);
}

static const struct frame *graph__frame(const struct graph *graph, u32 node)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a node exists only in a graph that has some */
	return &graph->frames.all.items[graph->stacks.nodes.items[node].frame];
}

/*
 * Lines that call a BPF function are left out, which would otherwise double the height. So is the
 * main function of a program, whose name would be there twice.
 */
static u32 graph__descend(struct graph *graph, u32 parent, struct frame frame)
{
	if (parent != STACK_NONE && (frame.kind == FRAME_FUNC || frame.kind == FRAME_INLINED)) {
		const struct frame *above = graph__frame(graph, parent);

		if (above->kind == FRAME_PROG && streq(above->name, frame.name))
			return parent;
		if (above->kind == FRAME_LINE)
			parent = graph->stacks.nodes.items[parent].parent;
	}
	parent = stacks__find_or_add(&graph->stacks, parent, frames__intern(&graph->frames, frame));
	if (parent == graph->boxes.nr)
		vec__push(&graph->boxes);
	return parent;
}

static void graph__add(struct graph *graph, const struct profile *profile, bool old)
{
	__free u32 *copies = xcalloc(profile->stacks.nodes.nr + 1, sizeof(*copies));
	struct frame scenario = { .kind = FRAME_CGROUP, .name = profile->scenario };
	u32 root = *scenario.name ? graph__descend(graph, STACK_NONE, scenario) : STACK_NONE;

	for (size_t i = 0; i < profile->stacks.nodes.nr; i++) {
		const struct stack_node *node = &profile->stacks.nodes.items[i];
		struct box *box;

		copies[i] = graph__descend(graph,
					   node->parent == STACK_NONE ? root : copies[node->parent],
					   *profiles__frame(graph->profiles, node->frame));
		graph->stacks.nodes.items[copies[i]].self += node->self;
		box = &graph->boxes.items[copies[i]];
		*(old ? &box->old : &box->new) += (double)node->self * profile__scale(profile);
	}
}

static char *folded_name(u32 id, const void *frames)
{
	const struct frame *frame = &((const struct frames *)frames)->all.items[id];

	return frame->kind == FRAME_MAP ? xasprintf("map:%s", frame->name) : frame__label(frame);
}

/* The rest of each rounding is carried on, so that the sum is right. */
static void round_to_one_run(struct stacks *stacks, double scale)
{
	double sum = 0;
	u64 given = 0;

	vec__for_each(&stacks->nodes, node) {
		sum += (double)node->self * scale;
		node->self = (u64)fmin(round(sum), 1e19) - given;
		given += node->self;
	}
}

/* Its readers want whole numbers. A run may take fewer nanoseconds than it has sampled stacks. */
void profiles__print_folded(FILE *out, const struct profiles *profiles)
{
	vec__for_each(&profiles->all, profile) {
		__cleanup(graph__exit) struct graph graph = { .profiles = profiles };

		graph__add(&graph, profile, false);
		if (profiles->exact)
			round_to_one_run(&graph.stacks, profile__scale(profile));
		stacks__print_folded(out, &graph.stacks, folded_name, &graph.frames);
	}
}

static int in_source_order(const void *left, const void *right, void *graph)
{
	const struct frame *a = graph__frame(graph, *(const u32 *)left);
	const struct frame *b = graph__frame(graph, *(const u32 *)right);

	return first_of(compare(b->kind, a->kind), strcmp(a->file, b->file),
			compare(a->line, b->line), strcmp(a->name, b->name));
}

/* A stack is as wide as the greater of its two costs, so that what has gone is seen too. */
static void lay_out(struct graph *graph, struct box *all)
{
	size_t nr = graph->boxes.nr;
	__free u32 *order = xcalloc(nr + 1, sizeof(*order));
	__free double *taken = xcalloc(nr + 1, sizeof(*taken));
	const struct stack_node *nodes = graph->stacks.nodes.items;
	struct box *boxes = graph->boxes.items;

	for (size_t i = 0; i < nr; i++) {
		boxes[i].size = MAX(boxes[i].old, boxes[i].new);
		order[i] = i;
	}
	for (size_t i = nr; i--;) {
		struct box *parent = nodes[i].parent == STACK_NONE ? all : &boxes[nodes[i].parent];

		parent->old += boxes[i].old;
		parent->new += boxes[i].new;
		parent->size += boxes[i].size;
	}
	qsort_r(order, nr, sizeof(*order), in_source_order, graph);
	for (size_t i = 0; i < nr; i++) {
		double *left = &taken[MIN(nodes[order[i]].parent, nr)];

		boxes[order[i]].x = *left;
		*left += boxes[order[i]].size;
	}
	for (size_t i = 0; i < nr; i++) {
		if (nodes[i].parent == STACK_NONE)
			continue;
		boxes[i].x += boxes[nodes[i].parent].x;
		boxes[i].depth = boxes[nodes[i].parent].depth + 1;
	}
}

static const struct {
	const char *name;
	int hue;
} kinds[NR_FRAME_KINDS] = {
	[FRAME_PROG] = { "program", 212 },    [FRAME_FUNC] = { "function", 185 },
	[FRAME_INLINED] = { "inlined", 155 }, [FRAME_LINE] = { "line", 95 },
	[FRAME_MAP] = { "map", 280 },	      [FRAME_HELPER] = { "helper", 48 },
	[FRAME_KERNEL] = { "kernel", 24 },    [FRAME_CGROUP] = { "scenario", 235 },
};

/* In RGB, since not every viewer knows hsl(). @strength is from 0, white, to 1. */
static void print_fill(FILE *out, int hue, double strength)
{
	fputs(" fill=\"#", out);
	for (int shift = 5; shift > 0; shift -= 2) {
		double k = fmod(shift + hue / 60.0, 6);

		fprintf(out, "%02x",
			(int)(245 * (1 - strength * fmax(0, fmin(fmin(k, 4 - k), 1)))));
	}
	fputc('"', out);
}

static char *box_name(const struct frame *frame)
{
	__free char *label = frame__label(frame);

	if (frame->kind == FRAME_LINE)
		text__append(&label, " ", "%s%s", frame->gone ? "(removed) " : "", frame->name);
	return printable_code(label);
}

/* Cuts valid UTF-8 to @columns characters. */
static void shorten(char *text, int columns)
{
	char *cut = text;
	int seen = 0;

	for (char *c = text; *c; c++) {
		if ((*c & 0xc0) == 0x80)
			continue;
		if (seen == columns - 2)
			cut = c;
		if (++seen > columns) {
			memcpy(cut, "..", columns > 3 ? 3 : 0);
			*text = columns > 3 ? *text : '\0';
			return;
		}
	}
}

static void print_box(FILE *out, const struct graph *graph, u32 node, const struct box *all,
		      int bottom)
{
	const struct box *box = &graph->boxes.items[node];
	const struct frame *frame = graph__frame(graph, node);
	double scale = (WIDTH - 2 * MARGIN) / all->size, change = box->new - box->old;
	double x = MARGIN + box->x * scale, width = box->size * scale;
	int y = bottom - ROW * (int)(box->depth + 1);
	__free char *name = box_name(frame);
	char buf[NUMBER_MAX], *label;

	if (!(width >= WIDTH_MIN))
		return;
	xml__put(out, "<g><title>", name, "");
	fprintf(out, " (%s): ", kinds[frame->kind].name);
	if (graph->differential)
		fprintf(out, "%s to ", profile__number(buf, box->old));
	fputs(profile__number(buf, box->new), out);
	if (graph->differential)
		fprintf(out, ", %s%s", change < 0 ? "" : "+", profile__number(buf, change));
	else
		fprintf(out, ", %.1f%%", 100 * box->new / all->new);
	fprintf(out, "</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"", x, y, width,
		ROW);
	if (!graph->differential)
		print_fill(out, kinds[frame->kind].hue,
			   0.34 + 0.03 * (double)(hash__text(name) % 5));
	else if (fabs(change) < 1e-6)
		fputs(" fill=\"#e4e4e4\"", out);
	else
		print_fill(out, change > 0 ? 0 : 212, 0.2 + 0.5 * sqrt(fabs(change) / box->size));
	fprintf(out, "/><text x=\"%.1f\" y=\"%d\">", x + 3, y + ROW - 5);
	/* A line's number and text say more than the name of its file. */
	label = name;
	if (frame->kind == FRAME_LINE && (double)strlen(name) * GLYPH_WIDTH > width - 6)
		label = strchr(name, ':') + 1;
	shorten(label, (int)((width - 6) / GLYPH_WIDTH));
	xml__put(out, "", label, "</text></g>\n");
}

static void print_key(FILE *out, int x, int hue, const char *name)
{
	fprintf(out, "<rect x=\"%d\" y=\"29\" width=\"12\" height=\"12\"", x);
	print_fill(out, hue, 0.45);
	fprintf(out, "/><text x=\"%d\" y=\"39\">%s</text>\n", x + 16, name);
}

static void print_top(FILE *out, const struct graph *graph, const struct box *all)
{
	const struct profiles *profiles = graph->profiles;
	__free char *title = NULL;
	char buf[NUMBER_MAX];

	if (profiles->all.nr == 1)
		title = profile__heading(profiles, profiles->all.items);
	else
		title = xasprintf("%s%s, for one run of each program", profiles->events[0].name,
				  profiles__are_estimates(profiles) ? " (estimated)" : "");
	if (graph->differential)
		text__append(&title, ", ", "from %s", profile__number(buf, all->old));
	xml__put(out, "<text x=\"10\" y=\"19\" font-weight=\"bold\">", title, "</text>\n");
	if (graph->differential) {
		print_key(out, MARGIN, 0, "more");
		print_key(out, MARGIN + 100, 212, "less");
	}
	for (int kind = 0; !graph->differential && kind <= FRAME_KERNEL; kind++)
		print_key(out, MARGIN + 100 * kind, kinds[kind].hue, kinds[kind].name);
}

void profiles__print_svg(FILE *out, const struct profiles *profiles, const struct profile *old)
{
	__cleanup(graph__exit) struct graph graph = { .profiles = profiles, .differential = old };
	struct box all = {};
	int bottom = TOP;

	for (size_t i = 0; i < profiles->all.nr; i++) {
		graph__add(&graph, &profiles->all.items[i], false);
		if (old)
			graph__add(&graph, &old[i], true);
	}
	lay_out(&graph, &all);
	vec__for_each(&graph.boxes, box) {
		if (box->size * (WIDTH - 2 * MARGIN) >= WIDTH_MIN * all.size)
			bottom = MAX(bottom, TOP + ROW * (int)(box->depth + 1));
	}
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$d\" "
		"viewBox=\"0 0 %1$d %2$d\" font-family=\"monospace\" font-size=\"12\">\n"
		"<style>rect { stroke: #fff; stroke-width: 0.5 } g:hover rect { stroke: #000 }</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		WIDTH, bottom + MARGIN);
	print_top(out, &graph, &all);
	for (u32 i = 0; i < graph.boxes.nr; i++)
		print_box(out, &graph, i, &all, bottom);
	fputs("</svg>\n", out);
}
