// SPDX-License-Identifier: GPL-2.0-only
/*
 * A suite is read against an object file. For programs that a loader has left in the kernel, that is
 * an outline: an object with their names, types, maps and variables, and without their code.
 * It is never loaded.
 */
#include "bench/loader/findings.h"

#include <elf.h>

#include "base/text.h"
#include "suite/object.h"

/* A definition in .maps is a struct of pointers, whose types say all. */
#define DEFINITION_SIZE (5 * sizeof(u64))
#define NAMES_SECTION	1

struct writer {
	struct btf *btf;
	u32 int_type;
	FILE *out;
	VEC(Elf64_Shdr) sections;
	VEC(Elf64_Sym) symbols;
	VEC(char) names;
};

static u32 add_name(struct writer *writer, const char *name)
{
	u32 offset = writer->names.nr;

	do
		*vec__push(&writer->names) = *name;
	while (*name++);
	return offset;
}

/* Without @data, it holds zeroes. */
static void fill_section(struct writer *writer, Elf64_Shdr *section, const void *data, size_t size)
{
	__free void *zeroes = data ? NULL : xcalloc(size + 1, 1);

	while (ftell(writer->out) % sizeof(u64))
		fputc(0, writer->out);
	section->sh_offset = ftell(writer->out);
	section->sh_size = size;
	if (section->sh_type != SHT_NOBITS)
		fwrite(data ?: zeroes, 1, size, writer->out);
}

static Elf64_Shdr *add_section(struct writer *writer, const char *name, u32 type, const void *data,
			       size_t size)
{
	Elf64_Shdr *section = vec__push(&writer->sections);

	*section = (Elf64_Shdr){ add_name(writer, name), type, .sh_addralign = sizeof(u64) };
	fill_section(writer, section, data, size);
	return section;
}

/* It is in the section that is added next. */
static void add_symbol(struct writer *writer, const char *name, int type, u64 offset, u64 size)
{
	*vec__push(&writer->symbols) = (Elf64_Sym){ add_name(writer, name),
						    ELF64_ST_INFO(STB_GLOBAL, type),
						    .st_shndx = writer->sections.nr, offset, size };
}

static void add_prog(struct writer *writer, const struct prog *prog)
{
	static const struct bpf_insn code = { .code = BPF_JMP | BPF_EXIT };
	__free char *section = xasprintf(OUTLINE_SECTION "%d", prog->type);

	add_symbol(writer, prog->subject->name, STT_FUNC, 0, sizeof(code));
	add_section(writer, section, SHT_PROGBITS, &code, sizeof(code))->sh_flags = SHF_EXECINSTR;
}

/* libbpf would look for the sections and symbols of the objects that the types have come from. */
static void disown_variables(struct writer *writer)
{
	int unused = btf__add_str(writer->btf, "unused");

	for (u32 id = 1; id < btf__type_cnt(writer->btf); id++) {
		struct btf_type *type = (struct btf_type *)btf__type_by_id(writer->btf, id);

		if (btf_is_var(type))
			btf_var(type)->linkage = BTF_VAR_STATIC;
		if (btf_is_datasec(type))
			*type = (struct btf_type){ unused, type->info, .size = MAX(type->size, 1) };
	}
}

static void add_variables(struct writer *writer, const struct found_map *map)
{
	int name = btf__add_str(writer->btf, map->name);

	((struct btf_type *)btf__type_by_id(writer->btf, map->value_type))->name_off = name;
	add_section(writer, map->name, text__after(map->name, ".bss") ? SHT_NOBITS : SHT_PROGBITS,
		    NULL, map->info.value_size);
}

/* As __uint() and __type() do. */
static int add_number(struct writer *writer, u32 number)
{
	return btf__add_ptr(writer->btf, btf__add_array(writer->btf, (int)writer->int_type,
							(int)writer->int_type, number));
}

static int add_type_or_size(struct writer *writer, u32 type, u32 size)
{
	return type ? btf__add_ptr(writer->btf, (int)type) : add_number(writer, size);
}

/* Returns the id of its variable. */
static int add_definition(struct writer *writer, const struct found_map *map)
{
	const struct bpf_map_info *info = &map->info;
	const struct {
		const char *name;
		int type;
	} members[] = {
		{ "type", add_number(writer, info->type) },
		{ "max_entries", add_number(writer, info->max_entries) },
		{ "map_flags", add_number(writer, info->map_flags) },
		{ map->key_type ? "key" : "key_size",
		  add_type_or_size(writer, map->key_type, info->key_size) },
		{ map->value_type ? "value" : "value_size",
		  add_type_or_size(writer, map->value_type, info->value_size) },
	};
	int id = btf__add_struct(writer->btf, NULL, DEFINITION_SIZE);

	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		btf__add_field(writer->btf, members[i].name, members[i].type, 64 * i, 0);
	return btf__add_var(writer->btf, map->name, BTF_VAR_GLOBAL_ALLOCATED, id);
}

static void add_definitions(struct writer *writer, const struct findings *findings)
{
	VEC(int) variables = {};

	vec__for_each(&findings->maps, map) {
		if (!map->name || map->is_section)
			continue;
		add_symbol(writer, map->name, STT_OBJECT, variables.nr * DEFINITION_SIZE,
			   DEFINITION_SIZE);
		*vec__push(&variables) = add_definition(writer, map);
	}
	if (!variables.nr)
		return;
	add_section(writer, ".maps", SHT_PROGBITS, NULL, variables.nr * DEFINITION_SIZE);
	btf__add_datasec(writer->btf, ".maps", variables.nr * DEFINITION_SIZE);
	for (size_t i = 0; i < variables.nr; i++)
		btf__add_datasec_var_info(writer->btf, variables.items[i], i * DEFINITION_SIZE,
					  DEFINITION_SIZE);
	vec__free(&variables);
}

/* Returns where the headers of the sections are. */
static u64 add_tables(struct writer *writer)
{
	Elf64_Shdr *symbols, headers = {};
	u32 size;
	const void *btf = btf__raw_data(writer->btf, &size);

	add_section(writer, ".BTF", SHT_PROGBITS, btf, size);
	symbols = add_section(writer, ".symtab", SHT_SYMTAB, writer->symbols.items,
			      writer->symbols.nr * sizeof(Elf64_Sym));
	symbols->sh_link = NAMES_SECTION;
	symbols->sh_entsize = sizeof(Elf64_Sym);
	fill_section(writer, &writer->sections.items[NAMES_SECTION], writer->names.items,
		     writer->names.nr);
	fill_section(writer, &headers, writer->sections.items,
		     writer->sections.nr * sizeof(headers));
	return headers.sh_offset;
}

struct blob outline__write(struct findings *findings)
{
	Elf64_Ehdr elf = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_REL,
		.e_machine = EM_BPF,
		.e_version = EV_CURRENT,
		.e_ehsize = sizeof(elf),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shstrndx = NAMES_SECTION,
	};
	struct blob object = {};
	struct writer writer = { findings->btf,
				 btf__add_int(findings->btf, "int", 4, BTF_INT_SIGNED),
				 .out = open_memstream(&object.data, &object.len) };

	fwrite(&elf, sizeof(elf), 1, writer.out);
	add_name(&writer, "");
	vec__push(&writer.symbols);
	vec__push(&writer.sections);
	add_section(&writer, ".strtab", SHT_STRTAB, NULL, 0);
	vec__for_each(&findings->progs, prog)
		add_prog(&writer, *prog);
	disown_variables(&writer);
	vec__for_each(&findings->maps, map) {
		if (map->is_section)
			add_variables(&writer, map);
	}
	add_definitions(&writer, findings);
	elf.e_shoff = add_tables(&writer);
	elf.e_shnum = writer.sections.nr;
	fclose(writer.out);
	memcpy(object.data, &elf, sizeof(elf));

	vec__free(&writer.sections);
	vec__free(&writer.symbols);
	vec__free(&writer.names);
	return object;
}
