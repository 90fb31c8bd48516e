// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program's addresses, lines and maps on their way from the guest to the host.
 *
 * The guest is slow at writing JSON, and bench gives every instruction a line record. So a record
 * that only moves on to the next column of its line is sent as its distance from the one before.
 */
#include "trace/requests.h"

#include "trace/object_code.h"

enum {
	LINE_DISTANCE,
	LINE_NUMBER,
	LINE_COLUMN,
	LINE_TAIL_CALL,
	LINE_MAP,
	LINE_ACCESSED_MAP,
	LINE_MEMBERS,
	LINE_TEXT,
	LINE_FILE, /* if it is another than that of the record before */
};

static bool continues(const struct jit_line *line, const struct jit_line *last)
{
	return line->source.number && line->source.number == last->source.number &&
	       line->source.file == last->source.file &&
	       line->column == ((last->column + 1) & COLUMN_MASK) && !line->inlined_map &&
	       !line->accessed_map && !line->tail_call;
}

static json_t *line_to_json(const struct jit_line *line, const struct jit_line *last,
			    bool with_source)
{
	json_t *distance = json__u64(line->start - last->start), *record;

	if (continues(line, last))
		return distance;
	record = json_pack("[o i i b o o o]", distance, line->source.number, line->column,
			   line->tail_call, json__text_or_null(line->inlined_map),
			   json__text_or_null(line->accessed_map),
			   json__text_or_null(line->members));
	if (with_source)
		json_array_append_new(record, json__text_or_null(line->source.text));
	if (with_source && line->source.file != last->source.file)
		json_array_append_new(record, json__text_or_null(line->source.file));
	return record;
}

static json_t *func_to_json(const struct jit_func *func, bool with_source)
{
	json_t *lines = json_array(), *calls = json_array();
	const struct jit_line *last = &(struct jit_line){ .start = func->start };

	vec__for_each(&func->lines, line) {
		json_array_append_new(lines, line_to_json(line, last, with_source));
		last = line;
	}
	vec__for_each(&func->calls, call)
		json_array_append_new(calls, json_pack("[i i o]", (int)(call->start - func->start),
						       (int)(call->end - func->start),
						       json__text(call->map)));
	return json_pack("[o o o o o]", json__text(func->name), json__u64(func->start),
			 json__u64(func->end), lines, calls);
}

json_t *jit_prog__to_json(const struct jit_prog *prog, bool with_source)
{
	json_t *funcs = json__array_of(&prog->funcs, func, func_to_json(func, with_source));

	return json_pack("[o o b o]", json__text(prog->name), json__text_or_null(prog->ringbuf),
			 prog->has_hidden_lookups, funcs);
}

static const char *keep_text(struct jit_prog *prog, const json_t *array, size_t index)
{
	const char *text = json_string_value(json_array_get(array, index));

	return text ? jit_prog__keep(prog, text) : NULL;
}

/* @line comes in as the record before it. */
static void read_line(struct jit_prog *prog, struct jit_line *line, const json_t *record)
{
	line->inlined_map = keep_text(prog, record, LINE_MAP);
	line->accessed_map = keep_text(prog, record, LINE_ACCESSED_MAP);
	line->members = keep_text(prog, record, LINE_MEMBERS);
	line->tail_call = json_is_true(json_array_get(record, LINE_TAIL_CALL));
	if (json_is_integer(record)) {
		line->start += json_integer_value(record);
		line->column = (line->column + 1) & COLUMN_MASK;
		return;
	}
	line->start += json__u64_at(record, LINE_DISTANCE);
	line->column = json__u64_at(record, LINE_COLUMN);
	line->source.number = json__u64_at(record, LINE_NUMBER);
	line->source.text = keep_text(prog, record, LINE_TEXT);
	line->source.file = keep_text(prog, record, LINE_FILE) ?: line->source.file;
}

static void read_func(struct jit_prog *prog, const json_t *json)
{
	struct jit_func *func = vec__push(&prog->funcs);
	struct jit_line line = { .start = json__u64_at(json, 1), .end = json__u64_at(json, 2) };

	func->prog = prog;
	func->name = xstrdup(json__text_at(json, 0));
	func->start = line.start;
	func->end = line.end;
	json__for_each(json_array_get(json, 3), item) {
		read_line(prog, &line, item);
		if (func->lines.nr)
			func->lines.items[func->lines.nr - 1].end = line.start;
		*vec__push(&func->lines) = line;
	}
	json__for_each(json_array_get(json, 4), item)
		*vec__push(&func->calls) = (struct jit_call){
			.start = func->start + json__u64_at(item, 0),
			.end = func->start + json__u64_at(item, 1),
			.map = jit_prog__keep(prog, json__text_at(item, 2)),
		};
}

struct jit_prog *jit_prog__from_json(const json_t *json)
{
	struct jit_prog *prog = xcalloc(1, sizeof(*prog));
	const json_t *funcs = json_array_get(json, 3);

	prog->name = xstrdup(json__text_at(json, 0));
	prog->ringbuf = keep_text(prog, json, 1);
	prog->has_hidden_lookups = json_is_true(json_array_get(json, 2));
	for (size_t i = 0; i < MAX(json_array_size(funcs), 1); i++)
		read_func(prog, json_array_get(funcs, i));
	return prog;
}
