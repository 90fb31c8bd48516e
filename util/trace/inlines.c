// SPDX-License-Identifier: GPL-2.0-only
/* What only the object's DWARF tells of an instruction: its inlined function, and that it has no line. */
#include "trace/object_code.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/keymap.h"
#include "base/text.h"
#include "kernel/insn.h"

#define DEPTH_MAX 64
#define KEY_MAX	  (sizeof(u32) + NAME_MAX)

struct walker {
	struct object_code *code;
	struct keymap lines; /* from a file's name and a line to an instruction that has them */
	Dwarf_Files *files;
	const struct object_func *func;
	Dwarf_Addr start; /* of that function. Nothing is relocated, so each section starts at 0. */
};

static void *keep(struct object_code *code, void *allocation)
{
	return *vec__push(&code->allocations) = allocation;
}

/* The DWARF and the BTF may spell the directory differently. Returns the length of the key. */
static size_t line_key(char key[KEY_MAX], const char *file, u32 line)
{
	size_t len = strnlen(basename(file), NAME_MAX);

	memcpy(mempcpy(key, &line, sizeof(line)), basename(file), len);
	return sizeof(line) + len;
}

static const struct source_line *find_line(const struct walker *walker, const char *file, u32 line)
{
	char key[KEY_MAX];
	u32 at = keymap__find(&walker->lines, key, line_key(key, file, line));

	return at == HASHMAP_NONE ? NULL : &walker->code->insns.items[at].source;
}

static void index_lines(struct walker *walker, const struct object_func *func)
{
	for (u32 at = func->first; at < func->first + func->nr; at++) {
		const struct source_line *source = &walker->code->insns.items[at].source;
		char key[KEY_MAX];

		if (!source->number)
			continue;
		keymap__add(&walker->lines, key, line_key(key, source->file, source->number), at);
		/* Line 0 stands for any line of the file. */
		keymap__add(&walker->lines, key, line_key(key, source->file, 0), at);
	}
}

static struct source_line read_place(const struct walker *walker, Dwarf_Die *die, int file_name,
				     int line_name)
{
	const struct source_line *known;
	Dwarf_Attribute attribute;
	Dwarf_Word index, line;
	const char *file;

	if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &index) ||
	    dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &line) || !line ||
	    line > INT_MAX || !(file = dwarf_filesrc(walker->files, index, NULL, NULL)))
		return (struct source_line){};
	known = find_line(walker, file, line);
	if (known)
		return *known;
	known = find_line(walker, file, 0);
	return (struct source_line){ known ? known->file : keep(walker->code, xstrdup(file)), "",
				     line };
}

static const struct inlined_call *add_call(const struct walker *walker, Dwarf_Die *die,
					   const struct inlined_call *outer)
{
	struct inlined_call *call = keep(walker->code, xcalloc(1, sizeof(*call)));
	const struct object_func *func = walker->func;
	Dwarf_Addr base, from, to;

	*call = (struct inlined_call){ outer,
				       keep(walker->code, text__utf8(dwarf_diename(die) ?: "?")),
				       read_place(walker, die, DW_AT_decl_file, DW_AT_decl_line),
				       read_place(walker, die, DW_AT_call_file, DW_AT_call_line) };
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &from, &to)) > 0;) {
		for (u64 at = (from - walker->start) / 8;
		     at < MIN((to - walker->start) / 8, func->nr); at++)
			walker->code->insns.items[func->first + at].inlined = call;
	}
	return call;
}

static void walk(const struct walker *walker, Dwarf_Die *parent, const struct inlined_call *outer,
		 int depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end && depth < DEPTH_MAX;
	     end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			walk(walker, &die, add_call(walker, &die, outer), depth + 1);
		else if (dwarf_tag(&die) == DW_TAG_lexical_block)
			walk(walker, &die, outer, depth + 1);
	}
}

/*
 * BTF has no record for code without a line, which then seems to go on with the line before it. At the
 * target of a jump, that may be any line. A branch's own line is near enough for the code behind it.
 */
static void find_lineless(struct object_code *code, Dwarf_Die *unit, size_t first_func)
{
	__cleanup(hashmap__exit) struct hashmap lineless = {};
	Dwarf_Lines *rows;
	size_t nr_rows = 0;

	dwarf_getsrclines(unit, &rows, &nr_rows);
	for (size_t i = 0; i < nr_rows; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr address;
		int number;

		if (!dwarf_lineno(row, &number) && !number && !dwarf_lineaddr(row, &address))
			hashmap__add(&lineless, address, 0);
	}
	for (size_t i = first_func; i < code->funcs.nr; i++) {
		const struct object_func *func = &code->funcs.items[i];

		for (u64 at = 1; at < func->nr; at++) {
			struct object_insn *insn = &code->insns.items[func->first + at];
			bool is_behind_branch = insn__is_jump(&insn[-1].insn) &&
						!insn__is_goto(&insn[-1].insn);

			if (insn->has_record || !insn->begins_block || is_behind_branch ||
			    !hashmap__has(&lineless, func->offset + at * 8))
				continue;
			insn->has_record = true;
			insn->source = (struct source_line){ "", "", 0 };
		}
	}
}

static void walk_unit(struct walker *walker, Dwarf_Die *unit, size_t first_func)
{
	const struct object_code *code = walker->code;
	Dwarf_Die die;

	if (dwarf_getsrcfiles(unit, &walker->files, NULL))
		return;
	for (int end = dwarf_child(unit, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_lowpc(&die, &walker->start))
			continue;
		for (size_t i = first_func; i < code->funcs.nr; i++) {
			walker->func = &code->funcs.items[i];
			if (streq(walker->func->name, dwarf_diename(&die) ?: ""))
				walk(walker, &die, NULL, 0);
		}
	}
}

void object_code__read_inlines(struct object_code *code, struct Elf *elf, size_t first_func)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	struct walker walker = { .code = code };
	Dwarf_Die unit;

	if (!dwarf)
		return;
	for (size_t i = first_func; i < code->funcs.nr; i++)
		index_lines(&walker, &code->funcs.items[i]);
	for (Dwarf_CU *cu = NULL; !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL);) {
		walk_unit(&walker, &unit, first_func);
		find_lineless(code, &unit, first_func);
	}
	keymap__exit(&walker.lines);
	dwarf_end(dwarf);
}
