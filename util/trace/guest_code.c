// SPDX-License-Identifier: GPL-2.0-only
#include "trace/guest_code.h"

#include "base/text.h"
#include "kernel/insn.h"

static size_t kernel_position(const struct guest_code *code, u64 address)
{
	return vec__bisect(&code->kernel, func, func->end <= address);
}

const struct kernel_func *guest_code__kernel_func(const struct guest_code *code, u64 address)
{
	size_t at = kernel_position(code, address);

	if (at >= code->kernel.nr || code->kernel.items[at].start > address)
		return NULL;
	return &code->kernel.items[at];
}

const struct kernel_func *guest_code__kernel_func_or_unknown(const struct guest_code *code,
							     u64 address)
{
	static const struct kernel_func unknown = { .name = (char *)"[unknown]" };

	return guest_code__kernel_func(code, address) ?: &unknown;
}

void guest_code__add_kernel_func(struct guest_code *code, const char *name, u64 start, u64 size)
{
	if (!guest_code__kernel_func(code, start))
		*vec__insert(&code->kernel, kernel_position(code, start)) =
			(struct kernel_func){ start, start + size, xstrdup(name) };
}

/* Gives each record its instruction in @source, if they all have one there. */
static bool match_lines(const struct object_code *objects, const struct object_func *source,
			struct jit_func *func)
{
	long at = source->first;

	vec__for_each(&func->lines, line) {
		if (line->insn == INSN_INSERTED)
			continue;
		at = object_func__find(objects, source, at, line->source.number, line->column);
		if (at < 0)
			return false;
		line->insn = at;
	}
	vec__for_each(&func->lines, line) {
		if (line->insn == INSN_INSERTED)
			continue;
		line->source = objects->insns.items[line->insn].source;
		line->inlined = objects->insns.items[line->insn].inlined;
	}
	return true;
}

/* Returns the function of the objects that @func was made from, or NULL. */
static const struct object_func *find_func(const struct object_code *objects, struct jit_func *func)
{
	vec__for_each(&func->lines, line) {
		if (line->source.number == INSERTED_LINE)
			line->insn = INSN_INSERTED;
	}
	vec__for_each(&objects->funcs, source) {
		if (jit_func__has_lines(func) && streq(source->name, func->name) &&
		    match_lines(objects, source, func))
			return source;
	}
	return NULL;
}

/* Without BTF, the kernel has only the first 15 characters of its name. */
static void complete_name(const struct object_code *objects, struct jit_prog *prog)
{
	const char *found = NULL;

	vec__for_each(&objects->funcs, source) {
		if (!source->is_prog ||
		    strncmp(source->name, prog->name, BPF_OBJ_NAME_LEN - 1) != 0)
			continue;
		if (found)
			return;
		found = source->name;
	}
	if (found) {
		free(take(prog->name, xstrdup(found)));
		free(take(prog->funcs.items[0].name, xstrdup(found)));
	}
}

void guest_code__find_source(const struct guest_code *code, struct jit_prog *prog)
{
	const struct object_func *main_func = find_func(&code->objects, prog->funcs.items);
	bool found_all = main_func;

	for (size_t i = 1; i < prog->funcs.nr; i++)
		found_all &= find_func(&code->objects, &prog->funcs.items[i]) ||
			     !jit_func__has_lines(&prog->funcs.items[i]);
	if (found_all)
		prog->id = main_func - code->objects.funcs.items + 1;
	else if (!jit_func__has_lines(prog->funcs.items))
		complete_name(&code->objects, prog);
}

static bool *ran_in(struct guest_code *code, const struct jit_prog *prog)
{
	bool **ran = vec__extend_to(&code->ran, prog->id - 1);

	*ran = *ran ?: xcalloc(code->objects.insns.nr, sizeof(**ran));
	return *ran;
}

void guest_code__mark(struct guest_code *code, const struct jit_func *func,
		      const struct jit_line *line)
{
	/* The JIT makes no code for some instructions, which then share the next one's address. */
	for (const struct jit_line *at = line;
	     func->prog->id && at >= func->lines.items && at->start == line->start; at--) {
		if (at->insn != INSN_INSERTED && jit_func__has_lines(func))
			ran_in(code, func->prog)[at->insn] = true;
	}
}

void guest_code__mark_removed_jumps(struct guest_code *code, const struct jit_func *func)
{
	const struct object_insn *insns = code->objects.insns.items;
	u32 last = INSN_INSERTED;
	bool *ran;

	if (!func->prog->id || !jit_func__has_lines(func))
		return;
	ran = ran_in(code, func->prog);
	vec__for_each(&func->lines, line) {
		u32 kept = last;

		if (line->insn == INSN_INSERTED)
			continue;
		last = line->insn;
		if (kept == INSN_INSERTED || !ran[kept] || insn__ends_block(&insns[kept].insn))
			continue;
		kept += 1 + insns[kept + 1].is_half;
		if (kept < line->insn && insn__ends_block(&insns[kept].insn))
			ran[kept] = true;
	}
}

struct counter {
	const struct object_code *objects;
	const bool *ran;
	struct frames *frames;
	struct coverage *coverage;
	bool *seen; /* by function */
	struct hashmap lines;
};

static void count_insn(struct counter *counter, const struct object_func *func, u32 at)
{
	const struct object_insn *insn = &counter->objects->insns.items[at];
	struct coverage *coverage = counter->coverage;
	bool ran = counter->ran && counter->ran[at];
	struct line_coverage *line;
	u32 frame;

	coverage->insns++;
	coverage->ran += ran;
	if (!insn->source.number)
		return;
	frame = frames__intern(counter->frames,
			       frame__of_line(&insn->source, insn->inlined, func->name));
	line = hashmap__item(&counter->lines, &coverage->lines, frame);
	if (!line)
		line = hashmap__push(&counter->lines, &coverage->lines, frame);
	line->frame = frame;
	line->insns++;
	line->ran += ran;
}

static void count_func(struct counter *counter, u32 position)
{
	const struct object_func *func = &counter->objects->funcs.items[position];

	if (counter->seen[position] || !func->has_lines)
		return;
	counter->seen[position] = true;
	for (u32 at = func->first; at < func->first + func->nr; at++) {
		const struct object_insn *insn = &counter->objects->insns.items[at];

		if (!insn->is_half)
			count_insn(counter, func, at);
		if (insn->callee)
			count_func(counter, insn->callee - 1);
	}
}

static int by_line(const void *left, const void *right, void *frames)
{
	const struct frame *all = ((const struct frames *)frames)->all.items;
	const struct frame *a = &all[((const struct line_coverage *)left)->frame];
	const struct frame *b = &all[((const struct line_coverage *)right)->frame];

	return first_of(strcmp(a->file, b->file), compare(a->line, b->line), compare(a, b));
}

void guest_code__add_coverage(const struct guest_code *code, struct profiles *profiles)
{
	for (u32 i = 0; i < code->objects.funcs.nr; i++) {
		struct counter counter = { &code->objects,
					   i < code->ran.nr ? code->ran.items[i] : NULL,
					   .frames = &profiles->frames };
		struct coverage *coverage;

		if (!code->objects.funcs.items[i].is_prog)
			continue;
		coverage = counter.coverage = vec__push(&profiles->coverage);
		coverage->prog = xstrdup(code->objects.funcs.items[i].name);
		counter.seen = xcalloc(code->objects.funcs.nr, sizeof(*counter.seen));
		count_func(&counter, i);
		if (coverage->lines.nr)
			qsort_r(coverage->lines.items, coverage->lines.nr,
				sizeof(struct line_coverage), by_line, &profiles->frames);
		free(counter.seen);
		hashmap__exit(&counter.lines);
	}
}

void guest_code__exit(struct guest_code *code)
{
	vec__for_each(&code->kernel, func)
		free(func->name);
	vec__free_all(&code->ran, free);
	vec__free(&code->kernel);
	map_usages__exit(&code->maps);
	object_code__exit(&code->objects);
}
