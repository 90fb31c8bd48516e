// SPDX-License-Identifier: GPL-2.0-only
#include "suite/suite.h"

#include <elf.h>

#include "base/log.h"

int suite__add_object(struct suite *suite, const char *path)
{
	struct object_file *file = vec__push(&suite->objects);
	int err = blob__read(&file->contents, path, "object file", OBJECT_MAX_SIZE);
	const Elf64_Ehdr *elf = (const Elf64_Ehdr *)file->contents.data;

	file->path = xstrdup(path);
	if (err)
		return err;
	if (file->contents.len < sizeof(*elf) || memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0 ||
	    (elf->e_machine != EM_BPF && elf->e_machine != __builtin_bswap16(EM_BPF)))
		return pr_err(
			-ENOEXEC,
			"'%s' is not a BPF object file" HINT
			"compile one with 'clang -O2 -g -target bpf -c'; programs that are loaded go with -b",
			path);
	if (elf->e_ident[EI_DATA] == ELFDATA2MSB)
		return pr_err(
			-ENOEXEC,
			"'%s' is a big-endian object, and perf-bpf runs only little-endian ones" HINT
			"compile it with '-target bpfel'; of bpf2go's two files, take the _bpfel.o",
			path);
	return 0;
}

void variable__write(const struct variable *variable, u8 *section)
{
	const u8 *bytes = (const u8 *)variable->bytes.data;
	u64 first = variable->offset % 8;

	section += variable->offset / 8;
	if (!first && variable->size % 8 == 0) {
		memcpy(section, bytes, variable->size / 8);
		return;
	}
	for (u64 bit = first; bit < first + variable->size; bit++) {
		u8 mask = 1U << bit % 8;

		section[bit / 8] = (section[bit / 8] & ~mask) | (bytes[bit / 8] & mask);
	}
}

struct run_input input__for_run(const struct input *input, const struct packet *packet,
				struct run_context *context)
{
	struct run_input run = packets__input(input->packets, packet);
	const u8 *given = (const u8 *)&input->given;

	if (!input->has_context)
		return run;
	if (!run.context) {
		run.context = &input->context;
		return run;
	}
	for (size_t i = 0; i < sizeof(*context); i++)
		((u8 *)context)[i] = ((const u8 *)(given[i] ? &input->context : run.context))[i];
	run.context = context;
	return run;
}

static void state__exit(struct state *state)
{
	vec__for_each(&state->variables, variable) {
		free(variable->section);
		blob__exit(&variable->bytes);
	}
	vec__free_all(&state->maps, map_entries__free);
	vec__for_each(&state->sizes, size)
		free(size->map);
	vec__free(&state->variables);
	vec__free(&state->sizes);
}

void scenario__exit(struct scenario *scenario)
{
	vec__for_each(&scenario->setups, setup)
		free(setup->prog);
	vec__free(&scenario->setups);
	vec__free_all(&scenario->progs, free);
	vec__free_all(&scenario->unrun, free);
	state__exit(&scenario->state);
	doubts__exit(&scenario->doubts);
	rules__exit(&scenario->rules);
	free(scenario->name);
	free(scenario->expect);
	free(scenario->state_description);
}

void suite__exit(struct suite *suite)
{
	vec__for_each(&suite->objects, file) {
		vec__for_each(&file->types, type)
			free(type->glob);
		vec__free(&file->types);
		free(file->path);
		blob__exit(&file->contents);
	}
	vec__for_each(&suite->inputs, packets) {
		packets__exit(*packets);
		free(*packets);
	}
	vec__exit_all(&suite->scenarios, scenario__exit);
	vec__free(&suite->objects);
	vec__free(&suite->inputs);
	state__exit(&suite->common);
	state__exit(&suite->options);
}
