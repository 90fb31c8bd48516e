// SPDX-License-Identifier: GPL-2.0-only
#include "trace/guest_code.h"

#include "base/text.h"
#include "scenario/call_hooks.h"

static u64 integer_at(const json_t *array, size_t index)
{
	return json_integer_value(json_array_get(array, index));
}

static const char *text_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index));
}

static size_t kernel_position(const struct guest_code *code, u64 address)
{
	return vec__bisect(&code->kernel, func, func->end <= address);
}

const struct kernel_func *guest_code__kernel_func(const struct guest_code *code, u64 address)
{
	size_t at = kernel_position(code, address);

	return at < code->kernel.nr && code->kernel.items[at].start <= address ?
		       &code->kernel.items[at] :
		       NULL;
}

static void read_lines(struct jit_func *func, const json_t *records)
{
	struct jit_line line = { .start = func->start };
	const json_t *record;
	size_t i;

	json_array_foreach(records, i, record) {
		const char *map = text_at(record, 3);
		bool plain = json_is_integer(record);

		line.start += plain ? (u64)json_integer_value(record) : integer_at(record, 0);
		line.end = func->end;
		line.source.number = plain ? line.source.number : integer_at(record, 1);
		line.column = plain ? (line.column + 1) & COLUMN_MASK : integer_at(record, 2);
		line.inlined_map = map ? jit_prog__keep(func->prog, map) : NULL;
		line.tail_call = json_is_true(json_array_get(record, json_array_size(record) - 1));
		if (i)
			func->lines.items[i - 1].end = line.start;
		*vec__push(&func->lines) = line;
	}
}

/* Gives each record its instruction in @source, if they all have one there. */
static bool match_lines(const struct object_code *objects, const struct object_func *source,
			struct jit_func *func)
{
	long at = source->first;

	vec__for_each(&func->lines, line) {
		line->insn = INSN_INSERTED;
		if (line->source.number == INSERTED_LINE)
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

static bool read_func(const struct object_code *objects, struct jit_prog *prog, const json_t *json)
{
	struct jit_func *func = vec__push(&prog->funcs);
	const json_t *call;
	size_t i;

	*func = (struct jit_func){ prog, xstrdup(text_at(json, 0) ?: ""),
				   .start = integer_at(json, 1), .end = integer_at(json, 2) };
	read_lines(func, json_array_get(json, 3));
	json_array_foreach(json_array_get(json, 4), i, call)
		*vec__push(&func->calls) =
			(struct jit_call){ func->start + integer_at(call, 0),
					   func->start + integer_at(call, 1),
					   jit_prog__keep(prog, text_at(call, 2) ?: "") };
	if (!jit_func__has_lines(func))
		return true;
	vec__for_each(&objects->funcs, source) {
		if (!streq(source->name, func->name) || !match_lines(objects, source, func))
			continue;
		if (jit_func__is_main(func))
			prog->id = source - objects->funcs.items + 1;
		return true;
	}
	return false;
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

bool guest_code__update(struct guest_code *code, const json_t *message)
{
	const json_t *item, *func;
	bool fits = true;
	size_t i, j;

	json_array_foreach(json_object_get(message, "symbols"), i, item) {
		u64 start = integer_at(item, 0);

		if (!guest_code__kernel_func(code, start))
			*vec__insert(&code->kernel, kernel_position(code, start)) =
				(struct kernel_func){ start, start + integer_at(item, 1),
						      xstrdup(text_at(item, 2) ?: "") };
	}
	jit_progs__exit(&code->progs);
	json_array_foreach(json_object_get(message, "programs"), i, item) {
		struct jit_prog *prog = xcalloc(1, sizeof(*prog));

		prog->name = xstrdup(text_at(item, 0) ?: "");
		prog->ringbuf = text_at(item, 1) ? jit_prog__keep(prog, text_at(item, 1)) : NULL;
		prog->has_hidden_lookups = json_is_true(json_array_get(item, 2));
		json_array_foreach(json_array_get(item, 3), j, func)
			fits &= read_func(&code->objects, prog, func);
		fits &= prog->funcs.nr > 0;
		if (fits && !prog->id)
			complete_name(&code->objects, prog);
		jit_progs__add(&code->progs, prog);
	}
	return fits;
}

static bool *ran_in(struct guest_code *code, const struct jit_prog *prog)
{
	bool **ran;

	while (code->ran.nr < code->objects.funcs.nr)
		vec__push(&code->ran);
	ran = &code->ran.items[prog->id - 1];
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

static bool is_jump(const struct object_insn *at)
{
	int class = BPF_CLASS(at->insn.code);

	return (class == BPF_JMP || class == BPF_JMP32) && BPF_OP(at->insn.code) != BPF_CALL;
}

static void mark_removed_jumps(struct guest_code *code, const struct jit_func *func)
{
	const struct object_insn *insns = code->objects.insns.items;
	bool *ran = ran_in(code, func->prog);
	u32 last = INSN_INSERTED;

	vec__for_each(&func->lines, line) {
		u32 kept = line->insn == INSN_INSERTED ? INSN_INSERTED : take(last, line->insn);

		if (kept == INSN_INSERTED || !ran[kept] || is_jump(&insns[kept]))
			continue;
		kept += 1 + insns[kept + 1].is_half;
		if (kept < line->insn && is_jump(&insns[kept]))
			ran[kept] = true;
	}
}

void guest_code__mark_removed_jumps(struct guest_code *code)
{
	vec__for_each(&code->progs.funcs, func) {
		if ((*func)->prog->id && jit_func__has_lines(*func))
			mark_removed_jumps(code, *func);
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
	u32 frame, line;

	coverage->insns++;
	coverage->ran += ran;
	if (!insn->source.number)
		return;
	frame = frames__intern(counter->frames,
			       frame__of_line(&insn->source, insn->inlined, func->name));
	line = hashmap__find(&counter->lines, frame);
	if (line == HASHMAP_NONE) {
		line = hashmap__add(&counter->lines, frame, coverage->lines.nr);
		vec__push(&coverage->lines)->frame = frame;
	}
	coverage->lines.items[line].insns++;
	coverage->lines.items[line].ran += ran;
}

static void count_func(struct counter *counter, u32 position)
{
	const struct object_func *func = &counter->objects->funcs.items[position];

	if (take(counter->seen[position], true) || !func->has_lines)
		return;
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
	vec__for_each(&code->ran, ran)
		free(*ran);
	vec__free(&code->kernel);
	vec__free(&code->ran);
	jit_progs__exit(&code->progs);
	object_code__exit(&code->objects);
}
