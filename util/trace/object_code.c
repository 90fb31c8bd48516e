// SPDX-License-Identifier: GPL-2.0-only
/*
 * An object is read in three steps. The symbol table gives its functions and their instructions.
 * Jumps and relocations give the basic blocks, and which function refers to which. The line records
 * in .BTF.ext, which the compiler writes only where the line changes, give each instruction its
 * source. Then rewrite() makes a copy of the file that has a record for every instruction.
 *
 * This happens before libbpf has checked the file, so no offset or size in it is trusted.
 */
#include "trace/object_code.h"

#include <gelf.h>

#include "base/btf.h"
#include "base/text.h"
#include "kernel/insn.h"

#define INSN_SIZE sizeof(struct bpf_insn)
#define INSNS_MAX (4 * MIB)

DEFINE_CLEANUP(Elf, elf_end)

/* The start of the section .BTF.ext. Offsets count from the end of the header. */
struct ext_header {
	u16 magic;
	u8 version, flags;
	u32 len;
	u32 func_info_off, func_info_len;
	u32 line_info_off, line_info_len;
};

/* The records of one section of code follow this. */
struct ext_section {
	u32 name_offset, nr;
};

typedef VEC(u32) words_t;

struct reader {
	struct object_code *code;
	Elf *elf;
	size_t first_func;
	Elf_Data *symbols;
	size_t symbol_names; /* the section that has them */
	struct btf *btf;
	struct ext_header header;
	const u8 *records; /* the line information, of ->header.line_info_len bytes */
};

static const char *section_name(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(section, &header))
		return "";
	return elf_strptr(elf, names, header.sh_name) ?: "";
}

static Elf_Scn *find_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)) && !streq(section_name(elf, section), name))
		;
	return section;
}

static Elf_Data *data_of(Elf_Scn *section)
{
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	return data && data->d_buf ? data : NULL;
}

static int by_place(const void *left, const void *right)
{
	const struct object_func *a = left, *b = right;

	return first_of(compare(a->section, b->section), compare(a->offset, b->offset),
			strcmp(a->name, b->name));
}

static struct object_func *func_at(const struct reader *reader, size_t section, u64 offset)
{
	struct object_code *code = reader->code;
	size_t at = vec__bisect(&code->funcs, func,
				func < code->funcs.items + reader->first_func ||
					func->section < section ||
					(func->section == section && func->offset <= offset));
	struct object_func *func = at > reader->first_func ? &code->funcs.items[at - 1] : NULL;

	if (!func || func->section != section || offset - func->offset >= func->nr * INSN_SIZE)
		return NULL;
	return func;
}

static struct object_insn *insn_at(const struct reader *reader, size_t section, u64 offset)
{
	const struct object_func *func = func_at(reader, section, offset);

	if (!func)
		return NULL;
	return &reader->code->insns.items[func->first + (offset - func->offset) / INSN_SIZE];
}

static u32 callee_at(const struct reader *reader, size_t section, u64 offset)
{
	const struct object_func *func = func_at(reader, section, offset);

	return func ? func - reader->code->funcs.items + 1 : 0;
}

static void read_funcs(struct reader *reader)
{
	Elf_Scn *table = find_section(reader->elf, ".symtab");
	struct object_code *code = reader->code;
	GElf_Shdr header;
	GElf_Sym symbol;

	reader->symbols = gelf_getshdr(table, &header) ? data_of(table) : NULL;
	reader->symbol_names = reader->symbols ? header.sh_link : 0;
	for (int i = 0; reader->symbols && gelf_getsym(reader->symbols, i, &symbol); i++) {
		Elf_Scn *section = elf_getscn(reader->elf, symbol.st_shndx);
		const char *name = elf_strptr(reader->elf, reader->symbol_names, symbol.st_name);
		const Elf_Data *data = data_of(section);
		u64 nr = symbol.st_size / INSN_SIZE;

		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !data || !name || !nr ||
		    symbol.st_value > data->d_size ||
		    symbol.st_size > data->d_size - symbol.st_value ||
		    code->insns.nr + nr > INSNS_MAX)
			continue;
		*vec__push(&code->funcs) = (struct object_func){
			text__utf8(name),
			code->insns.nr,
			nr,
			.is_prog = !streq(section_name(reader->elf, section), ".text"),
			.section = symbol.st_shndx,
			.offset = symbol.st_value
		};
		for (u64 at = 0; at < nr; at++)
			memcpy(&vec__push(&code->insns)->insn,
			       (char *)data->d_buf + symbol.st_value + at * INSN_SIZE, INSN_SIZE);
	}
	if (code->funcs.nr > reader->first_func)
		qsort(code->funcs.items + reader->first_func, code->funcs.nr - reader->first_func,
		      sizeof(struct object_func), by_place);
}

static void follow_jumps(const struct reader *reader, const struct object_func *func)
{
	struct object_insn *insns = &reader->code->insns.items[func->first];

	for (long i = 0; i < func->nr; i++) {
		const struct bpf_insn *insn = &insns[i].insn;
		long target = i + 1 + insn__distance(insn);

		if (insn__is_bpf_call(insn))
			insns[i].callee = callee_at(reader, func->section,
						    func->offset + (i + 1 + insn->imm) * INSN_SIZE);
		if (i + 1 < func->nr && insn->code == OP_WIDE_LOAD)
			insns[++i].is_half = true;
		if (!insn__ends_block(insn))
			continue;
		if (i + 1 < func->nr)
			insns[i + 1].begins_block = true;
		if (target >= 0 && target < func->nr)
			insns[target].begins_block = true;
	}
}

static const char *keep_name(const struct reader *reader, const GElf_Sym *symbol)
{
	const char *name = elf_strptr(reader->elf, reader->symbol_names, symbol->st_name);

	return *vec__push(&reader->code->allocations) = text__utf8(name ?: "");
}

/* Calls into other sections or into the kernel, and the addresses of callbacks. */
static void follow_relocations(const struct reader *reader)
{
	GElf_Shdr header;
	GElf_Sym symbol;
	GElf_Rel rel;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_REL)
			continue;
		data = data_of(section);
		for (int i = 0; data && gelf_getrel(data, i, &rel); i++) {
			struct object_insn *at = insn_at(reader, header.sh_info, rel.r_offset);
			long addend = at ? at->insn.imm : 0;

			if (!at ||
			    !gelf_getsym(reader->symbols, (int)GELF_R_SYM(rel.r_info), &symbol))
				continue;
			if (insn__is_bpf_call(&at->insn))
				addend = (addend + 1) * (long)INSN_SIZE;
			at->callee = callee_at(reader, symbol.st_shndx, symbol.st_value + addend);
			if (insn__is_bpf_call(&at->insn) && symbol.st_shndx == SHN_UNDEF)
				at->kfunc = keep_name(reader, &symbol);
		}
	}
}

static bool open_records(struct reader *reader)
{
	const Elf_Data *types = data_of(find_section(reader->elf, ".BTF"));
	const Elf_Data *ext = data_of(find_section(reader->elf, ".BTF.ext"));
	struct ext_header *header = &reader->header;

	if (!types || !ext || ext->d_size < sizeof(*header))
		return false;
	memcpy(header, ext->d_buf, sizeof(*header));
	if (header->magic != BTF_MAGIC || header->line_info_len < sizeof(u32) ||
	    (u64)header->len + header->line_info_off + header->line_info_len > ext->d_size)
		return false;
	reader->records = (const u8 *)ext->d_buf + header->len + header->line_info_off;
	reader->btf = btf__new(types->d_buf, types->d_size);
	if (reader->btf)
		*vec__push(&reader->code->btfs) = reader->btf;
	return reader->btf;
}

static void read_record(const struct reader *reader, size_t section, const void *raw)
{
	struct bpf_line_info record;
	struct object_insn *insn;

	memcpy(&record, raw, sizeof(record));
	insn = insn_at(reader, section, record.insn_off);
	if (!insn)
		return;
	func_at(reader, section, record.insn_off)->has_lines = true;
	insn->has_record = true;
	insn->file_offset = record.file_name_off;
	insn->text_offset = record.line_off;
	insn->source = (struct source_line){
		btf__name_at(reader->btf, record.file_name_off),
		btf__name_at(reader->btf, record.line_off),
		BPF_LINE_INFO_LINE_NUM(record.line_col),
	};
}

/* Gives @heads the name and the index of each section that has records. */
static bool read_records(const struct reader *reader, words_t *heads)
{
	const u8 *at = reader->records + sizeof(u32);
	const u8 *end = reader->records + reader->header.line_info_len;
	struct ext_section head;
	u32 size;

	memcpy(&size, reader->records, sizeof(size));
	while (size >= sizeof(struct bpf_line_info) && (size_t)(end - at) >= sizeof(head)) {
		size_t section;

		memcpy(&head, at, sizeof(head));
		at += sizeof(head);
		if ((u64)head.nr * size > (size_t)(end - at))
			return false;
		section = elf_ndxscn(
			find_section(reader->elf, btf__name_at(reader->btf, head.name_offset)));
		for (u32 i = 0; i < head.nr; i++, at += size)
			read_record(reader, section, at);
		*vec__push(heads) = head.name_offset;
		*vec__push(heads) = section;
	}
	return at == end;
}

static void take_source(struct object_insn *insn, const struct object_insn *from)
{
	insn->file_offset = from->file_offset;
	insn->text_offset = from->text_offset;
	insn->source = from->source;
	insn->inlined = from->inlined;
}

/*
 * A record holds until the next. Code that the compiler has merged from several lines has line 0,
 * and is given to a neighbour that always runs with it, if there is one.
 */
static void spread_records(struct object_insn *insns, u32 nr)
{
	for (u32 i = 1; i < nr; i++) {
		if (!insns[i].has_record)
			take_source(&insns[i], &insns[i - 1]);
	}
	for (u32 i = 1; i < nr; i++) {
		if (!insns[i].source.number && !insns[i].begins_block)
			take_source(&insns[i], &insns[i - 1]);
	}
	for (u32 i = nr - 1; i > 0; i--) {
		if (!insns[i - 1].source.number && !insns[i].begins_block)
			take_source(&insns[i - 1], &insns[i]);
	}
	for (u32 i = 0; i < nr; i++)
		insns[i].record_line = insns[i].source.number ?: 1;
}

static void write_section(const struct reader *reader, words_t *out, u32 name, u32 section)
{
	const struct object_code *code = reader->code;
	size_t head = out->nr;
	u64 covered = 0;

	*vec__push(out) = name;
	vec__push(out);
	for (size_t i = reader->first_func; i < code->funcs.nr; i++) {
		const struct object_func *func = &code->funcs.items[i];

		if (func->section != section || !func->has_lines || func->offset < covered)
			continue;
		covered = func->offset + func->nr * INSN_SIZE;
		for (u32 at = 0; at < func->nr; at++) {
			const struct object_insn *insn = &code->insns.items[func->first + at];

			if (insn->is_half)
				continue;
			*vec__push(out) = func->offset + at * INSN_SIZE;
			*vec__push(out) = insn->file_offset;
			*vec__push(out) = insn->text_offset;
			*vec__push(out) = insn->record_line << 10 |
					  ((func->first + at) & COLUMN_MASK);
			out->items[head + 1]++;
		}
	}
	if (!out->items[head + 1])
		out->nr = head;
}

/* The new .BTF.ext goes to the end of the file: all of the old one, and then the new records. */
static struct blob rewrite(const struct reader *reader, const struct blob *object,
			   const words_t *heads)
{
	Elf_Scn *section = find_section(reader->elf, ".BTF.ext");
	size_t start = roundup(object->len, 8), old_len = data_of(section)->d_size;
	struct ext_header header = reader->header;
	words_t records = {};
	struct blob copy;
	GElf_Shdr place;
	GElf_Ehdr file;

	*vec__push(&records) = sizeof(struct bpf_line_info);
	for (size_t i = 0; i < heads->nr; i += 2)
		write_section(reader, &records, heads->items[i], heads->items[i + 1]);
	header.line_info_off = roundup(old_len, 4) - header.len;
	header.line_info_len = records.nr * sizeof(u32);
	gelf_getehdr(reader->elf, &file);
	gelf_getshdr(section, &place);
	place.sh_offset = start;
	place.sh_size = roundup(old_len, 4) + header.line_info_len;

	copy.len = start + place.sh_size;
	copy.data = xcalloc(copy.len + 1, 1);
	memcpy(copy.data, object->data, object->len);
	memcpy(copy.data + file.e_shoff + elf_ndxscn(section) * sizeof(place), &place,
	       sizeof(place));
	memcpy(copy.data + start, data_of(section)->d_buf, old_len);
	memcpy(copy.data + start, &header, sizeof(header));
	memcpy(copy.data + start + roundup(old_len, 4), records.items, header.line_info_len);
	vec__free(&records);
	return copy;
}

static struct blob read_object(struct object_code *code, const struct blob *object)
{
	__cleanup(elf_end_p) Elf *elf = elf_memory(object->data, object->len);
	struct reader reader = { code, elf, .first_func = code->funcs.nr };
	struct blob copy = {};
	words_t heads = {};
	bool has_lines;

	if (!elf || gelf_getclass(elf) != ELFCLASS64)
		return copy;
	read_funcs(&reader);
	for (size_t i = reader.first_func; i < code->funcs.nr; i++)
		follow_jumps(&reader, &code->funcs.items[i]);
	follow_relocations(&reader);
	has_lines = open_records(&reader) && read_records(&reader, &heads) && heads.nr;
	if (has_lines)
		object_code__read_inlines(code, elf, reader.first_func);
	for (size_t i = reader.first_func; i < code->funcs.nr; i++) {
		struct object_func *func = &code->funcs.items[i];

		func->has_lines &= has_lines;
		spread_records(&code->insns.items[func->first], func->nr);
	}
	if (has_lines)
		copy = rewrite(&reader, object, &heads);
	vec__free(&heads);
	return copy;
}

void object_code__read(struct object_code *code, const struct blob *object)
{
	elf_version(EV_CURRENT);
	free(read_object(code, object).data);
}

void object_code__add(struct object_code *code, struct blob *object)
{
	struct blob copy;

	elf_version(EV_CURRENT);
	copy = read_object(code, object);
	if (copy.data) {
		blob__exit(object);
		*object = copy;
	}
}

long object_func__find(const struct object_code *code, const struct object_func *func, u32 from,
		       u32 line, u32 column)
{
	for (u32 at = from + ((column - from) & COLUMN_MASK); at < func->first + func->nr;
	     at += COLUMN_MASK + 1) {
		if (code->insns.items[at].record_line == line)
			return at;
	}
	return -1;
}

void object_code__exit(struct object_code *code)
{
	vec__for_each(&code->funcs, func)
		free(func->name);
	vec__free_all(&code->btfs, btf__free);
	vec__free_all(&code->allocations, free);
	vec__free(&code->insns);
	vec__free(&code->funcs);
}
