// SPDX-License-Identifier: GPL-2.0-only
#include "profile/profile.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"

const char *const frame_kind_names[NR_FRAME_KINDS] = { "prog", "function", "inlined", "line",
						       "map",  "helper",   "kernel",  "cgroup" };

static bool frame__equals(const struct frame *a, const struct frame *b)
{
	return a->kind == b->kind && a->line == b->line && a->gone == b->gone &&
	       streq(a->name, b->name) && streq(a->func, b->func) && streq(a->file, b->file);
}

u32 frames__intern(struct frames *frames, struct frame frame)
{
	u64 hash;
	u32 at;

	frame.name = frame.name ?: "";
	frame.func = frame.func ?: "";
	frame.file = frame.file ?: "";
	hash = hash__add(hash__text(frame.name) ^ frame.line, frame.func, strlen(frame.func));
	hash = hash__add(hash, frame.file, strlen(frame.file));
	for (; (at = hashmap__find(&frames->by_hash, hash)) != HASHMAP_NONE; hash++) {
		if (frame__equals(&frames->all.items[at], &frame))
			return at;
	}
	frame.name = xstrdup(frame.name);
	frame.func = xstrdup(frame.func);
	frame.file = xstrdup(frame.file);
	*vec__push(&frames->all) = frame;
	return hashmap__add(&frames->by_hash, hash, frames->all.nr - 1);
}

void frames__exit(struct frames *frames)
{
	vec__for_each(&frames->all, frame) {
		free((char *)frame->name);
		free((char *)frame->func);
		free((char *)frame->file);
	}
	vec__free(&frames->all);
	hashmap__exit(&frames->by_hash);
}

char *frame__label(const struct frame *frame)
{
	if (frame->kind != FRAME_LINE)
		return xstrdup(frame->name);
	return xasprintf("%s:%u", basename(frame->file), frame->line);
}

void notes__add(notes_t *notes, const char *fmt, ...)
{
	char text[1024];

	text__format_args(text, fmt);
	if (!vec__has_text(notes, text))
		*vec__push(notes) = xstrdup(text);
}

void notes__exit(notes_t *notes)
{
	vec__free_all(notes, free);
}

void profiles__init(struct profiles *profiles, const char *event, const char *unit, bool exact)
{
	*profiles = (struct profiles){ .exact = exact };
	profiles__add_event(profiles, event, unit);
}

void profiles__add_event(struct profiles *profiles, const char *event, const char *unit)
{
	profiles->events[profiles->nr_events++] = (struct profile_event){ xstrdup(event),
									  xstrdup(unit) };
}

int profiles__find_event(const struct profiles *profiles, const char *event)
{
	for (int i = 0; i < profiles->nr_events; i++) {
		if (streq(profiles->events[i].name, event))
			return i;
	}
	return -1;
}

bool profiles__is_estimate(const struct profiles *profiles, int position)
{
	for (int event = 0; profiles->exact && event < NR_EMULATED_EVENTS; event++) {
		if (profiles__find_event(profiles, emulated_events[event].name) == position)
			return emulated_event__is_estimate(event);
	}
	return false;
}

#define swap_with_first(array, position) ((array)[0] = take((array)[position], (array)[0]))

void profiles__show_event(struct profiles *profiles, int position)
{
	swap_with_first(profiles->events, position);
	vec__for_each(&profiles->all, profile) {
		swap_with_first(profile->empty, position);
		vec__for_each(&profile->stacks.nodes, node)
			swap_with_first(node->values, position);
	}
}

void profile__exit(struct profile *profile)
{
	free(profile->prog);
	free(profile->scenario);
	stacks__exit(&profile->stacks);
	stacks__exit(&profile->cgroups);
	map_usages__exit(&profile->maps);
	notes__exit(&profile->notes);
	*profile = (struct profile){};
}

void coverage__exit(struct coverage *coverage)
{
	free(coverage->prog);
	vec__free(&coverage->lines);
}

void profiles__exit(struct profiles *profiles)
{
	vec__exit_all(&profiles->all, profile__exit);
	vec__exit_all(&profiles->coverage, coverage__exit);
	frames__exit(&profiles->frames);
	notes__exit(&profiles->notes);
	for (int i = 0; i < profiles->nr_events; i++) {
		free(profiles->events[i].name);
		free(profiles->events[i].unit);
	}
	profiles->nr_events = 0;
}

struct profile *profiles__add(struct profiles *profiles, const char *scenario, const char *prog)
{
	struct profile *profile = vec__push(&profiles->all);

	profile->prog = xstrdup(prog);
	profile->scenario = xstrdup(scenario ?: "");
	return profile;
}

struct profile *profiles__find(const struct profiles *profiles, const char *scenario,
			       const char *prog)
{
	return vec__find(&profiles->all, profile,
			 streq(profile->prog, prog) && streq(profile->scenario, scenario ?: ""));
}

double profile__total(const struct profile *profile)
{
	double sum = 0;

	vec__for_each(&profile->stacks.nodes, node)
		sum += (double)node->self;
	return sum * profile__scale(profile);
}

char *profile__title(const struct profile *profile)
{
	return xasprintf("%s%s%s", profile->scenario, *profile->scenario ? ": " : "",
			 profile->prog);
}

bool profile__reaches(const struct profiles *profiles, const struct profile *profile,
		      const char *prog)
{
	vec__for_each(&profile->stacks.nodes, node) {
		const struct frame *frame = profiles__frame(profiles, node->frame);

		if (frame->kind == FRAME_PROG && streq(frame->name, prog))
			return true;
	}
	return false;
}

void profiles__warn(const struct profiles *profiles)
{
	vec__for_each(&profiles->notes, note)
		pr_warn("%s", *note);
	vec__for_each(&profiles->all, profile) {
		__free char *title = profile__title(profile);

		vec__for_each(&profile->notes, note)
			pr_warn("%s: %s", title, *note);
	}
}

static u32 descend(const struct stack_builder *builder, u32 node, struct frame frame)
{
	return stacks__find_or_add(builder->stacks, node, frames__intern(builder->frames, frame));
}

u32 stack_builder__named(const struct stack_builder *builder, u32 node, enum frame_kind kind,
			 const char *name)
{
	return descend(builder, node, (struct frame){ .kind = kind, .name = name });
}

static struct frame function_frame(enum frame_kind kind, const char *name,
				   const struct source_line *start)
{
	return (struct frame){ kind, name, .file = start->file, .line = start->number };
}

u32 stack_builder__function(const struct stack_builder *builder, u32 node, const char *name,
			    const struct source_line *start)
{
	return descend(builder, node, function_frame(FRAME_FUNC, name, start));
}

u32 stack_builder__func(const struct stack_builder *builder, u32 node, const struct jit_func *func)
{
	const struct jit_line *first = func->lines.nr ? func->lines.items : &(struct jit_line){};

	return stack_builder__function(builder, node, func->name, &first->source);
}

struct frame frame__of_line(const struct source_line *source, const struct inlined_call *inlined,
			    const char *func)
{
	const char *text = source->text ?: "";

	return (struct frame){ FRAME_LINE, text + strspn(text, " \t"),
			       inlined ? inlined->name : func, source->file,
			       .line = source->number };
}

u32 stack_builder__source(const struct stack_builder *builder, u32 node, const char *func,
			  const struct inlined_call *inlined, const struct source_line *source)
{
	if (inlined) {
		node = stack_builder__source(builder, node, func, inlined->outer, &inlined->call);
		node = descend(builder, node,
			       function_frame(FRAME_INLINED, inlined->name, &inlined->definition));
	}
	return source->number ? descend(builder, node, frame__of_line(source, inlined, func)) :
				node;
}

u32 stack_builder__line(const struct stack_builder *builder, u32 node, const struct jit_func *func,
			u64 address)
{
	const struct jit_line *line = jit_func__line(func, address);

	return line ? stack_builder__source(builder, node, func->name, line->inlined,
					    &line->source) :
		      node;
}

bool is_exception_entry(const char *name)
{
	return text__after(name, "asm_") || streq(name, "irq_entries_start") ||
	       streq(name, "vectors") || text__after(name, "el1h_64_");
}

u32 stack_builder__own_code(const struct stack_builder *builder, u32 node,
			    const struct jit_func *func, u64 address)
{
	const struct jit_line *line = jit_func__line(func, address);

	node = stack_builder__line(builder, node, func, address);
	return line && line->inlined_map ?
		       stack_builder__named(builder, node, FRAME_MAP, line->inlined_map) :
		       node;
}

u32 stack_builder__call(const struct stack_builder *builder, u32 node, const struct jit_func *func,
			u64 address, const char *callee)
{
	const char *helper = jit__helper_name(callee);
	const char *map = jit_func__map(func, address, helper);

	/* Thunks stand in for returns and indirect jumps, against speculation. */
	if (is_exception_entry(callee) || strstr(callee, "_thunk") || text__after(callee, "srso_"))
		return stack_builder__named(builder, node, FRAME_KERNEL, callee);
	if (map)
		node = stack_builder__named(builder, node, FRAME_MAP, map);
	node = stack_builder__named(builder, node, FRAME_HELPER, helper);
	return streq(helper, callee) ? node :
				       stack_builder__named(builder, node, FRAME_KERNEL, callee);
}

void stack_builder__graft(const struct stack_builder *builder, u32 node, const struct stacks *from,
			  const struct frames *frames)
{
	__free u32 *copies = xcalloc(from->nodes.nr + 1, sizeof(*copies));

	for (size_t i = 0; i < from->nodes.nr; i++) {
		const struct stack_node *old = &from->nodes.items[i];
		struct stack_node *copy;

		copies[i] = descend(builder, old->parent == STACK_NONE ? node : copies[old->parent],
				    frames->all.items[old->frame]);
		copy = &builder->stacks->nodes.items[copies[i]];
		copy->self += old->self;
		copy->variance += old->variance;
	}
}
